// Several photos at once: ticking them, and naming the people in all that are ticked.

import { complete } from "./completion.js";
import { byId, count, setText } from "./dom.js";
import { hasPersonsWords, namesIn, peopleOf } from "./photo.js";
import { announce, complain, redraw, setProblem, view } from "./view.js";
import { changePhoto, photos, removePhoto } from "./work.js";

let lastId;

const selectedPhotos = () => photos().filter((photo) => view.selected.has(photo.id));

/** With Shift, every photo from the one that was ticked last. */
export function toggle(id, isRange, shown) {
  const ids = shown.map((photo) => photo.id);
  const ends = [ids.indexOf(id), ids.indexOf(isRange && ids.includes(lastId) ? lastId : id)];
  const action = view.selected.has(id) ? "delete" : "add";
  for (const each of ids.slice(Math.min(...ends), Math.max(...ends) + 1)) view.selected[action](each);
  lastId = id;
  redraw();
}

function select(chosen) {
  view.selected = new Set(chosen.map((photo) => photo.id));
  redraw();
}

function setPeople(event) {
  event.preventDefault();
  const [chosen, names] = [selectedPhotos(), namesIn(byId("their-people").value)];
  const named = chosen.filter((photo) => peopleOf(photo).length && String(peopleOf(photo)) !== String(names));
  if (named.length && !confirm(`Replace the people who are already named in ${count(named.length, "photo")}?`)) return;
  for (const { id } of chosen) {
    changePhoto(id, (photo) =>
      Object.assign(photo, { typed: { ...photo.typed, people: names.join("; ") }, isOrderConfirmed: true }),
    );
    setProblem(id, "");
  }
  announce(`${names.join("; ") || "Nobody"}: named in ${count(chosen.length, "photo")}.`);
  complain("");
  byId("their-people").value = "";
  select([]);
  byId("select-all").focus({ preventScroll: true });
}

function removeSelected() {
  const chosen = selectedPhotos();
  const edited = chosen.some(hasPersonsWords) ? ", with captions that you edited or approved" : "";
  if (confirm(`Remove ${count(chosen.length, "photo")} from the page${edited}?`))
    chosen.forEach(({ id }) => removePhoto(id));
}

export function drawSelection(shown) {
  const number = selectedPhotos().length;
  byId("selection").hidden = !number;
  setText(byId("selected-count"), count(number, "selected photo"));
  Object.assign(byId("select-all"), {
    checked: number > 0 && number >= shown.length,
    indeterminate: number > 0 && number < shown.length,
  });
}

export function listenToSelection(shownPhotos) {
  complete(byId("their-people"));
  byId("select-all").addEventListener("click", () => select(selectedPhotos().length ? [] : shownPhotos()));
  byId("selection").addEventListener("submit", setPeople);
  byId("remove-selected").addEventListener("click", removeSelected);
}
