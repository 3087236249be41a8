// The panel that looks inside one token: its id, its bytes, its spelling and its merges.
import { byId, html, showNotice } from "./dom.js";
import { drawToken } from "./tokens_and_tags.js";
import { words } from "./language.js";
import { requireVocabulary, LatestAnswer } from "./requests.js";
import { state, updateState } from "./state.js";

const panel = byId("details");
const answers = new LatestAnswer(showAnswer);
let opener = null; // what had the focus before the panel took it

function drawByteTable(characters) {
  const makeRow = (attributes, heading, cells) =>
    html("tr", attributes, html("th", { scope: "row" }, heading), ...cells);
  const makeCells = (texts) => texts.map((text) => html("td", {}, text));
  const characterCells = characters.map(({ text, bytes }) =>
    html("td", { colspan: bytes.length }, text ?? ""),
  );
  const table = html(
    "table",
    { class: "bytes" },
    makeRow({ class: "characters" }, words.textRow, characterCells),
    makeRow({}, words.bytesRow, makeCells(characters.flatMap((character) => character.bytes))),
  );
  const spelling = characters.flatMap((character) => [...(character.spelling ?? "")]);
  if (spelling.length > 0) table.append(makeRow({}, words.spellingRow, makeCells(spelling)));
  return html("div", { class: "scroll" }, table);
}

function drawSpelling(token) {
  const isSpeltByByte = token.characters.some((character) => character.spelling);
  const section = html(
    "section",
    {},
    html("h3", {}, isSpeltByByte ? words.spellingInJson : words.spelling),
    html("p", { class: "spelling" }, token.spelling),
    drawByteTable(token.characters),
  );
  if (isSpeltByByte) section.append(html("p", { class: "note" }, words.whyGarbled));
  return section;
}

function drawNode(node) {
  const button = drawToken(node, () => openDetails(state.tokenSystem, node.id));
  button.title = `id ${node.id}`;
  const item = html("li", {}, button);
  if (node.parts.length > 0) {
    item.append(html("span", { class: "rank" }, node.rank + 1));
    item.append(html("ul", {}, ...node.parts.map(drawNode)));
  }
  return item;
}

function drawMerges({ trees, kind, has_merges }) {
  const section = html("section", {}, html("h3", {}, words.mergeTree));
  if (kind === "text" && !has_merges) {
    section.append(html("p", { class: "note" }, words.noMerges));
  } else if (trees.length === 1 && trees[0].parts.length === 0) {
    section.append(html("p", { class: "note" }, words.notMerged[kind]));
  } else {
    section.append(
      html("div", { class: "scroll" }, html("ul", { class: "tree" }, ...trees.map(drawNode))),
      html("p", { class: "note" }, trees.length === 1 ? words.mergeOrder : words.mergesStopShort),
    );
  }
  return section;
}

/** Scroll the page if the panel has come up over the token that was chosen. */
function uncoverChosenToken() {
  const chosen = opener?.querySelector(".pointed") ?? opener?.closest(".token");
  if (!chosen) return;
  const covered = chosen.getBoundingClientRect().bottom + 16 - panel.getBoundingClientRect().top;
  if (covered > 0) scrollBy(0, covered);
}

function showAnswer(token, isNewest) {
  if (!isNewest) return;
  if (token.error) showNotice(token.error);
  if ("error" in token) return;
  byId("details-title").replaceChildren(
    drawToken(token),
    `id ${token.id}`,
    html("small", {}, state.tokenSystem),
  );
  byId("details-body").replaceChildren(drawSpelling(token), drawMerges(token));
  panel.hidden = false;
  uncoverChosenToken();
  // The panel takes the focus from what opened it, but never from a box that is being typed in.
  if (!document.activeElement.matches("textarea, input")) panel.focus({ preventScroll: true });
}

/** Show the token that the state names, or no panel if it names none. */
export function showDetails() {
  const number = state.tokenId ? requireVocabulary(state.tokenSystem) : -1;
  if (number < 0) {
    answers.cancel();
    panel.hidden = true;
  } else {
    answers.ask(`systems/${number}/tokens/${Number(state.tokenId)}`);
  }
}

export function openDetails(label, tokenId) {
  if (!panel.contains(document.activeElement)) opener = document.activeElement;
  updateState({ tokenSystem: label, tokenId: String(tokenId) });
  showDetails();
}

function closeDetails() {
  const hadFocus = panel.contains(document.activeElement);
  updateState({ tokenSystem: "", tokenId: "" });
  showDetails();
  if (hadFocus) opener?.focus({ preventScroll: true });
}

export function startDetails() {
  byId("close-details").addEventListener("click", closeDetails);
  addEventListener("keydown", (event) => {
    // While a syllable is being composed, Escape belongs to the input method.
    if (event.key === "Escape" && !event.isComposing) closeDetails();
  });
}
