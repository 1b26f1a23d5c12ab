// One photo's record, and the rule that says whether its caption may be used.
//
// A record has `facts`, the `fileFacts` that its file gave, and `drafts`: one for each model that has written.
// A draft remembers its `basis`, which is everything that it was written from. It is compared with the present
// each time it is shown or used, so no change and no late answer can leave an old caption looking current.

export const FACTS = ["people", "place", "date", "credit", "note"];

export function isFromFile(photo, name) {
  const isConfirmed = name === "people" && photo.isOrderConfirmed;
  return photo.facts[name] !== "" && photo.facts[name] === photo.fileFacts[name] && !isConfirmed;
}

export const orderWarnings = (photo) => (isFromFile(photo, "people") ? photo.orderWarnings : []);

/** The fields of a request for this photo's caption. */
export function basisOf(photo, story) {
  return {
    ...story,
    ...photo.facts,
    from_file: FACTS.filter((name) => isFromFile(photo, name)),
    file_warning: [...photo.fileWarnings, ...orderWarnings(photo)],
  };
}

export function isSame(one, other) {
  return Object.keys(one).every((key) => String(one[key]).trim() === String(other[key]).trim());
}

export const chosenDraft = (photo) => photo.drafts[photo.chosen];
export const wordingOf = (draft) => ({ caption: draft.caption, alt_text: draft.alt_text });
export const isEdited = (draft) => !isSame(wordingOf(draft), draft.written);

export function isApproved(draft) {
  return Boolean(draft.approved) && isSame({ ...draft.basis, ...wordingOf(draft) }, draft.approved);
}

/** Only a caption that is "ready" may be copied, approved or downloaded. */
export function stateOf(photo, story) {
  const draft = chosenDraft(photo);
  if (!draft) return "none";
  if (!isSame(basisOf(photo, story), draft.basis)) return "stale";
  if (!draft.caption.trim()) return "empty";
  return draft.checked && isSame(wordingOf(draft), draft.checked) ? "ready" : "unchecked";
}

/** A download changes only the caption, so a name that the editor took out is still in the photo's metadata. */
export function outdatedNames(photo) {
  const removed = photo.fileFacts.people.split("; ").filter((name) => !photo.facts.people.includes(name));
  return removed.length ? [`The metadata of ${photo.name} still names ${removed.join(" and ")} as shown.`] : [];
}

/** Its line in a download. */
export function rowOf(photo, story) {
  const draft = chosenDraft(photo);
  const { people, place, date, credit } = photo.facts;
  return JSON.stringify({
    image: photo.name,
    ...wordingOf(draft),
    headline: story.headline,
    people,
    place,
    photo_date: date,
    credit,
    warnings: draft.warnings.join(" "),
    reviewed: isEdited(draft) || isApproved(draft),
  });
}
