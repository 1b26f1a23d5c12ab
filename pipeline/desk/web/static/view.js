// Drawing a photo's card from its record. Text is only ever set as text, and never as HTML.

import { FACTS, chosenDraft, isApproved, isEdited, isFromFile, isSame, orderWarnings } from "./photo.js";

const SOURCES = {
  none: "In neither the story nor the facts",
  given: "From your facts",
  metadata: "From the photo's file",
  photo: "Read in the photo",
  article: "From the story",
};
const STATES = {
  none: "No caption yet. Check the facts, then write one.",
  writing: "Writing…",
  stale: "Out of date: the story, the facts or the style changed after this was written.",
  empty: "The caption is empty.",
  unchecked: "Checking the names…",
};

function element(tag, children, className = "") {
  const made = document.createElement(tag);
  made.append(...[children].flat());
  if (className) made.className = className;
  return made;
}

// These two leave what is unchanged alone, or a screen reader would read it again at each keystroke.
function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

function setItems(list, items) {
  if (list.innerHTML !== items.map((item) => item.outerHTML).join("")) list.replaceChildren(...items);
}

function setValue(field, value) {
  if (field.value !== value) field.value = value;
}

/** A line for each source, with the most doubtful first. The story has a line for each sentence that it lends. */
function nameItems(names) {
  return Object.keys(SOURCES).flatMap((kind) => {
    const ofKind = names.filter((name) => (name.source ?? "none") === kind);
    const quoteOf = (name) => (kind === "article" && name.sentence) || "";
    return [...new Set(ofKind.map(quoteOf))].map((quote) => {
      const marks = ofKind.filter((name) => quoteOf(name) === quote).map((name) => element("mark", name.text, kind));
      return element("li", [`${SOURCES[kind]}: `, ...marks, quote && element("q", quote)]);
    });
  });
}

/** Without those that only repeat a red mark. */
function warningItems(draft) {
  const isRepeat = (text) => draft.names.some((name) => !name.source && text.startsWith(`${name.text} is in neither`));
  return draft.warnings.filter((text) => !isRepeat(text)).map((text) => element("li", text));
}

function otherDraft(label, draft) {
  const use = element("button", `Use ${label}'s caption`);
  use.dataset.model = label;
  const unsupported = nameItems(draft.names.filter((name) => !name.source));
  return element("li", [element("b", label), element("p", draft.caption), element("ul", unsupported), use]);
}

function drawFacts(card, photo) {
  for (const name of FACTS) {
    const field = card.querySelector(`[name=${name}]`);
    setValue(field, photo.facts[name]);
    setText(field.parentElement.querySelector("small"), isFromFile(photo, name) ? "· from the file" : "");
  }
  const warnings = [...orderWarnings(photo), ...photo.fileWarnings];
  setItems(card.querySelector(".facts .warnings"), warnings.map((text) => element("li", text)));
  card.querySelector(".confirm-order").hidden = !orderWarnings(photo).length;
  setText(card.querySelector(".digest"), `· ${photo.facts.people || "nobody is named"}`);
}

function drawEvidence(card, photo, state) {
  const draft = chosenDraft(photo);
  const isReady = state === "ready";
  setItems(card.querySelector(".names"), isReady ? nameItems(draft.names) : []);
  setItems(card.querySelector(".evidence .warnings"), isReady ? warningItems(draft) : []);
  setText(card.querySelector(".spoken"), isReady ? `Caption for ${photo.name}: ${draft.caption}` : "");
  const isCurrent = draft && !["stale", "writing"].includes(state);
  const others = Object.entries(isCurrent ? photo.drafts : {}).filter(
    ([label, other]) => label !== photo.chosen && isSame(draft.basis, other.basis),
  );
  setItems(card.querySelector(".others"), others.map(([label, other]) => otherDraft(label, other)));
}

function readyText(photo, setup) {
  const draft = chosenDraft(photo);
  if (isApproved(draft)) return "Approved and saved.";
  const origin = setup.models.length > 1 ? `Draft by ${photo.chosen}` : "Draft";
  return `${origin}${isEdited(draft) ? ", edited" : ""}.`;
}

export function drawCard(card, photo, { state, problem, setup }) {
  const draft = chosenDraft(photo);
  const find = (selector) => card.querySelector(selector);
  const hasFailedCheck = state === "unchecked" && problem !== "";
  card.dataset.state = state;
  drawFacts(card, photo);
  drawEvidence(card, photo, state);
  const standing = state === "ready" ? readyText(photo, setup) : STATES[state];
  setText(find(".state"), hasFailedCheck ? "The names are not checked." : standing);
  setText(find(".problem"), problem);

  find(".draft").hidden = !draft;
  for (const name of ["caption", "alt_text"]) {
    setValue(find(`[name=${name}]`), draft?.[name] ?? "");
    find(`[name=${name}]`).readOnly = state === "writing";
  }
  for (const button of [find(".copy"), find(".copy-alt"), find(".approve")]) {
    button.hidden = !draft || state === "stale";
    button.disabled = state !== "ready";
  }
  find(".copy-alt").disabled ||= !draft.alt_text.trim();
  find(".approve").hidden ||= !setup.saves;
  find(".approve").disabled ||= isApproved(draft);
  find(".keep").hidden = state !== "stale" && !hasFailedCheck;
  find(".write").disabled = state === "writing";
  setText(find(".write"), draft ? "Write again" : "Write the caption");
}
