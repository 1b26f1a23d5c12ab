// Starts the page. Each part listens for what the editor does, changes the stored work, and is then drawn from it.

import { listenForActions } from "./actions.js";
import { checkSoon } from "./checking.js";
import { listenToClaims } from "./claims.js";
import { byId, setLines } from "./dom.js";
import { drawDownloads, listenForDownloads } from "./downloading.js";
import { drawEditor } from "./editor.js";
import { listenToFacts } from "./facts.js";
import { listenForFiles, readOlderPhotos } from "./intake.js";
import { drawList, listenToList, shownPhotos } from "./list.js";
import { drawSelection, listenToSelection } from "./selection.js";
import { setup } from "./server.js";
import * as storage from "./storage.js";
import { drawStory, listenToStory } from "./story.js";
import { complain, onRedraw, redraw } from "./view.js";
import { story } from "./work.js";
import { drawProgress, listenForWriting } from "./writing.js";

await storage.load().catch(() => complain("This browser cannot keep the work, so do not reload."));

listenToStory();
listenForFiles();
listenToList();
listenToSelection(shownPhotos);
listenToFacts();
listenToClaims();
listenForActions();
listenForWriting();
listenForDownloads();
byId("dismiss").addEventListener("click", () => complain(""));

setLines(byId("model-warnings"), setup.warnings);
byId("story").open = !story().article || matchMedia("(min-width: 701px)").matches; // a phone opens on the photos
document.querySelector("main").hidden = byId("controls").hidden = false;

[drawStory, drawList, () => drawSelection(shownPhotos()), drawEditor, drawProgress, drawDownloads, checkSoon].forEach(
  onRedraw,
);
redraw();
readOlderPhotos();
