// One photo's record, and the rules that say whether its caption may be used.
//
// A record has what its `file` says, the facts that were `typed` over those, and `drafts`: one for each writer.
// A draft remembers its `basis`, which is everything that it was written from. It is compared with the present
// each time it is shown or used, so no change and no late answer can leave an old caption looking current.

import { setup } from "./server.js";

export const FACTS = ["people", "place", "date", "credit", "note", "instructions"];
export const SHARED_FACTS = ["place", "date", "credit"];
export const BY_HAND = "you"; // stands where a model's name does, for a caption that no model wrote

/** A fact's value, and where it is from. The first source that has one counts, and a typed one even if it is empty. */
export function factOf(photo, story, name) {
  if (name in photo.typed) return { value: photo.typed[name], source: "typed" };
  if (SHARED_FACTS.includes(name) && story[name].trim()) return { value: story[name], source: "shared" };
  if (photo.file.facts[name]) return { value: photo.file.facts[name], source: "file" };
  const takesDefault = name === "credit" && setup.credit && !photo.file.is_credited;
  return takesDefault ? { value: setup.credit, source: "config" } : { value: "", source: "none" };
}

export const factsOf = (photo, story) =>
  Object.fromEntries(FACTS.map((name) => [name, factOf(photo, story, name).value]));
export const namesIn = (text) =>
  text
    .split(/[;\n]/)
    .map((name) => name.trim())
    .filter(Boolean);
export const peopleOf = (photo) => namesIn(photo.typed.people ?? photo.file.facts.people);

/** Correcting or adding a name says nothing of who stands where, so only the editor's word ends the doubt. */
export const isOrderInDoubt = (photo) =>
  !photo.file.is_order_known && !photo.isOrderConfirmed && peopleOf(photo).length > 0;

/** The fields of a request for this photo's caption. */
export function basisOf(photo, story) {
  return {
    ...story,
    ...factsOf(photo, story),
    from_file: FACTS.filter((name) => factOf(photo, story, name).source === "file"),
    cleared: FACTS.filter((name) => photo.file.facts[name] && !factOf(photo, story, name).value.trim()),
    order_unknown: isOrderInDoubt(photo) ? "yes" : "",
  };
}

/** Where a fact is from does not change what the caption should say. */
export function isSame(one, other) {
  const keys = Object.keys(one).filter((key) => !["from_file", "cleared"].includes(key));
  return keys.every((key) => String(one[key]).trim() === String(other[key]).trim());
}

export const chosenDraft = (photo) => photo.drafts[photo.chosen];
export const wordingOf = (draft) => ({ caption: draft.caption, alt_text: draft.alt_text });
export const isEdited = (draft) => !isSame(wordingOf(draft), draft.written);
export const isFieldEdited = (draft, name) => !isSame({ [name]: draft[name] }, draft.written);
export const isContradicted = (claim) => claim.verdict === "contradicted";
export const isUsable = (state) => ["ready", "unchecked"].includes(state);

/** Whether a new caption would replace words that a person wrote or approved. */
export function hasPersonsWords(photo) {
  const isApproved = (draft) => photo.approved && isSame(wordingOf(draft), photo.approved);
  return Object.values(photo.drafts).some((draft) => isEdited(draft) || isApproved(draft));
}

/** Only a caption that is "ready" may be approved or downloaded. */
function stateOf(draft, basis) {
  if (!draft) return "none";
  if (!draft.caption.trim()) return "empty";
  if (!isSame(basis, draft.basis)) return "stale";
  if (!draft.check || !isSame(wordingOf(draft), draft.check.wording)) return "unchecked";
  return draft.check.leaks.length ? "withheld" : "ready";
}

function judged(photo, story) {
  const [draft, basis] = [chosenDraft(photo), basisOf(photo, story)];
  const state = stateOf(draft, basis);
  const check = isUsable(state) || state === "withheld" ? draft.check : undefined; // while one runs, the last one stands
  const isAsInFile = !("note" in photo.typed || "instructions" in photo.typed);
  return {
    state,
    check,
    isApproved: isUsable(state) && Boolean(photo.approved) && isSame({ ...basis, ...wordingOf(draft) }, photo.approved),
    contradictions: check ? [...check.claims, ...check.alt_claims].filter(isContradicted) : [],
    instructions: check?.instructions ?? (isAsInFile ? photo.file.held_back : [basis.instructions].filter(Boolean)),
    warnings: [
      ...photo.file.warnings,
      ...(isOrderInDoubt(photo) ? photo.file.order_warnings : []),
      ...(check?.warnings ?? []),
    ],
  };
}

const standings = new WeakMap();

/** How the photo stands now. It is worked out again only when the photo or the story has changed. */
export function standingOf(photo, story) {
  if (standings.get(photo)?.story !== story) standings.set(photo, { story, ...judged(photo, story) });
  return standings.get(photo);
}

export function needsLook({ state, isApproved, contradictions, instructions, warnings }) {
  if (!isUsable(state)) return true;
  return !isApproved && contradictions.length + instructions.length + warnings.length > 0;
}

/** The caption's words stay, and are checked against the story and the facts as they now are. */
export function keepWords(photo, story) {
  Object.assign(chosenDraft(photo), { basis: basisOf(photo, story), check: undefined });
}
