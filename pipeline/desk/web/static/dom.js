// Small helpers for drawing. Text is only ever set as text, and never as HTML.

export const byId = (id) => document.getElementById(id);
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

export function element(tag, children, properties = {}) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...[children].flat().filter(Boolean));
  return made;
}

// These three leave what is unchanged alone. Otherwise the caret would jump, and a screen reader would repeat itself.
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

export function setValue(field, value) {
  if (field.value !== value) field.value = value;
}

export function setItems(list, items) {
  if (list.innerHTML !== items.map((item) => item.outerHTML).join("")) list.replaceChildren(...items);
}

export const setLines = (list, lines) =>
  setItems(
    list,
    [...new Set(lines)].map((line) => element("li", line)),
  );

/** For buttons that are drawn again and again: one listener on their list gets the `value` of the one pressed. */
export function onButtonIn(list, action) {
  list.addEventListener("click", ({ target }) => target.closest("button") && action(target.closest("button").value));
}

/** The first few of many names. */
export function listed(names, most = 5) {
  return names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
}
