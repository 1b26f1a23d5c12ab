// The assignment on the page: its story, its roster and its photos, as they are stored.

import { setup } from "./server.js";
import * as storage from "./storage.js";
import { view } from "./view.js";

// `place`, `date` and `credit` are those that were typed for all photos.
const BLANK = { headline: "", article: "", published: "", place: "", date: "", credit: "" };

let shown = {};

/** The same object for as long as nothing in it changes. */
export function story() {
  const stored = storage.records.get("story");
  if (!shown.story || shown.stored !== stored) {
    const style = setup.styles.includes(stored?.style) ? stored.style : setup.styles[0];
    shown = { stored, story: { ...BLANK, ...stored, style, roster: stored?.roster || setup.roster?.digest || "" } };
  }
  return shown.story;
}

export function changeStory(values) {
  view.problems.clear(); // the change may be what they lacked
  if (storage.records.has("story")) storage.change("story", (stored) => Object.assign(stored, values));
  else storage.put("story", values);
}

/** The one that was dropped on the page, or else the server's. */
export const roster = () => storage.records.get("roster") ?? setup.roster;

export function setRoster(read) {
  if (read) storage.put("roster", read);
  else storage.remove("roster");
  changeStory({ roster: read?.digest ?? "" });
}

/** A basis names its roster by a digest, and a request carries the file itself. */
export const withRoster = (fields) => ({ ...fields, roster: storage.records.get("roster")?.content });

export const photoOf = (id) => storage.records.get(`photo ${id}`);
export const fileOf = (id) => storage.records.get(`file ${id}`); // its `content`, `preview` and sidecars
export const changePhoto = (id, edit) => storage.change(`photo ${id}`, edit);

/** In the order of their arrival, as their ids begin with its time. */
export function photos() {
  const keys = [...storage.records.keys()].filter((key) => key.startsWith("photo ")).sort();
  return keys.map((key) => storage.records.get(key)).filter((photo) => fileOf(photo.id));
}

export const openPhoto = () => (fileOf(view.openId) && photoOf(view.openId)) || photos()[0];

export function addPhoto(photo, file) {
  const id = `${Date.now()}-${Math.random()}`;
  storage.put(`file ${id}`, file);
  storage.put(`photo ${id}`, { id, typed: {}, drafts: {}, ...photo });
}

export const changeFile = (id, values) => fileOf(id) && storage.put(`file ${id}`, { ...fileOf(id), ...values });

export function removePhoto(id) {
  for (const kind of ["photo", "file"]) storage.remove(`${kind} ${id}`);
  view.selected.delete(id);
}

/** The style stays, as it is the desk's and not the story's. */
export function clear() {
  const style = storage.records.get("story")?.style;
  for (const key of [...storage.records.keys()]) storage.remove(key);
  view.selected.clear();
  changeStory({ style });
}
