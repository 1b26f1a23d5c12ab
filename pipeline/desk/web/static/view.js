// What belongs to this tab alone and is not stored: the open photo, the selection, and what the page is saying.

import { byId } from "./dom.js";

export const view = {
  openId: sessionStorage.getItem("open photo"),
  mustReveal: true, // whether the list has yet to scroll to the open photo
  filter: "all",
  selected: new Set(),
  writingId: undefined,
  problems: new Map(), // by a photo's id: why the last thing that was asked for it failed
};

const painters = [];
let isDue = false;

export const onRedraw = (painter) => painters.push(painter);

/** Many changes in a row are drawn once. */
export function redraw() {
  if (isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    painters.forEach((painter) => painter());
  });
}

export function open(id) {
  Object.assign(view, { openId: id, mustReveal: true });
  sessionStorage.setItem("open photo", id);
  redraw();
}

export function setProblem(id, text) {
  if (text) view.problems.set(id, text);
  else view.problems.delete(id);
  redraw();
}

export const announce = (text) => (byId("status").textContent = text);

export function complain(text) {
  byId("problem").textContent = text;
  byId("notice").hidden = !text;
}
