// Files that arrive: each becomes a photo, a photo's sidecar, the story or the roster, or is refused by name.

import { byId, count, listed } from "./dom.js";
import { arePair, candidatesFor, isRaw, isSidecar, ownerOf } from "./pairing.js";
import { ask, setup } from "./server.js";
import { takeStory } from "./story.js";
import { announce, complain } from "./view.js";
import { addPhoto, changeFile, changePhoto, fileOf, photoOf, photos, setRoster } from "./work.js";

let queue = Promise.resolve(); // files are opened in the order in which they came

export const opened = () => queue;

/** A copy, as a browser cannot read a file again once it has changed on disk. */
async function copyOf(file) {
  if (file.size > (setup.max_mb - 1) * 2 ** 20) throw new Error(`It is over ${setup.max_mb - 1} MB.`);
  const bytes = await file.arrayBuffer().catch(() => Promise.reject(new Error("Drop files, and not a folder.")));
  return new File([bytes], file.name);
}

/** Reads a photo's file again, with its sidecars. A ban on training that was once seen stays. */
async function readAgain(id, sidecars = {}) {
  const { content, sidecar, rawSidecar } = { ...fileOf(id), ...sidecars };
  const { preview, digest, ...file } = await ask("open", {
    file: content,
    sidecar,
    raw_sidecar: rawSidecar,
    raw_orders: photoOf(id).rawOrders,
    wanted: "photo",
  });
  changeFile(id, sidecars);
  changePhoto(id, (photo) => {
    file.forbids_training ||= photo.file.forbids_training;
    Object.assign(photo, { digest, file });
  });
}

/** A RAW gives its JPEG no facts, but its instructions and its ban on training hold for both. */
async function joinRaw(id, name, { facts, forbids_training }) {
  changePhoto(id, (photo) => {
    Object.assign(photo, { rawName: name, rawOrders: facts.instructions });
    photo.file.forbids_training ||= forbids_training;
  });
  if (facts.instructions) await readAgain(id);
}

/** `wanted` is what the button that chose the file asks for. For a dropped file, the server tells. */
async function openFile(file, wanted, arrival) {
  const jpeg = arrival.photos().find((photo) => arePair(file.name, photo.name));
  if (jpeg) changePhoto(jpeg.id, (photo) => (photo.rawName = file.name)); // even if it cannot be read
  const content = await copyOf(file);
  const { story, roster, preview, digest, ...read } = await ask("open", { file: content, wanted });
  if (jpeg) return joinRaw(jpeg.id, file.name, read);
  if (story) return takeStory(story, file.name);
  if (roster) return setRoster({ ...roster, content });
  arrival.digests.add(digest);
  const twin =
    photos().find((photo) => photo.digest === digest) ?? photos().find((photo) => isSameShot(photo, file.name, read));
  if (!twin) return addPhoto({ name: file.name, digest, file: read }, { content, preview });
  if (twin.digest === digest) return arrival.repeated.push(file.name);
  arrival.digests.add(twin.digest);
  if (isRaw(file.name)) return joinRaw(twin.id, file.name, read);
  // The JPEG of a RAW that is here takes its place, and keeps its caption.
  changeFile(twin.id, { content, preview, sidecar: undefined, rawSidecar: fileOf(twin.id).sidecar });
  const ofRaw = { rawName: twin.name, rawOrders: twin.file.facts.instructions };
  changePhoto(twin.id, (photo) => Object.assign(photo, { name: file.name, ...ofRaw }));
  await readAgain(twin.id);
}

/** Files that come at different times may be from two cameras that number alike, so their days must agree too. */
function isSameShot(photo, name, read) {
  const takesItsPlace = arePair(photo.name, name) && !photo.kept; // the corpus knows a photo by its content
  return (arePair(name, photo.name) || takesItsPlace) && photo.file.facts.date === read.facts.date;
}

