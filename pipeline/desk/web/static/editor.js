// Drawing the open photo: its picture, its caption, and what may be done with it.

import { drawClaims } from "./claims.js";
import { byId, element, setItems, setLines, setText, setValue } from "./dom.js";
import { drawFacts } from "./facts.js";
import { badgeOf, drawBadge } from "./list.js";
import { chosenDraft, isContradicted, isSame, isUsable, standingOf } from "./photo.js";
import { setup } from "./server.js";
import { view } from "./view.js";
import { fileOf, openPhoto, photos, story } from "./work.js";

function remarkOn(photo, { state, isApproved, check }) {
  if (state === "stale") return "Out of date: the story, the facts or the style changed after this was written.";
  if (state === "withheld") return `Take out what is not to be printed: ${check.leaks.join("; ")}`;
  if (photo.kept && !isApproved)
    return "What you approved earlier is still saved. Approve this in its place, or take it back.";
  return "";
}

function approvalOf(photo, { isApproved }) {
  if (!isApproved || !setup.saves) return "";
  return photo.kept
    ? "Saved for training."
    : photo.file.forbids_training
      ? "Not saved: its file forbids training."
      : "";
}

function otherDrafts(photo) {
  const isRival = ([model, draft]) => model !== photo.chosen && isSame(chosenDraft(photo).basis, draft.basis);
  return Object.entries(photo.drafts)
    .filter(isRival)
    .map(([model, draft]) => {
      const faults = (draft.check?.claims ?? []).filter(isContradicted);
      const reasons = faults.map((claim) =>
        element("p", `${claim.text}: ${claim.reason}`, { className: "contradicted" }),
      );
      return element("li", [
        element("p", draft.caption),
        ...reasons,
        element("button", `Use ${model}'s caption`, { value: model }),
      ]);
    });
}

function drawTitle(photo, standing) {
  const all = photos();
  setText(byId("photo-name"), [photo.name, photo.rawName].filter(Boolean).join(" + "));
  setText(byId("position"), `${all.indexOf(photo) + 1} of ${all.length}`);
  drawBadge(byId("standing"), badgeOf(photo));
  setText(byId("approval"), approvalOf(photo, standing));
  const { preview } = fileOf(photo.id);
  if (byId("preview").getAttribute("src") !== preview)
    Object.assign(byId("preview"), { src: preview, alt: `Preview of ${photo.name}` });
}

function drawWording(photo, standing, isWriting) {
  const draft = chosenDraft(photo);
  const wording = { caption: draft?.caption ?? "", alt_text: draft?.alt_text ?? photo.file.alt_text ?? "" };
  for (const [name, text] of Object.entries(wording)) {
    setValue(byId(name), text);
    byId(name).readOnly = isWriting;
  }
  drawClaims(wording, standing.check);
  const isFiles = Boolean(photo.file.alt_text) && wording.alt_text === photo.file.alt_text;
  setText(byId("alt-source"), isFiles ? "· from the file" : "");
  setText(byId("caption-source"), draft && setup.models.length > 1 ? `· by ${photo.chosen}` : "");
  byId("models-alt").hidden = !isFiles || !draft?.modelsAltText || draft.modelsAltText === wording.alt_text;
  setText(byId("models-alt"), `Use the model's: ${draft?.modelsAltText}`);
  setText(byId("spoken"), draft && !isWriting ? `Caption for ${photo.name}: ${draft.written.caption}` : "");
}

/** Buttons that may have the focus are only marked as disabled, so that they keep it. */
function drawActions(photo, { state, isApproved }, isWriting) {
  const canUse = isUsable(state) && !isWriting;
  byId("approve").ariaDisabled = byId("copy").ariaDisabled = !canUse;
  byId("copy-alt").ariaDisabled = !canUse || !chosenDraft(photo).alt_text.trim();
  byId("write").ariaDisabled = isWriting;
  setText(byId("write"), chosenDraft(photo) ? "Write again" : "Write the caption");
  setText(byId("approve"), isApproved ? "Next to approve" : "Approve and next");
  byId("take-back").hidden = !isApproved && !photo.kept;
  byId("keep").hidden = state !== "stale" && !(state === "unchecked" && view.problems.has(photo.id));
}

export function drawEditor() {
  const photo = openPhoto();
  byId("editor").hidden = !photo;
  if (!photo) return;
  const [standing, isWriting] = [standingOf(photo, story()), view.writingId === photo.id];
  byId("editor").dataset.state = isWriting ? "writing" : standing.state;
  drawTitle(photo, standing);
  drawFacts(photo);
  drawWording(photo, standing, isWriting);
  drawActions(photo, standing, isWriting);
  setLines(byId("instructions"), standing.instructions);
  setLines(byId("warnings"), standing.warnings);
  setText(byId("remark"), isWriting ? "" : remarkOn(photo, standing));
  setText(byId("photo-problem"), view.problems.get(photo.id) ?? "");
  setItems(byId("others"), isUsable(standing.state) && !isWriting ? otherDrafts(photo) : []);
}
