// What the checker found: marks in the caption's own words, and the reasons under it.

import { byId, element, onButtonIn, setItems, setText } from "./dom.js";
import { chosenDraft, factsOf, isContradicted, keepWords, standingOf } from "./photo.js";
import { changePhoto, openPhoto, story } from "./work.js";

const FIELDS = { caption: "claims", alt_text: "alt_claims" };

/** Where a claim's words now stand. They are searched for, as the text may have been typed in since the check. */
function placeOf(claim, text) {
  const words = claim.text
    .trim()
    .replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")
    .replace(/\s+/g, "\\s+");
  const whole = new RegExp(`(?<![\\p{L}\\p{N}])${words}(?![\\p{L}\\p{N}])`, "gu");
  const distance = (match) => Math.abs(match.index - claim.start);
  const [nearest] = words ? [...text.matchAll(whole)].sort((one, other) => distance(one) - distance(other)) : [];
  return nearest && { start: nearest.index, end: nearest.index + nearest[0].length };
}

/** The text in runs of one verdict. Where claims overlap, a contradiction shows. */
function marked(text, claims) {
  const verdicts = Array(text.length).fill("");
  for (const verdict of ["unverified", "supported", "contradicted"]) {
    const places = claims
      .filter((claim) => claim.verdict === verdict && claim.end > claim.start)
      .map((claim) => placeOf(claim, text));
    for (const { start, end } of places.filter(Boolean)) verdicts.fill(verdict, start, end);
  }
  const starts = [...verdicts.keys()].filter((at) => verdicts[at] !== verdicts[at - 1]);
  return starts.map((start, run) =>
    element(verdicts[start] ? "mark" : "span", text.slice(start, starts[run + 1]), { className: verdicts[start] }),
  );
}

function claimItem(claim, fix) {
  const words = claim.text && !claim.reason.startsWith(claim.text) && element("b", `${claim.text}:`);
  const quote = claim.evidence && !claim.reason.includes(claim.evidence) && element("q", claim.evidence);
  const button =
    fix && claim.suggestion && element("button", `Use “${claim.suggestion}”`, { value: JSON.stringify(fix) });
  return element("li", [element("p", [words, " ", claim.reason, quote]), button], { className: claim.verdict });
}

export function drawClaims(wording, check) {
  const contradicted = [];
  for (const [field, key] of Object.entries(FIELDS)) {
    const claims = check?.[key] ?? [];
    setItems(byId(`${field}-marks`), marked(wording[field], claims));
    const isSaidAbove = (claim) => claim.kind === "withheld" && check.leaks.length > 0;
    for (const [index, claim] of claims.entries()) {
      if (isContradicted(claim) && !isSaidAbove(claim)) contradicted.push(claimItem(claim, { field, index }));
    }
  }
  setItems(byId("contradictions"), contradicted);
  const [supported, unverified] = ["supported", "unverified"].map((verdict) =>
    (check?.claims ?? []).filter((claim) => claim.verdict === verdict),
  );
  byId("evidence").hidden = !supported.length && !unverified.length;
  const counts = [
    supported.length && `${supported.length} supported`,
    unverified.length && `${unverified.length} unverified`,
  ];
  setText(byId("evidence-summary"), counts.filter(Boolean).join(", "));
  setItems(
    byId("claims"),
    [...unverified, ...supported].map((claim) => claimItem(claim)),
  );
}

function corrected(text, claim) {
  const place = placeOf(claim, text);
  return place ? text.slice(0, place.start) + claim.suggestion + text.slice(place.end) : text;
}

/** A misspelt name often came from the facts, and would go into the file from there. It is corrected in both. */
function useSuggestion({ field, index }) {
  const claim = standingOf(openPhoto(), story()).check[FIELDS[field]][index];
  changePhoto(openPhoto().id, (photo) => {
    const facts = factsOf(photo, story());
    chosenDraft(photo)[field] = corrected(chosenDraft(photo)[field], claim);
    for (const name of claim.kind === "spelling" ? ["people", "place", "note"] : []) {
      if (corrected(facts[name], claim) === facts[name]) continue;
      photo.typed[name] = corrected(facts[name], claim);
      keepWords(photo, story());
    }
  });
  byId(field).focus();
}

export const listenToClaims = () => onButtonIn(byId("contradictions"), (value) => useSuggestion(JSON.parse(value)));
