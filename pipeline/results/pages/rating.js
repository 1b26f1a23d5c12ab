// The rating page: one photo at a time, with the answers kept in the browser until they are saved as a sheet.
"use strict";

const byId = (id) => document.getElementById(id);
const { kit, criteria, photos } = JSON.parse(byId("content").textContent);
const captions = photos.flatMap((photo) => photo.captions);
const storageKey = `newscap ratings ${kit}`;

// `sheets` has, for each rater's name, the photo that is open and the ratings by "ITEM CRITERION".
let state = { rater: "", sheets: [] };
const sheet = () => state.sheets.find((each) => each.rater === state.rater);
const rating = (caption, criterion) => sheet()?.ratings[`${caption.item} ${criterion}`];
const isRated = (caption) => criteria.every((criterion) => rating(caption, criterion));

function load() {
  try {
    state = JSON.parse(localStorage.getItem(storageKey)) ?? state;
  } catch {
    byId("unkept").hidden = false;
  }
}

function keep() {
  try {
    localStorage.setItem(storageKey, JSON.stringify(state));
  } catch {
    byId("unkept").hidden = false;
  }
  showProgress();
}

function showProgress() {
  const rated = captions.filter(isRated).length;
  byId("progress").textContent = `${state.rater ? `${state.rater}: ` : ""}${rated} of ${captions.length} captions fully rated`;
  byId("save").disabled = !sheet();
  byId("unrated").disabled = !sheet() || rated === captions.length;
}

function captionCard(caption) {
  const card = byId("caption").content.cloneNode(true);
  card.querySelector("h3 span").textContent = caption.text || "(no caption)";
  card.querySelector("h3 small").textContent = caption.item;
  for (const input of card.querySelectorAll("input")) {
    input.name = `${caption.item} ${input.dataset.criterion}`;
    input.checked = rating(caption, input.dataset.criterion) === input.value;
  }
  return card;
}

function showTask() {
  const index = sheet().photo;
  const photo = photos[index];
  byId("intro").hidden = true;
  byId("task").hidden = false;
  byId("number").textContent = `Photo ${index + 1} of ${photos.length}`;
  byId("photo").src = photo.image;
  byId("reference").textContent = photo.reference;
  byId("headline").textContent = photo.headline;
  const paragraphs = photo.paragraphs.map((text) => Object.assign(document.createElement("p"), { textContent: text }));
  byId("article").replaceChildren(...paragraphs);
  byId("captions").replaceChildren(...photo.captions.map(captionCard));
  byId("previous").disabled = index === 0;
  byId("next").hidden = index === photos.length - 1;
  byId("last").hidden = index < photos.length - 1;
}

function goTo(index) {
  sheet().photo = index;
  keep();
  showTask();
  byId("number").focus();
  for (const scrolled of [byId("story"), byId("article"), window]) scrolled.scrollTo(0, 0);
}

// A spreadsheet would take text that starts so for a formula.
const asCell = (text) => `"${String(text).replace(/^\s*[=+\-@＝＋－＠]/, "'$&").replaceAll('"', '""')}"`;

function save() {
  const rows = captions.map((caption) => [
    caption.item,
    caption.text,
    ...criteria.map((criterion) => rating(caption, criterion) ?? ""),
    state.rater,
  ]);
  const lines = [["item", "caption", ...criteria, "rater"], ...rows].map((row) => `${row.map(asCell).join(",")}\n`);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  link.download = `ratings-${state.rater.replace(/[^\p{L}\p{N}]+/gu, "-")}.csv`;
  link.click();
}

function showAll() {
  load();
  byId("rater").value = state.rater;
  showProgress();
  if (sheet()) showTask();
}

byId("start").addEventListener("submit", (event) => {
  event.preventDefault();
  state.rater = byId("rater").value.trim();
  if (!sheet()) state.sheets.push({ rater: state.rater, photo: 0, ratings: {} });
  goTo(sheet().photo);
});
byId("captions").addEventListener("change", ({ target }) => {
  sheet().ratings[target.name] = target.value;
  keep();
});
byId("help").addEventListener("click", () => {
  byId("intro").hidden = false;
  byId("task").hidden = true;
});
byId("previous").addEventListener("click", () => goTo(sheet().photo - 1));
byId("next").addEventListener("click", () => goTo(sheet().photo + 1));
byId("unrated").addEventListener("click", () => goTo(photos.findIndex((photo) => !photo.captions.every(isRated))));
byId("save").addEventListener("click", save);
byId("finish").addEventListener("click", save);
// A second tab of this page would otherwise write its older answers over the newer ones.
window.addEventListener("storage", showAll);
showAll();
