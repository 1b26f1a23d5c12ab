// Approving a caption, and taking that back. A server that was started with --save keeps it for training too.

import { check } from "./checking.js";
import { BY_HAND, basisOf, chosenDraft, standingOf, wordingOf } from "./photo.js";
import { ask, setup } from "./server.js";
import { announce, setProblem } from "./view.js";
import { changePhoto, fileOf, photoOf, story, withRoster } from "./work.js";

/** `kept` is the story under which the corpus has the photo. */
async function takeOutOfCorpus({ id, kept }) {
  if (!kept) return;
  await ask("withdraw", { photo: fileOf(id).content, ...kept });
  changePhoto(id, (photo) => delete photo.kept);
}

async function save(photo) {
  const approved = { ...basisOf(photo, story()), ...wordingOf(chosenDraft(photo)) };
  const { content, sidecar } = fileOf(photo.id);
  const isKept = setup.saves && !photo.file.forbids_training;
  if (isKept) {
    const earlier = { earlier_article: photo.kept?.article, earlier_headline: photo.kept?.headline };
    const by_hand = photo.chosen === BY_HAND ? "yes" : undefined;
    await ask("approve", withRoster({ photo: content, sidecar, by_hand, ...approved, ...earlier }));
  } else if (setup.saves) await takeOutOfCorpus(photo);
  const kept = { article: approved.article, headline: approved.headline };
  changePhoto(photo.id, (now) => Object.assign(now, { approved }, isKept && { kept }));
}

async function succeeds(id, request) {
  const error = await request.then(
    () => "",
    ({ message }) => message,
  );
  setProblem(id, error);
  return !error;
}

/** Whether the caption is now approved. A check that is still due comes first. */
export async function approve(id) {
  await check(id);
  if (!photoOf(id)) return false;
  const { state, isApproved, contradictions } = standingOf(photoOf(id), story());
  if (isApproved) return true;
  if (state !== "ready") {
    announce(`${photoOf(id).name} has no current, checked caption to approve.`);
    return false;
  }
  const reasons = contradictions.map((claim) => `“${claim.text}”: ${claim.reason}`).join("\n");
  if (reasons && !confirm(`${reasons}\n\nApprove the caption all the same?`)) return false;
  return succeeds(id, save(photoOf(id)));
}

export async function takeBack(id) {
  if (!(await succeeds(id, takeOutOfCorpus(photoOf(id))))) return;
  changePhoto(id, (photo) => delete photo.approved);
  announce(`The approval of ${photoOf(id).name} is taken back.`);
}
