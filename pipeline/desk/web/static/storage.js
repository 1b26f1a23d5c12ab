// The work is kept in the browser's own database, so that a reload or a restarted server loses nothing.
// Every tab has a copy in `records`, and hears of the others' changes. A record is replaced, and never changed in place.

import { merged } from "./merge.js";
import { fromVersion1 } from "./migration.js";
import { complain, redraw } from "./view.js";

const VERSION = 2; // of what is stored
const otherTabs = new BroadcastChannel("newscap");

export const records = new Map();
let database;
let unfinishedWrites = 0;

function finished(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

function upgrade({ target, oldVersion }) {
  if (oldVersion === 0) return target.result.createObjectStore("work");
  const photos = target.transaction.objectStore("work").openCursor(IDBKeyRange.bound("photo ", "photo!"));
  photos.onsuccess = () => {
    photos.result?.update(fromVersion1(photos.result.value));
    photos.result?.continue();
  };
}

function remember(key, value) {
  if (value === undefined) records.delete(key);
  else records.set(key, value);
  redraw();
}

/** What was typed in this tab while the record was being read is kept. */
async function readAgain(key) {
  const before = records.get(key);
  const stored = await finished(database.transaction("work").objectStore("work").get(key));
  remember(key, before === records.get(key) ? stored : merged(stored, before, records.get(key)));
}

export async function load() {
  const opening = indexedDB.open("newscap", VERSION);
  opening.onupgradeneeded = upgrade;
  opening.onblocked = () => complain("Close the tab that has the earlier newscap open, and your work will open here.");
  database = await finished(opening);
  complain("");
  addEventListener("beforeunload", (event) => unfinishedWrites && event.preventDefault());
  otherTabs.onmessage = ({ data }) => readAgain(data);
  const store = database.transaction("work").objectStore("work");
  const [keys, values] = await Promise.all([finished(store.getAllKeys()), finished(store.getAll())]);
  keys.forEach((key, index) => records.set(key, values[index]));
}

function write(key, action) {
  const fail = () => complain("This browser cannot keep the work, so do not reload.");
  if (!database) return fail();
  const transaction = database.transaction("work", "readwrite");
  unfinishedWrites += 1;
  transaction.oncomplete = () => otherTabs.postMessage(key);
  transaction.onabort = fail;
  for (const end of ["complete", "abort"]) transaction.addEventListener(end, () => (unfinishedWrites -= 1));
  action(transaction.objectStore("work"));
}

export function put(key, value) {
  remember(key, value);
  write(key, (store) => store.put(value, key));
}

export function remove(key) {
  remember(key, undefined);
  write(key, (store) => store.delete(key));
}

/** `edit` changes a copy of the record. One that has been removed, here or in another tab, stays so. */
export function change(key, edit) {
  const before = records.get(key);
  if (!before) return;
  const after = structuredClone(before);
  edit(after);
  remember(key, after);
  write(key, (store) => {
    store.get(key).onsuccess = ({ target }) => {
      const result = target.result && merged(target.result, before, after);
      if (result) store.put(result, key);
      store.transaction.commit();
      if (JSON.stringify(result) !== JSON.stringify(after)) readAgain(key); // another tab had changed it too
    };
  });
}
