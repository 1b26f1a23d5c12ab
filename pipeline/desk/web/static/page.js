// The page as a whole: the story, the files that arrive, and what concerns all photos.

import { Card } from "./card.js";
import { outdatedNames, rowOf } from "./photo.js";
import { ask, post } from "./server.js";
import * as storage from "./storage.js";

const STORY_FIELDS = ["headline", "article", "published", "style"];
const PHOTO_NAME = /\.(jpe?g|png|webp|tiff?|gif|bmp|avif|hei[cf]|cr[23]|nef|arw|raf|dng|orf|rw2)$/i;

const byId = (id) => document.getElementById(id);
const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const announce = (text) => (byId("status").textContent = text);
const complain = (text) => (byId("problem").textContent = text);
const stored = (promise) => promise.catch(() => complain("This browser cannot keep the work, so do not reload."));

let cards = [];
let isWriting = false;
let fromStoryFile = {}; // the headline and the date that the story's file gave
let opening = Promise.resolve(); // files are opened in the order in which they came

const desk = {
  setup: await (await fetch("page/setup")).json(),
  story: {},
  announce,
  write,
  save(card) {
    if (cards.includes(card)) stored(storage.put(`photo ${card.photo.id}`, card.photo));
    draw();
  },
  remove(card) {
    cards = cards.filter((other) => other !== card);
    card.element.remove();
    for (const kind of ["photo", "file"]) stored(storage.remove(`${kind} ${card.photo.id}`));
    draw();
  },
};

function draw() {
  cards.forEach((card) => card.draw());
  byId("empty").hidden = cards.length > 0;
  byId("write-all").disabled = isWriting;
  const hasReady = cards.some((card) => card.state === "ready");
  byId("download-photos").disabled = byId("download-sheet").disabled = !hasReady;
}

function setStory(values) {
  for (const name of STORY_FIELDS) {
    if (name in values) byId(name).value = values[name];
    byId("style").value ||= desk.setup.styles[0];
    desk.story[name] = byId(name).value;
  }
  draw();
}

function changeStory(values) {
  setStory(values);
  stored(storage.put("story", desk.story));
  announce("");
  complain("");
}

/** A story that is typed or pasted over one from a file must not inherit that one's headline and date. */
function forgetStoryFile({ target }) {
  const selected = target.value.slice(target.selectionStart, target.selectionEnd);
  if (selected.trim() !== target.value.trim()) return;
  for (const [name, value] of Object.entries(fromStoryFile)) {
    if (byId(name).value === value) byId(name).value = "";
  }
  fromStoryFile = {};
  stored(storage.remove("story file"));
}

function addCard(photo, file) {
  const card = new Card(photo, file, desk);
  cards.push(card);
  byId("cards").append(card.element);
  return card;
}

/** The server tells a photo from a story by its content, so a file needs no extension. */
async function openFile(file, sidecar) {
  if (file.size > (desk.setup.max_mb - 1) * 2 ** 20) throw new Error(`It is over ${desk.setup.max_mb - 1} MB.`);
  // A copy, as a browser cannot read a file again once it has changed on disk.
  const bytes = await file.arrayBuffer().catch(() => Promise.reject(new Error("Drop files, and not a folder.")));
  const content = new Blob([bytes]);
  const isPhoto = PHOTO_NAME.test(file.name) ? "yes" : "";
  const answer = await ask("open", { file: content, is_photo: isPhoto, ...(sidecar && { sidecar }) });
  if (answer.story) {
    if (desk.story.article.trim() && !confirm(`Replace the story with ${file.name}?`)) return;
    fromStoryFile = { headline: answer.story.headline, published: answer.story.date };
    stored(storage.put("story file", fromStoryFile));
    return changeStory({ ...fromStoryFile, article: answer.story.body });
  }
  const photo = {
    id: `${Date.now()}-${Math.random()}`, // so that the stored keys sort in the order of arrival
    name: file.name,
    facts: { ...answer.facts },
    fileFacts: answer.facts,
    fileWarnings: answer.warnings,
    orderWarnings: answer.order_warnings,
    drafts: {},
  };
  const picture = { content, preview: answer.preview };
  stored(storage.put(`file ${photo.id}`, picture));
  desk.save(addCard(photo, picture));
}

/** `a.jpg.xmp`, or `a.xmp` if no other photo could claim it. */
function sidecarOf(file, files) {
  const stem = (each) => each.name.toLowerCase().replace(/\.[^.]*$/, "");
  const named = (name) => files.find((each) => each.name.toLowerCase() === `${name}.xmp`);
  const namesakes = files.filter((each) => PHOTO_NAME.test(each.name) && stem(each) === stem(file));
  const isSole = namesakes.length === 1 && namesakes[0] === file;
  return named(file.name.toLowerCase()) ?? (isSole ? named(stem(file)) : undefined);
}

