// Names complete as they are typed: from the roster, by name or code, from the other photos and from the story.

import { element } from "./dom.js";
import { chosenDraft, namesIn, peopleOf } from "./photo.js";
import { openPhoto, photos, roster } from "./work.js";

const MOST_OFFERED = 8;

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const wordsOf = (text) =>
  plain(text)
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean);

function knownPeople(field) {
  const entries = roster()?.entries ?? [];
  const others = photos().filter((photo) => field.name !== "people" || photo !== openPhoto());
  const listed = new Set(entries.flatMap((entry) => [entry.name, entry.code]));
  const inStory = photos().flatMap((photo) => chosenDraft(photo)?.check?.suggested_people ?? []);
  const names = [...new Set([...others.flatMap(peopleOf), ...inStory])].filter((name) => !listed.has(name));
  return [...entries, ...names.map((name) => ({ name, code: "", role: "" }))];
}

/** Each typed word must begin a word of the name, the code or the role. The exact code comes first. */
function matches(typed, field) {
  const isCode = (person) => plain(person.code) === plain(typed);
  const fits = (person) => {
    const words = wordsOf(`${person.name} ${person.code} ${person.role}`);
    return wordsOf(typed).every((start) => words.some((word) => word.startsWith(start)));
  };
  const found = wordsOf(typed).length ? knownPeople(field).filter((person) => isCode(person) || fits(person)) : [];
  if (found.length === 1 && found[0].name === typed) return [];
  return found.sort((one, other) => isCode(other) - isCode(one)).slice(0, MOST_OFFERED);
}

/** Two people of one name are told apart only by their codes, so the code is what is put in. */
function entryFor(person) {
  const isNamesake = (other) => other.name === person.name && other.role !== person.role;
  return person.code && roster().entries.some(isNamesake) ? person.code : person.name;
}

export function complete(field) {
  const list = element("ul", [], {
    id: `${field.id}-offers`,
    className: "offers",
    role: "listbox",
    ariaLabel: "Names",
  });
  let [offers, active] = [[], 0];
  field.closest("label").after(list);
  Object.assign(field, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: false });
  field.setAttribute("aria-controls", list.id);

  /** The text before the name that the caret is in, that name, and the text after it. */
  function parts() {
    const start = field.value.slice(0, field.selectionStart).lastIndexOf(";") + 1;
    const end = `${field.value};`.indexOf(";", start);
    return [field.value.slice(0, start), field.value.slice(start, end).trim(), field.value.slice(end)];
  }

  function show(found, index = 0) {
    [offers, active] = [found, index];
    const option = (person, at) =>
      element("li", [person.name, element("small", [person.code, person.role].filter(Boolean).join(" · "))], {
        id: `${list.id}-${at}`,
        role: "option",
        ariaSelected: at === active,
        onclick: () => take(person),
      });
    list.replaceChildren(...offers.map(option));
    field.ariaExpanded = offers.length > 0;
    field.setAttribute("aria-activedescendant", offers.length ? `${list.id}-${active}` : "");
  }

  function take(person) {
    const [before, , after] = parts();
    field.value = [...namesIn(before), entryFor(person), ...namesIn(after)].join("; ");
    field.dispatchEvent(new Event("input", { bubbles: true }));
    show([]);
  }

  field.addEventListener("input", () => show(matches(parts()[1], field)));
  field.addEventListener("blur", () => show([]));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // the field keeps the focus
  field.addEventListener("keydown", (event) => {
    const move = (by) => show(offers, (active + by + offers.length) % offers.length);
    const actions = {
      ArrowDown: () => move(1),
      ArrowUp: () => move(-1),
      Enter: () => take(offers[active]),
      Escape: () => show([]),
    };
    if (!offers.length || !(event.key in actions) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[event.key]();
  });
}
