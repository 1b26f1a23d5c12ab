// What an editor can do with one photo.

import { FACTS, basisOf, chosenDraft, isEdited, isSame, stateOf, wordingOf } from "./photo.js";
import { ask } from "./server.js";
import { drawCard } from "./view.js";

const PAUSE_BEFORE_CHECK = 500; // milliseconds without a keystroke

async function copyPlainText(field) {
  if (navigator.clipboard) return navigator.clipboard.writeText(field.value.trim());
  field.select(); // a browser has no clipboard object for a server on another machine
  if (!document.execCommand("copy")) throw new Error("Press Ctrl+C to copy the selected text.");
}

export class Card {
  #problem = "";
  #isWriting = false;
  #checkTimer;

  /** `desk` has the `story`, the server's `setup`, and the ways to save, remove and announce. */
  constructor(photo, file, desk) {
    Object.assign(this, { photo, file, desk });
    this.element = document.querySelector("#card").content.firstElementChild.cloneNode(true);
    this.element.ariaLabel = this.#find("h3").textContent = photo.name;
    Object.assign(this.#find("img"), { src: file.preview, alt: `Preview of ${photo.name}` });
    this.#find(".facts").open = !matchMedia("(max-width: 640px)").matches;
    this.#listen();
  }

  get state() {
    return this.#isWriting ? "writing" : stateOf(this.photo, this.desk.story);
  }

  /** Whether a caption can be written without losing any of the editor's words. */
  get wantsCaption() {
    return ["none", "empty"].includes(this.state) || (this.state === "stale" && !this.#hasEdits());
  }

  draw() {
    drawCard(this.element, this.photo, { state: this.state, problem: this.#problem, setup: this.desk.setup });
    if (this.state === "unchecked" && !this.#problem && !this.#checkTimer) {
      this.#checkTimer = setTimeout(() => this.#check(), PAUSE_BEFORE_CHECK);
    }
  }

  showCaption() {
    const { top, bottom } = this.#find("[name=caption]").getBoundingClientRect();
    const isInSight = top > 0 && bottom < document.querySelector("footer").getBoundingClientRect().top;
    if (!isInSight) this.element.scrollIntoView();
  }

  /** Asks each model in turn. The earlier drafts stay until one of them has answered. */
  async write() {
    const basis = basisOf(this.photo, this.desk.story);
    const drafts = {};
    const problems = [];
    this.#isWriting = true;
    this.#changed();
    for (const model of this.desk.setup.models) {
      try {
        const answer = await ask("caption", { photo: this.file.content, ...basis, model });
        const wording = { caption: answer.caption, alt_text: answer.alt_text ?? "" };
        drafts[model] = { ...answer, ...wording, basis, written: wording, checked: wording };
      } catch (error) {
        problems.push(error.message);
      }
    }
    const [first] = Object.keys(drafts);
    if (first) Object.assign(this.photo, { drafts, chosen: drafts[this.photo.chosen] ? this.photo.chosen : first });
    this.#isWriting = false;
    this.#changed([...new Set(problems)].join("\n"));
  }

  #find(selector) {
    return this.element.querySelector(selector);
  }

  #hasEdits() {
    return Object.values(this.photo.drafts).some(isEdited);
  }

  #changed(problem = "") {
    this.#problem = problem;
    this.desk.save(this);
  }

  /** An answer counts only for the words and the basis that were sent. */
  async #check() {
    const draft = chosenDraft(this.photo);
    const [wording, basis] = [wordingOf(draft), draft.basis];
    let problem = "";
    try {
      const model = this.desk.setup.models.includes(this.photo.chosen) ? this.photo.chosen : "";
      const evidence = this.state === "unchecked" && (await ask("check", { ...wording, ...basis, model }));
      if (evidence && draft.basis === basis && isSame(wording, wordingOf(draft))) {
        Object.assign(draft, evidence, { checked: wording });
      }
    } catch (error) {
      problem = error.message;
    }
    this.#checkTimer = undefined;
    this.#changed(problem);
  }

  #edit(name, value) {
    if (FACTS.includes(name)) this.photo.facts[name] = value;
    else chosenDraft(this.photo)[name] = value;
    this.desk.announce("");
    clearTimeout(this.#checkTimer);
    this.#checkTimer = undefined;
    this.#changed();
  }

  #keep() {
    Object.assign(chosenDraft(this.photo), { basis: basisOf(this.photo, this.desk.story), checked: undefined });
  }

  async #approve() {
    const draft = chosenDraft(this.photo);
    const approved = { ...draft.basis, ...wordingOf(draft) };
    await ask("approve", { photo: this.file.content, ...approved });
    draft.approved = approved;
  }

  async #copy(name, what) {
    await copyPlainText(this.#find(`[name=${name}]`));
    this.desk.announce(`Copied the ${what} of ${this.photo.name}.`);
  }

  #onClick(selector, action) {
    this.#find(selector).addEventListener("click", async (event) => {
      try {
        await action(event);
        this.#changed();
      } catch (error) {
        this.#changed(error.message);
      }
    });
  }

  #listen() {
    this.element.addEventListener("input", ({ target }) => this.#edit(target.name, target.value));
    this.#onClick(".copy", () => this.#copy("caption", "caption"));
    this.#onClick(".copy-alt", () => this.#copy("alt_text", "alt text"));
    this.#onClick(".approve", () => this.#approve());
    this.#onClick(".keep", () => this.#keep());
    this.#onClick(".confirm-order", () => (this.photo.isOrderConfirmed = true));
    this.#onClick(".others", ({ target }) => (this.photo.chosen = target.dataset.model ?? this.photo.chosen));
    this.#find(".write").addEventListener("click", () => {
      if (!this.#hasEdits() || confirm("Replace the caption that you edited?")) this.desk.write([this]);
    });
    this.#find(".remove").addEventListener("click", () => {
      if (!this.#hasEdits() || confirm("Remove the photo, with the caption that you edited?")) this.desk.remove(this);
    });
  }
}
