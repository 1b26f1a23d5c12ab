// Two tabs may change one record at once. Each stores only what it changed, so neither undoes the other.

const DEPTH = 3; // a photo, its drafts, one draft. What lies deeper, such as a check's result, changes as a whole

const isRecord = (value) => value?.constructor === Object;

/** `theirs`, with the changes that lead from `before` to `after`. */
export function merged(theirs, before, after, depth = DEPTH) {
  if (depth === 0 || ![theirs, before ?? {}, after].every(isRecord)) {
    if (before === undefined && after === "") return theirs ?? after; // both began a caption, and only one typed here
    return JSON.stringify(before) === JSON.stringify(after) ? theirs : after;
  }
  const keys = Object.keys({ ...theirs, ...after });
  const entries = keys.map((key) => [key, merged(theirs[key], before?.[key], after[key], depth - 1)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
