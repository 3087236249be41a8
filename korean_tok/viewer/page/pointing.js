// Pointing at a token with the mouse or the arrow keys, and choosing it.
import { openDetails } from "./details.js";
import { byId, html, svg } from "./dom.js";
import { explainTag } from "./tokens_and_tags.js";
import { words } from "./language.js";
import { state } from "./state.js";

const container = byId("rows"); // it has an <svg> for each line
let drawing = null;
let pointed = null; // {row, box}

function describeMorpheme(morpheme) {
  const parts = morpheme.parts.map((part) => `${part.form} (${explainTag(part.tag)})`).join(" + ");
  return morpheme.guessed ? `${parts}, ${words.guessed}` : parts;
}

function describePointed() {
  if (!drawing?.lines.length) return [words.nothingTyped];
  if (!pointed) return [container.matches(":focus-visible") ? words.keyboardHint : words.hint];
  const { row, box } = pointed;
  const facts = [box.id === undefined ? row.label : `${row.label}, id ${box.id}`];
  if (box.start === box.end) facts.push(words.addedToken);
  if (box.morphemes.length > 0) facts.push(box.morphemes.map(describeMorpheme).join(" + "));
  return [html("b", {}, box.token), ...facts.map((fact) => ` · ${fact}`)];
}

/** Return the band behind the pointed text, and an outline for each box that holds some of it. */
function drawHighlights(line) {
  const highlights = [];
  const band = pointed && drawing.locate(line, pointed.box.left, pointed.box.right);
  if (!band) return highlights;
  highlights.push(
    svg("rect", { ...band, class: "highlight band", y: 4, height: drawing.lineHeight - 8, rx: 6 }),
  );
  for (const row of drawing.rows) {
    for (const box of row.boxes) {
      const overlaps = box.left < pointed.box.right && box.right > pointed.box.left;
      const rectangle = overlaps && drawing.locateBox(line, row, box);
      const kind = box === pointed.box ? "pointed" : "lit";
      if (rectangle)
        highlights.push(svg("rect", { ...rectangle, class: `highlight outline ${kind}` }));
    }
  }
  return highlights;
}

function point(target) {
  pointed = target;
  byId("pointed").replaceChildren(html("span", {}, ...describePointed()));
  for (const old of container.querySelectorAll(".highlight")) old.remove();
  drawing?.lines.forEach((line, number) => {
    const [band, ...outlines] = drawHighlights(line);
    if (!band) return;
    container.children[number].prepend(band);
    container.children[number].append(...outlines);
  });
}

function findTarget(event) {
  const element = event.target.closest(".box");
  if (!element) return null;
  const row = drawing.rows[element.parentNode.dataset.row];
  return { row, box: row.boxes[element.dataset.index] };
}

function choose(target) {
  if (target?.box.id !== undefined) openDetails(target.row.label, target.box.id);
}

/** Return the box that a key moves to. Up and down stay with the same text. */
function findNeighbour(key) {
  const rows = drawing.rows.filter((row) => row.boxes.length > 0);
  if (!pointed) return { row: rows[0], box: rows[0].boxes[0] };
  const { row, box } = pointed;
  const index = row.boxes.indexOf(box);
  if (key === "ArrowLeft") return { row, box: row.boxes[index - 1] ?? box };
  if (key === "ArrowRight") return { row, box: row.boxes[index + 1] ?? box };
  if (key === "Home") return { row, box: row.boxes[0] };
  if (key === "End") return { row, box: row.boxes.at(-1) };
  const otherRow = rows[rows.indexOf(row) + (key === "ArrowUp" ? -1 : 1)] ?? row;
  const middle = (box.left + box.right) / 2;
  return {
    row: otherRow,
    box: otherRow.boxes.find((other) => other.right > middle) ?? otherRow.boxes.at(-1),
  };
}

function handleKey(event) {
  const hasBoxes = drawing?.rows.some((row) => row.boxes.length > 0);
  if (!hasBoxes || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "Enter" || event.key === " ") {
    choose(pointed);
  } else if (event.key.startsWith("Arrow") || event.key === "Home" || event.key === "End") {
    point(findNeighbour(event.key));
    container.querySelector(".pointed").scrollIntoView({ block: "nearest" });
  } else {
    return;
  }
  event.preventDefault();
}

/** Return the first box of the token whose details are open, if the text has that token. */
function findOpenToken() {
  const row = drawing.rows.findLast((row) => row.label === state.tokenSystem);
  const box = row?.boxes.find((box) => String(box.id) === state.tokenId);
  return box ? { row, box } : null;
}

/** Call this with each new drawing, once the container has an element for each of its lines. */
export function setDrawing(newDrawing) {
  drawing = newDrawing;
  point(findOpenToken());
}

export function startPointing() {
  container.addEventListener("pointermove", (event) => {
    const target = findTarget(event);
    if (target && target.box !== pointed?.box) point(target);
  });
  container.addEventListener("pointerleave", (event) => {
    // After a tap, or while its details are open, a token stays lit.
    if (event.pointerType === "mouse" && !state.tokenId) point(null);
  });
  container.addEventListener("click", (event) => {
    point(findTarget(event));
    choose(pointed);
  });
  container.addEventListener("focus", () => point(pointed));
  container.addEventListener("keydown", handleKey);
}
