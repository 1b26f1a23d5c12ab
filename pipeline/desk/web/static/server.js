// Asking the server. Every failure becomes an Error whose message is a sentence for the editor.

export const setup = await (await fetch("page/setup")).json(); // what this server offers

export function sentence(text) {
  const opening = /^\S*[._]\S/.test(text) ? text[0] : text[0].toUpperCase(); // a file's name keeps its case
  return opening + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");
}

/** A field whose value is a list is sent once for each item, and one that is undefined is not sent. */
export async function post(path, fields, signal) {
  const body = new FormData();
  for (const [name, values] of Object.entries(fields)) {
    for (const value of [values ?? []].flat()) body.append(name, value);
  }
  let response;
  try {
    response = await fetch(`page/${path}`, { method: "POST", body, signal });
  } catch {
    throw new Error("newscap does not answer. Start it again; your work stays on this page.");
  }
  if (!response.ok) {
    const answer = await response.json().catch(() => ({ error: "newscap failed, and its window says why" }));
    throw Object.assign(new Error(sentence(answer.error)), { stopsBatch: response.status === 502 });
  }
  return response;
}

export const ask = async (path, fields, signal) => (await post(path, fields, signal)).json();
