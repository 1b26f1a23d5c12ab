// The panel for what is said once: the story, the facts of all photos, and the roster.

import { byId, count, setText, setValue } from "./dom.js";
import { SHARED_FACTS, factOf } from "./photo.js";
import { setup } from "./server.js";
import * as storage from "./storage.js";
import { announce, complain } from "./view.js";
import { changeStory, clear, photos, roster, setRoster, story } from "./work.js";

const fields = () => byId("assignment").querySelectorAll("[name]");

export function takeStory({ headline, body, date }, fileName) {
  const isOther = story().article.trim() && story().article !== body;
  if (isOther && !confirm(`Replace the story with ${fileName}?`)) return;
  storage.put("story file", { headline, published: date });
  changeStory({ headline, published: date, article: body });
}

/** A story that is typed or pasted over one from a file must not inherit that one's headline and date. */
function forgetStoryFile({ target }) {
  const selected = target.value.slice(target.selectionStart, target.selectionEnd);
  if (selected.trim() !== target.value.trim() || !storage.records.has("story file")) return;
  const inherited = Object.entries(storage.records.get("story file")).filter(
    ([name, value]) => story()[name] === value,
  );
  changeStory(Object.fromEntries(inherited.map(([name]) => [name, ""])));
  storage.remove("story file");
}

/** One photographer's credit must not replace another's unseen. */
function drawReplaced(name) {
  const isReplaced = (photo) =>
    factOf(photo, story(), name).source === "shared" && !["", story()[name].trim()].includes(photo.file.facts[name]);
  const number = photos().filter(isReplaced).length;
  setText(byId(`replaced-${name}`), number ? `· replaces that of ${count(number, "file")}` : "");
}

export function drawStory() {
  for (const field of fields()) setValue(field, story()[field.name]);
  SHARED_FACTS.forEach(drawReplaced);
  setText(byId("story-digest"), story().headline || story().article.slice(0, 80));
  setText(byId("roster-name"), roster() ? `${roster().name}, ${count(roster().entries.length, "name")}` : "No roster");
  byId("remove-roster").hidden = !storage.records.has("roster");
}

export function listenToStory() {
  for (const style of setup.styles)
    byId("style").add(new Option(style.includes("{") ? "the desk's template" : style, style));
  byId("article").addEventListener("beforeinput", forgetStoryFile);
  for (const field of fields()) {
    field.addEventListener("input", () => {
      changeStory({ [field.name]: field.value });
      announce("");
      complain("");
    });
  }
  byId("remove-roster").addEventListener("click", () => setRoster(undefined));
  byId("clear").addEventListener("click", () => {
    if (!confirm("Remove the story, its photos and their captions from this page?")) return;
    clear();
    announce("");
    complain("");
  });
}
