// Asking for captions: one photo after another, with a count and a way to stop.

import { byId, count } from "./dom.js";
import { opened } from "./intake.js";
import { basisOf, chosenDraft, hasPersonsWords, isSame, isUsable, standingOf, wordingOf } from "./photo.js";
import { ask, setup } from "./server.js";
import { announce, complain, open, redraw, setProblem, view } from "./view.js";
import { changePhoto, fileOf, openPhoto, photoOf, photos, story, withRoster } from "./work.js";

const MOST_FAILURES_IN_A_ROW = 5; // with one message, which is then no fault of the photos
let batch; // while captions are written: the `queue` of jobs, how many are `done`, and the `stopper`

const stateOf = (photo) => standingOf(photo, story()).state;
const wordsOf = (photo) => (chosenDraft(photo) ? wordingOf(chosenDraft(photo)) : { caption: "", alt_text: "" });

/** Whether it lacks a current caption, and one can be written without losing a person's words. */
export function wantsCaption(photo) {
  return ["none", "empty"].includes(stateOf(photo)) || (stateOf(photo) === "stale" && !hasPersonsWords(photo));
}

/** An alt text that the file has is someone's work, so the model's is only offered. */
function draftFrom({ caption, alt_text, ...check }, photo, basis) {
  const written = { caption, alt_text: photo.file.alt_text || alt_text };
  return { ...written, written, basis, modelsAltText: alt_text, check: { ...check, wording: { caption, alt_text } } };
}

/** Asks each model in turn, and returns the errors. The earlier drafts stay until one of them has answered. */
async function writeOne(photo, signal) {
  const [basis, drafts, errors] = [basisOf(photo, story()), {}, []];
  for (const model of setup.models) {
    await ask("caption", withRoster({ photo: fileOf(photo.id)?.content, ...basis, model }), signal).then(
      (answer) => (drafts[model] = draftFrom(answer, photo, basis)),
      (error) => signal.aborted || errors.push(error),
    );
  }
  const [first] = Object.keys(drafts);
  changePhoto(photo.id, (now) => {
    const wasTypedIn = !isSame(wordsOf(photo), wordsOf(now)); // in another tab
    if (first && !wasTypedIn) Object.assign(now, { drafts, chosen: drafts[now.chosen] ? now.chosen : first });
  });
  setProblem(photo.id, [...new Set(errors.map((error) => error.message))].join("\n"));
  return first ? [] : errors;
}

function summary() {
  const states = photos().map(stateOf);
  const [current, stale] = [states.filter(isUsable).length, states.filter((state) => state === "stale").length];
  const outdated = stale ? ` Out of date: ${stale}. Keep their words, or write them again.` : "";
  return `Captions are written for ${current} of ${count(states.length, "photo")}.${outdated}`;
}

/** The first caption is brought before the editor, unless they have gone on to something else. */
async function present(id) {
  if (![byId("write-all"), document.body].includes(document.activeElement)) return;
  await open(id);
  byId("caption").scrollIntoView({ block: "nearest" });
  if (matchMedia("(pointer: fine)").matches) byId("caption").focus(); // a phone would cover it with its keyboard
}

async function runBatch() {
  const { queue, stopper } = batch;
  let failures = [];
  for (; batch.done < queue.length && !stopper.signal.aborted; batch.done += 1) {
    const { id, isWanted } = queue[batch.done];
    if (!photoOf(id) || !isWanted(photoOf(id))) continue; // it was removed or typed in while it waited
    view.writingId = id;
    redraw();
    announce(`Writing ${batch.done + 1} of ${queue.length}: ${photoOf(id).name}`);
    const [error] = await writeOne(photoOf(id), stopper.signal);
    view.writingId = undefined;
    redraw();
    if (batch.done === 0) await present(id);
    failures = error ? [...failures.filter((message) => message === error.message), error.message] : [];
    if (error?.stopsBatch || failures.length >= MOST_FAILURES_IN_A_ROW) {
      complain(error.message);
      stopper.abort();
    }
  }
  announce((stopper.signal.aborted ? "Stopped. " : "") + summary());
  if (document.activeElement === byId("stop")) byId("write-all").focus();
  batch = undefined;
  redraw();
}

/** Jobs that come while others run join them, as the next in line. */
function enqueue(jobs) {
  complain("");
  if (!story().article.trim()) {
    byId("story").open = true;
    byId("article").focus();
    return complain("Paste the story, or open its file. A headline is not enough.");
  }
  if (batch) batch.queue.splice(batch.done + 1, 0, ...jobs);
  else runBatch((batch = { queue: jobs, done: 0, stopper: new AbortController() }));
}

export function writeAgain(photo) {
  if (hasPersonsWords(photo) && !confirm("Replace the caption that you edited or approved?")) return;
  enqueue([{ id: photo.id, isWanted: (now) => isSame(wordsOf(photo), wordsOf(now)) }]);
}

async function writeAll() {
  await opened();
  if (!openPhoto()) return complain("Add a photo first.");
  const wanting = photos().filter(wantsCaption);
  if (batch) return;
  if (wanting.length) enqueue(wanting.map(({ id }) => ({ id, isWanted: wantsCaption })));
  else announce(summary());
}

export function drawProgress() {
  byId("write-all").ariaDisabled = Boolean(batch); // a button that is really disabled would lose the focus
  byId("stop").hidden = byId("progress").hidden = !batch;
  if (batch) Object.assign(byId("progress"), { max: batch.queue.length, value: batch.done });
}

export function listenForWriting() {
  byId("write-all").addEventListener("click", writeAll);
  byId("stop").addEventListener("click", () => batch?.stopper.abort());
  document.addEventListener(
    "keydown",
    (event) => event.key === "Escape" && !event.defaultPrevented && batch?.stopper.abort(),
  );
}
