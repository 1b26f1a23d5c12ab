// The open photo's facts, each with where it is from, and the people whom the story suggests.

import { complete } from "./completion.js";
import { byId, element, onButtonIn, setItems, setText, setValue } from "./dom.js";
import { FACTS, chosenDraft, factOf, isOrderInDoubt, peopleOf } from "./photo.js";
import { announce, setProblem } from "./view.js";
import { changePhoto, openPhoto, photoOf, story } from "./work.js";
import { wantsCaption, writeAgain } from "./writing.js";

const SOURCES = { file: "· from the file", shared: "· as for all", config: "· from your config" };

const fieldOf = (name) => byId("facts").querySelector(`[name=${name}]`);

/** The server suggests people only while none is named. Once one of them is taken, the others stay on offer. */
function suggestionsFor(photo) {
  const names = new Set([...(photo.suggested ?? []), ...(chosenDraft(photo)?.check?.suggested_people ?? [])]);
  return [...names].filter((name) => story().article.includes(name));
}

export function drawFacts(photo) {
  for (const name of FACTS) {
    const { value, source } = factOf(photo, story(), name);
    setValue(fieldOf(name), value);
    setText(fieldOf(name).closest("label").querySelector("small"), SOURCES[source] ?? "");
  }
  fieldOf("instructions").closest("label").hidden = !photo.file.facts.instructions;
  byId("confirm-order").hidden = !isOrderInDoubt(photo);
  const suggested = suggestionsFor(photo).filter((name) => !peopleOf(photo).includes(name));
  byId("suggestions").hidden = !suggested.length;
  setItems(
    byId("suggested"),
    suggested.map((name) => element("button", `+ ${name}`, { value: name, ariaLabel: `Add ${name}` })),
  );
}

/** A value that is typed back to what it was follows its source again. */
function setFact(id, name, value) {
  changePhoto(id, (photo) => {
    delete photo.typed[name];
    if (value !== factOf(photo, story(), name).value) photo.typed[name] = value;
  });
  setProblem(id, "");
  announce("");
}

function addPerson(name) {
  const { id } = openPhoto();
  changePhoto(id, (photo) => (photo.suggested = suggestionsFor(photo)));
  setFact(id, "people", [...peopleOf(openPhoto()), name].join("; "));
  if (wantsCaption(photoOf(id))) writeAgain(photoOf(id));
  if (matchMedia("(pointer: fine)").matches) fieldOf("people").focus();
}

export function listenToFacts() {
  complete(fieldOf("people"));
  byId("facts").addEventListener("input", ({ target }) => setFact(openPhoto().id, target.name, target.value));
  byId("confirm-order").addEventListener("click", () =>
    changePhoto(openPhoto().id, (photo) => (photo.isOrderConfirmed = true)),
  );
  onButtonIn(byId("suggested"), addPerson);
}