/** It goes with the photos that came with it, or else with those that were here before. */
async function openSidecar(file, arrival) {
  const among = candidatesFor(file.name, arrival.photos()).length ? arrival.photos() : photos();
  const [content, owner] = [await copyOf(file), ownerOf(file.name, among)];
  const { forbids_training } = await ask("open", { file: content, wanted: "sidecar" });
  for (const { id } of forbids_training ? candidatesFor(file.name, among) : []) {
    changePhoto(id, (photo) => (photo.file.forbids_training = true));
  }
  if (owner) return readAgain(owner.photo.id, { [owner.slot]: content });
  const [first] = candidatesFor(file.name, among);
  throw new Error(
    first
      ? `It fits several photos, and was not read. Name it as in ${first.name}.xmp.`
      : "Add its photo first, or with it.",
  );
}

async function openFiles(files, wanted) {
  const digests = new Set();
  const arrival = { digests, repeated: [], photos: () => photos().filter((photo) => digests.has(photo.digest)) };
  // A RAW waits for its JPEG, and a sidecar for both.
  const hasJpeg = (file) => files.some((other) => arePair(file.name, other.name));
  const turns = new Map(
    files.map((file) => [file, isSidecar(file.name) ? 2 : isRaw(file.name) && hasJpeg(file) ? 1 : 0]),
  );
  const problems = [];
  for (const [index, file] of files.toSorted((one, other) => turns.get(one) - turns.get(other)).entries()) {
    announce(`Opening ${index + 1} of ${files.length}: ${file.name}`);
    const opening = isSidecar(file.name) ? openSidecar(file, arrival) : openFile(file, wanted, arrival);
    await opening.catch((error) => problems.push(`${file.name}: ${error.message}`));
  }
  const repeated = arrival.repeated.length ? ` Already here: ${listed(arrival.repeated)}.` : "";
  announce(`${count(photos().length, "photo")} on the page.${repeated}`);
  complain(problems.join("\n"));
}

function receive(fileList, wanted = "") {
  const files = [...fileList];
  queue = queue.then(() => openFiles(files, wanted));
}

/** An earlier release did not read a file's instructions, alt text or GPS. Its facts stay, as it kept no sidecar. */
async function readOlder(id) {
  const { digest, facts, held_back, alt_text, is_credited, has_gps, forbids_training } = await ask("open", {
    file: fileOf(id).content,
  });
  changePhoto(id, (photo) => {
    photo.digest = digest;
    photo.file.facts.instructions = facts.instructions;
    Object.assign(photo.file, { held_back, alt_text, is_credited, has_gps, forbids_training });
  });
}

export function readOlderPhotos() {
  for (const { id, name } of photos().filter((photo) => !photo.digest)) {
    queue = queue.then(() => photoOf(id) && readOlder(id)).catch((error) => complain(`${name}: ${error.message}`));
  }
}

export function listenForFiles() {
  for (const wanted of ["story", "roster", "photo"]) {
    byId(`choose-${wanted}`).addEventListener("click", () => byId(`${wanted}-files`).click());
    byId(`${wanted}-files`).addEventListener("change", ({ target }) => {
      receive(target.files, wanted);
      target.value = ""; // so that the same file can be chosen again
    });
  }
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  document.addEventListener("dragover", (event) => {
    if (hasFiles(event)) event.preventDefault();
    document.body.classList.toggle("dragging", hasFiles(event));
  });
  document.addEventListener("dragleave", () => document.body.classList.remove("dragging"));
  document.addEventListener("drop", (event) => {
    document.body.classList.remove("dragging");
    if (!hasFiles(event)) return;
    event.preventDefault();
    receive(event.dataTransfer.files);
  });
  document.addEventListener("paste", ({ clipboardData, target }) => {
    // Word puts a picture of copied text beside the text.
    const isText = clipboardData.types.includes("text/plain") && target.matches("input, textarea");
    if (clipboardData.files.length && !isText) receive(clipboardData.files);
  });
}
