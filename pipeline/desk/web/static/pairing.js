// Which files belong together, by their names: a RAW and its JPEG, and a photo and its sidecar.

import { setup } from "./server.js";

const lower = (name) => name.toLowerCase();
const stem = (name) => lower(name).replace(/\.[^.]*$/, "");
const endsIn = (name, endings) => endings.some((ending) => lower(name).endsWith(ending));

export const isRaw = (name) => endsIn(name, setup.raw_endings);
export const isSidecar = (name) => endsIn(name, [".xmp"]);
export const arePair = (raw, jpeg) => isRaw(raw) && endsIn(jpeg, [".jpg", ".jpeg"]) && stem(raw) === stem(jpeg);

/** The photos that a sidecar could be about: `a.jpg.xmp` names one, and `a.xmp` fits any `a`. */
export function candidatesFor(sidecar, photos) {
  const named = photos.filter((photo) => [photo.name, photo.rawName ?? ""].map(lower).includes(stem(sidecar)));
  return named.length ? named : photos.filter((photo) => stem(photo.name) === stem(sidecar));
}

/** The one photo whose sidecar it is, and whether it goes with that photo's `content` or with the RAW beside it. */
export function ownerOf(sidecar, photos) {
  const candidates = candidatesFor(sidecar, photos);
  const withRaw = candidates.filter((photo) => photo.rawName || isRaw(photo.name));
  const [photo, rival] = withRaw.length ? withRaw : candidates;
  if (!photo || rival) return undefined;
  return { photo, slot: photo.rawName && lower(photo.name) !== stem(sidecar) ? "rawSidecar" : "sidecar" };
}
