// The list of all photos, with how each stands, and its filter.

import { byId, count, setText } from "./dom.js";
import { chosenDraft, isEdited, keepWords, needsLook, peopleOf, standingOf } from "./photo.js";
import { toggle } from "./selection.js";
import { open, redraw, view } from "./view.js";
import { changePhoto, fileOf, openPhoto, photos, story } from "./work.js";

const FILTERS = {
  all: () => true,
  look: (photo) => view.problems.has(photo.id) || needsLook(standingOf(photo, story())),
  approved: (photo) => standingOf(photo, story()).isApproved,
};
const UNUSABLE = {
  none: ["No caption", "quiet"],
  empty: ["No caption", "quiet"],
  stale: ["Out of date", "doubt"],
  withheld: ["Not to be printed", "wrong"],
  unchecked: ["Checking…", "quiet"],
};

const rows = new Map(); // by the photo's id

export const shownPhotos = () => photos().filter(FILTERS[view.filter]);
const stalePhotos = () => photos().filter((photo) => standingOf(photo, story()).state === "stale");

/** A word or two on how the photo stands, and their colour. */
export function badgeOf(photo) {
  const { state, isApproved, contradictions, instructions, warnings } = standingOf(photo, story());
  if (view.writingId === photo.id) return ["Writing…", "busy"];
  if (view.problems.has(photo.id)) return ["Failed", "doubt"];
  if (isApproved) return ["Approved", "good"];
  if (state in UNUSABLE) return UNUSABLE[state];
  if (contradictions.length) return ["Contradicted", "wrong"];
  if (instructions.length) return ["Instructions", "doubt"];
  if (warnings.length) return [count(new Set(warnings).size, "warning"), "doubt"];
  return [isEdited(chosenDraft(photo)) ? "Edited" : "Draft", "quiet"];
}

export function drawBadge(badge, [text, tone]) {
  setText(badge, text);
  badge.dataset.tone = tone;
}

function newRow({ id }) {
  const row = byId("row").content.firstElementChild.cloneNode(true);
  row.querySelector("button").addEventListener("click", () => open(id));
  row.querySelector("input").addEventListener("click", (event) => toggle(id, event.shiftKey, shownPhotos()));
  rows.set(id, row);
  return row;
}

/** A row is touched only if what it shows has changed, which keeps hundreds of them quick. */
function drawRow(row, photo, isOpen) {
  const text = chosenDraft(photo)?.caption || peopleOf(photo).join("; ");
  const [badge, isSelected] = [badgeOf(photo), view.selected.has(photo.id)];
  const isShown = FILTERS[view.filter](photo);
  const signature = JSON.stringify([photo.name, text, badge, isSelected, isShown, isOpen]);
  if (row.signature === signature) return;
  Object.assign(row, { signature, hidden: !isShown });
  Object.assign(row.querySelector("input"), {
    checked: isSelected,
    ariaLabel: `Select ${photo.name}`,
    tabIndex: isOpen ? 0 : -1,
  });
  Object.assign(row.querySelector("button"), { ariaCurrent: isOpen, tabIndex: isOpen ? 0 : -1 });
  if (row.querySelector(".name").textContent !== photo.name) row.querySelector("img").src = fileOf(photo.id).preview;
  setText(row.querySelector(".name"), photo.name);
  setText(row.querySelector(".words"), text);
  drawBadge(row.querySelector(".badge"), badge);
}

/** Scrolls the list alone, and not the page round it. */
function reveal(row) {
  const [list, box, at] = [byId("rows"), byId("rows").getBoundingClientRect(), row.getBoundingClientRect()];
  const beyond = (start, end) => Math.min(at[start] - box[start], Math.max(0, at[end] - box[end]));
  if (!row.hidden) list.scrollBy(beyond("left", "right"), beyond("top", "bottom"));
}

export function drawList() {
  const [all, openId] = [photos(), openPhoto()?.id];
  const ids = new Set(all.map((photo) => photo.id));
  for (const [id, row] of rows) if (!ids.has(id) && rows.delete(id)) row.remove();
  for (const photo of all) {
    if (!rows.has(photo.id)) byId("rows").append(newRow(photo));
    drawRow(rows.get(photo.id), photo, photo.id === openId);
  }
  if (openId && view.mustReveal) reveal(rows.get(openId));
  view.mustReveal = false;
  for (const button of byId("filters").children) {
    button.ariaPressed = button.value === view.filter;
    setText(button.querySelector("b"), String(all.filter(FILTERS[button.value]).length));
  }
  document.body.classList.toggle("has-photos", all.length > 0);
  byId("none-shown").hidden = !all.length || shownPhotos().length > 0;
  byId("stale").hidden = stalePhotos().length < 2;
  setText(byId("stale-count"), `${stalePhotos().length} captions are out of date.`);
}

/** Opens the next photo that the filter shows, or with -1 the one before. */
export function step(direction) {
  const all = direction > 0 ? photos() : photos().reverse();
  const next = all.slice(all.indexOf(openPhoto()) + 1).find(FILTERS[view.filter]);
  if (next) open(next.id);
}

export function listenToList() {
  for (const button of byId("filters").children) {
    button.addEventListener("click", () => {
      view.filter = button.value;
      const shown = shownPhotos();
      view.selected = new Set(shown.map(({ id }) => id).filter((id) => view.selected.has(id))); // none is changed unseen
      if (shown.length && !shown.includes(openPhoto())) open(shown[0].id);
      redraw();
    });
  }
  byId("rows").addEventListener("keydown", async (event) => {
    const direction = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
    if (!direction || event.altKey) return;
    event.preventDefault();
    await step(direction); // by which time the list is drawn
    rows.get(openPhoto().id).querySelector(event.target.localName).focus();
  });
  byId("keep-all").addEventListener("click", () => {
    for (const { id } of stalePhotos()) changePhoto(id, (photo) => keepWords(photo, story()));
  });
}
