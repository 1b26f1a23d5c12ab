// What an editor can do with the open photo, by button or by key.

import { approve, takeBack } from "./approving.js";
import { check } from "./checking.js";
import { byId, onButtonIn } from "./dom.js";
import { shownPhotos, step } from "./list.js";
import { BY_HAND, chosenDraft, hasPersonsWords, isUsable, keepWords, standingOf } from "./photo.js";
import { announce, open, setProblem, view } from "./view.js";
import { changePhoto, openPhoto, photos, removePhoto, story } from "./work.js";
import { writeAgain } from "./writing.js";

let isApproving = false;

/** Typing where there is no caption starts one that no model wrote. */
function edit(name, value) {
  const { id } = openPhoto();
  changePhoto(id, (photo) => {
    if (!chosenDraft(photo)) {
      const written = { caption: "", alt_text: photo.file.alt_text ?? "" };
      Object.assign(photo, { chosen: BY_HAND, drafts: { [BY_HAND]: { ...written, written } } });
    }
    if (!chosenDraft(photo).caption.trim()) keepWords(photo, story());
    chosenDraft(photo)[name] = value;
  });
  setProblem(id, "");
  announce("");
}

/** Before its first check, nobody knows whether a fact that was typed holds an instruction. */
function mayHoldBack(photo) {
  const standing = standingOf(photo, story());
  return standing.instructions.length > 0 || (!standing.check && Object.keys(photo.typed).length > 0);
}

/** The words as they stand in the field. They wait for their check only if some may be held back. */
async function copy(photo, field, what) {
  if (mayHoldBack(photo)) {
    announce(`Checking the ${what}…`);
    await check(photo.id);
    if (openPhoto()?.id !== photo.id || standingOf(openPhoto(), story()).state !== "ready")
      return announce(`The ${what} of ${photo.name} was not copied.`);
  }
  if (navigator.clipboard) await navigator.clipboard.writeText(field.value.trim());
  else {
    field.select(); // a browser has no clipboard object for a server on another machine
    if (!document.execCommand("copy")) throw new Error("Press Ctrl+C to copy the selected text.");
  }
  announce(`Copied the ${what} of ${openPhoto().name}.`);
}

/** Goes on to the next photo in the list that is not approved, and round to the first. */
async function approveAndNext({ id, name }) {
  if (isApproving || view.writingId === id) return;
  isApproving = true;
  const isApproved = await approve(id).finally(() => (isApproving = false));
  if (!isApproved || openPhoto()?.id !== id) return;
  const waiting = shownPhotos().filter((photo) => !standingOf(photo, story()).isApproved);
  const next = waiting.find((photo) => photo.id > id) ?? waiting[0];
  const approved = photos().filter((photo) => standingOf(photo, story()).isApproved);
  announce(`Approved ${name}: ${approved.length} of ${photos().length}.`);
  if (!next) return;
  await open(next.id);
  byId("editor").scrollIntoView();
  byId("sheet").scrollTo(0, 0);
}

function remove(photo) {
  if (hasPersonsWords(photo) && !confirm("Remove the photo, with the caption that you edited or approved?")) return;
  step(photo === shownPhotos().at(-1) ? -1 : 1);
  removePhoto(photo.id);
}

function keep({ id }) {
  changePhoto(id, (photo) => keepWords(photo, story()));
  setProblem(id, "");
  byId("approve").focus();
}

function whyNot(photo) {
  if (view.writingId === photo.id) return "The caption is still being written.";
  return isUsable(standingOf(photo, story()).state)
    ? "There is no alt text."
    : `${photo.name} has no caption that may be used.`;
}

function onPress(id, action) {
  byId(id).addEventListener("click", async () => {
    const photo = openPhoto();
    if (byId(id).ariaDisabled === "true") return announce(whyNot(photo));
    try {
      await action(photo);
    } catch (error) {
      setProblem(photo.id, error.message);
    }
  });
}

function onKey(event) {
  const direction = event.altKey && { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const isApproval =
    event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.target.closest("#assignment, #selection");
  if (!openPhoto() || !(direction || isApproval)) return;
  event.preventDefault();
  if (direction) step(direction);
  else if (!event.repeat) byId("approve").click(); // a key that is held down approves nothing unseen
}

export function listenForActions() {
  for (const name of ["caption", "alt_text"])
    byId(name).addEventListener("input", ({ target }) => edit(name, target.value));
  onPress("approve", approveAndNext);
  // The second press of a double click would approve the next photo unseen.
  byId("editor").addEventListener(
    "click",
    (event) => event.target === byId("approve") && event.detail > 1 && event.stopPropagation(),
    true,
  );
  onPress("take-back", ({ id }) => takeBack(id));
  onPress("copy", (photo) => copy(photo, byId("caption"), "caption"));
  onPress("copy-alt", (photo) => copy(photo, byId("alt_text"), "alt text"));
  onPress("write", writeAgain);
  onPress("keep", keep);
  onPress("remove", remove);
  onPress("previous", () => step(-1));
  onPress("next", () => step(1));
  onPress("models-alt", (photo) => edit("alt_text", chosenDraft(photo).modelsAltText));
  onPress("zoom", () => (byId("zoom").ariaPressed = byId("zoom").ariaPressed !== "true"));
  onButtonIn(byId("others"), (model) => changePhoto(openPhoto().id, (photo) => (photo.chosen = model)));
  document.addEventListener("keydown", onKey);
}