async function openFiles(files) {
  const sidecars = files.filter((file) => /\.xmp$/i.test(file.name));
  const others = files.filter((file) => !sidecars.includes(file));
  const problems = sidecars
    .filter((sidecar) => !others.some((file) => sidecarOf(file, files) === sidecar))
    .map((sidecar) => `${sidecar.name} was not read. Add it together with its one photo.`);
  for (const file of others) {
    announce(`Opening ${file.name}…`);
    await openFile(file, sidecarOf(file, files)).catch((error) => problems.push(`${file.name}: ${error.message}`));
  }
  announce(`${count(cards.length, "photo")} on the page.`);
  complain(problems.join("\n"));
}

function receive(fileList) {
  const files = [...fileList];
  opening = opening.then(() => openFiles(files));
}

async function write(chosen) {
  complain("");
  if (!desk.story.article.trim()) {
    byId("article").focus();
    return complain("Paste the story, or open its file. A headline is not enough.");
  }
  let isFirst = true;
  for (const card of chosen) {
    // While it waited, the photo may have been removed, or captioned by its own button.
    if (!cards.includes(card) || (chosen.length > 1 && !card.wantsCaption)) continue;
    announce(`Writing the caption of ${card.photo.name}…`);
    await card.write();
    if (isFirst && !document.activeElement.matches("input, textarea")) card.showCaption();
    isFirst = false;
  }
  const ready = cards.filter((card) => card.state === "ready");
  announce(`Captions are written for ${ready.length} of ${count(cards.length, "photo")}.`);
}

async function writeAll() {
  await opening;
  const chosen = cards.filter((card) => card.wantsCaption);
  if (!cards.length) return complain("Add a photo first.");
  if (!chosen.length) return announce("Each photo has a caption. To replace one, press its “Write again”.");
  isWriting = true;
  await write(chosen);
  isWriting = false;
  draw();
}

async function download(name, withPhotos) {
  const ready = cards.filter((card) => card.state === "ready");
  const leftOut = cards.filter((card) => !ready.includes(card)).map((card) => card.photo.name);
  const fields = { row: ready.map((card) => rowOf(card.photo, desk.story)) };
  if (withPhotos) fields.photo = ready.map((card) => card.file.content);
  announce("Preparing the download…");
  try {
    const address = URL.createObjectURL(await (await post(name, fields)).blob());
    Object.assign(document.createElement("a"), { href: address, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(address), 60_000);
    announce(`Downloaded ${count(ready.length, "caption")} in ${name}.`);
    const problems = withPhotos ? ready.flatMap((card) => outdatedNames(card.photo)) : [];
    if (leftOut.length) problems.push(`Left out, with no current caption: ${leftOut.join(", ")}.`);
    complain(problems.join("\n"));
  } catch (error) {
    announce("");
    complain(error.message);
  }
}

function startAgain() {
  if (!confirm("Remove the story, its photos and their captions from this page?")) return;
  cards = [];
  byId("cards").replaceChildren();
  stored(storage.clear());
  changeStory({ headline: "", article: "", published: "" });
}

function listen() {
  byId("article").addEventListener("beforeinput", forgetStoryFile);
  byId("story").addEventListener("input", () => changeStory({}));
  for (const [button, input] of [["choose-story", "story-file"], ["choose-photos", "photo-files"]]) {
    byId(button).addEventListener("click", () => byId(input).click());
    byId(input).addEventListener("change", ({ target }) => {
      receive(target.files);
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
  byId("write-all").addEventListener("click", writeAll);
  byId("download-photos").addEventListener("click", () => download("photos.zip", true));
  byId("download-sheet").addEventListener("click", () => download("captions.csv", false));
  byId("clear").addEventListener("click", startAgain);
}

for (const style of desk.setup.styles) {
  byId("style").add(new Option(style.includes("{") ? "the desk's template" : style, style));
}
const saved = await storage.loadAll().catch(() => new Map());
for (const [key, photo] of saved) {
  const file = key.startsWith("photo ") && saved.get(`file ${photo.id}`);
  if (file) addCard(photo, file);
}
fromStoryFile = saved.get("story file") ?? {};
setStory(saved.get("story") ?? {});
listen();
document.querySelectorAll("main, footer").forEach((part) => (part.hidden = false));
