// The finished work, as photos with their captions inside or as a sheet.

import { check } from "./checking.js";
import { byId, count, element, listed } from "./dom.js";
import { opened } from "./intake.js";
import { BY_HAND, basisOf, chosenDraft, factsOf, isFieldEdited, isUsable, standingOf, wordingOf } from "./photo.js";
import { post, sentence, setup } from "./server.js";
import { announce, complain } from "./view.js";
import { fileOf, photos, story, withRoster } from "./work.js";

const MOST_IN_ARCHIVE = 500;

function whyLeftOut(photo) {
  const { state, isApproved, contradictions } = standingOf(photo, story());
  if (state === "withheld") return "with words that are not to be printed";
  if (state !== "ready") return "with no current caption";
  return contradictions.length && !isApproved ? "until what is red is corrected or approved" : "";
}

function rowOf(photo) {
  const { isApproved, warnings, contradictions } = standingOf(photo, story());
  return JSON.stringify({
    image: photo.name,
    ...wordingOf(chosenDraft(photo)),
    facts: factsOf(photo, story()),
    is_order_known: !basisOf(photo, story()).order_unknown,
    warnings: [...contradictions.map((claim) => `${claim.text}: ${claim.reason}`), ...warnings],
    first_instructions: photo.file.facts.instructions,
    reviewed: isApproved || isFieldEdited(chosenDraft(photo), "caption"),
    is_alt_text_reviewed: isApproved || isFieldEdited(chosenDraft(photo), "alt_text"),
    is_by_hand: photo.chosen === BY_HAND,
    raw: photo.rawName ?? "",
  });
}

async function saveAs(name, response) {
  const address = URL.createObjectURL(await response.blob());
  element("a", [], { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

/** A large assignment comes as several archives, each within the server's limits. */
function inParts(ready) {
  const parts = [[]];
  let bytes = 0;
  for (const photo of ready) {
    const { size } = fileOf(photo.id).content;
    if (bytes + size > setup.archive_mb * 2 ** 20 || parts.at(-1).length === MOST_IN_ARCHIVE) {
      parts.push([]);
      bytes = 0;
    }
    parts.at(-1).push(photo);
    bytes += size;
  }
  return parts;
}

/** Each of these two returns the names of the files that it saved, and the server's remarks on single photos. */
async function savePhotos(ready) {
  const [names, remarks, { article, headline }] = [[], [], story()];
  for (const part of inParts(ready)) {
    const files = (kind) => part.map((photo) => fileOf(photo.id)[kind] ?? new Blob()); // an empty file stands for none
    const fields = {
      article,
      headline,
      row: part.map(rowOf),
      photo: files("content"),
      sidecar: files("sidecar"),
      raw_sidecar: files("rawSidecar"),
    };
    const response = await post(
      "photos.zip",
      withRoster({ ...fields, keep_gps: byId("keep-gps").checked ? "yes" : "" }),
    );
    names.push(names.length ? `photos-${names.length + 1}.zip` : "photos.zip");
    await saveAs(names.at(-1), response);
    remarks.push(...JSON.parse(response.headers.get("Newscap-Remarks")));
  }
  return { names, remarks };
}

async function saveSheet(ready) {
  const { article, headline } = story();
  await saveAs("captions.csv", await post("captions.csv", withRoster({ row: ready.map(rowOf), article, headline })));
  return { names: ["captions.csv"], remarks: [] };
}

/** A line for each reason, with the photos that it holds for. */
function byReason(items) {
  return [...new Set(items.map((item) => item.reason))].map((reason) => {
    const names = items.filter((item) => item.reason === reason).map((item) => item.name);
    return `${listed(names)}: ${sentence(reason)}`;
  });
}

async function download(save) {
  announce("Preparing the download…");
  await opened();
  for (const { id } of photos()) await check(id);
  const ready = photos().filter((photo) => !whyLeftOut(photo));
  const leftOut = photos()
    .filter(whyLeftOut)
    .map((photo) => ({ name: photo.name, reason: `left out, ${whyLeftOut(photo)}` }));
  try {
    const { names, remarks } = ready.length ? await save(ready) : { names: [], remarks: [] };
    const saved = ready.length - remarks.filter((remark) => remark.is_left_out).length;
    announce(
      names.length ? `Downloaded ${count(saved, "caption")} in ${names.join(", ")}.` : "Nothing was downloaded.",
    );
    complain(byReason([...remarks, ...leftOut]).join("\n"));
  } catch (error) {
    announce("");
    complain(error.message);
  }
}

export function drawDownloads() {
  const all = photos();
  const hasCaption = all.some((photo) => isUsable(standingOf(photo, story()).state));
  byId("download-photos").disabled = byId("download-sheet").disabled = !hasCaption;
  byId("gps").hidden = !all.some((photo) => photo.file.has_gps);
  if (byId("gps").hidden) byId("keep-gps").checked = false; // the next story's photos are asked about anew
}

export function listenForDownloads() {
  byId("download-photos").addEventListener("click", () => download(savePhotos));
  byId("download-sheet").addEventListener("click", () => download(saveSheet));
}
