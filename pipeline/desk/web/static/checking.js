// Holding each edited caption against the story, as soon as the typing pauses.

import { basisOf, chosenDraft, isSame, standingOf, wordingOf } from "./photo.js";
import { ask, setup } from "./server.js";
import { setProblem, view } from "./view.js";
import { changePhoto, openPhoto, photoOf, photos, story, withRoster } from "./work.js";

const PAUSE = 400; // milliseconds without a keystroke
const running = new Map();
let timer;

const isUnchecked = (photo) => Boolean(photo) && standingOf(photo, story()).state === "unchecked";

/** An answer counts only for the words and the basis that were sent. */
async function checkOnce(photo) {
  const [wording, basis] = [wordingOf(chosenDraft(photo)), basisOf(photo, story())];
  const model = setup.models.includes(photo.chosen) ? photo.chosen : "";
  const answer = await ask("check", withRoster({ ...wording, ...basis, model }));
  changePhoto(photo.id, (now) => {
    const draft = chosenDraft(now);
    if (isSame(basis, draft.basis) && isSame(wording, wordingOf(draft))) draft.check = { ...answer, wording };
  });
}

/** Returns once the photo's caption is checked, or the check has failed. */
export async function check(id) {
  try {
    while (isUnchecked(photoOf(id))) {
      if (!running.has(id))
        running.set(
          id,
          checkOnce(photoOf(id)).finally(() => running.delete(id)),
        );
      await running.get(id);
      setProblem(id, "");
    }
  } catch (error) {
    setProblem(id, `The caption is not checked. ${error.message}`);
  }
}

/** One at a time, and the open photo first. */
function checkNext() {
  const next = [openPhoto(), ...photos()].find((photo) => isUnchecked(photo) && !view.problems.has(photo.id));
  if (next && !running.size) check(next.id);
}

export function checkSoon() {
  clearTimeout(timer);
  timer = setTimeout(checkNext, PAUSE);
}
