// The work is kept in the browser's own database, so that a reload or a restarted server loses nothing.

let database;

function finished(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** Everything that was stored, by its key. */
export async function loadAll() {
  const opening = indexedDB.open("newscap", 1); // the number is the version of what is stored
  opening.onupgradeneeded = () => opening.result.createObjectStore("work");
  database = await finished(opening);
  const store = database.transaction("work").objectStore("work");
  const [keys, values] = await Promise.all([finished(store.getAllKeys()), finished(store.getAll())]);
  return new Map(keys.map((key, index) => [key, values[index]]));
}

async function change(action) {
  const transaction = database.transaction("work", "readwrite");
  action(transaction.objectStore("work"));
  transaction.commit();
  await new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
}

export const put = (key, value) => change((store) => store.put(value, key));
export const remove = (key) => change((store) => store.delete(key));
export const clear = () => change((store) => store.clear());
