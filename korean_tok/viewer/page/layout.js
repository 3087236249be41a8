// Lines the rows up, and breaks them into lines.
//
// The rows are laid out like a table that has a column for each byte of the text, in which a token
// is a cell that spans its bytes. So the same text is at the same place in every row. The table is
// first laid out as one long strip, which is then cut into lines as a musical score is.
import { measureRuns } from "./fonts.js";

const BOX_PADDING = { byte: 8, other: 14 };
const MIN_CHARACTER_PADDING = 1;

function measureBox(box) {
  const tagWidth = box.tag ? measureRuns([{ text: box.tag, type: "tag" }]) : 0;
  const padding = BOX_PADDING[box.kind] ?? BOX_PADDING.other;
  return Math.max(measureRuns(box.runs), tagWidth) + padding;
}

/** Widen the columns evenly until each cell, `{start, end, width}`, fits. Short cells go first. */
function fitColumns(cells, byteCount) {
  const widths = new Float64Array(byteCount);
  for (const cell of cells.toSorted((a, b) => a.end - a.start - (b.end - b.start))) {
    const columns = widths.subarray(cell.start, cell.end);
    const lacking = cell.width - columns.reduce((sum, width) => sum + width, 0);
    if (lacking > 0) columns.forEach((width, index) => (columns[index] = width + lacking / columns.length));
  }
  return widths;
}

/**
 * Place the boxes on one long strip. Return the rows with a `left` and a `right` on each box, and
 * `edges`, which has the place where each byte of the text starts.
 */
function layOutStrip(rows, characters, byteCount) {
  const cells = characters.map(({ text, start, end }) => {
    const type = text === "␣" ? "space" : "text";
    return { start, end, width: measureRuns([{ text, type }]) + MIN_CHARACTER_PADDING };
  });
  // A token may cover no text, as Llama's first ␣ does. It goes in a gap before the next byte.
  const gaps = new Float64Array(byteCount + 1);
  for (const row of rows) {
    const gapsOfRow = new Map();
    for (const box of row.boxes) {
      if (box.end > box.start) {
        cells.push({ start: box.start, end: box.end, width: measureBox(box) });
      } else {
        gapsOfRow.set(box.start, (gapsOfRow.get(box.start) ?? 0) + measureBox(box));
        gaps[box.start] = Math.max(gaps[box.start], gapsOfRow.get(box.start));
      }
    }
  }

  const widths = fitColumns(cells, byteCount);
  const edges = [0];
  for (let byte = 0; byte < byteCount; byte++) edges.push(edges[byte] + gaps[byte] + widths[byte]);

  for (const row of rows) {
    let previousRight = 0;
    for (const box of row.boxes) {
      if (box.end > box.start) {
        box.left = edges[box.start] + gaps[box.start];
        box.right = edges[box.end];
      } else {
        box.left = Math.max(edges[box.start], previousRight);
        box.right = box.left + measureBox(box);
      }
      previousRight = box.right;
    }
  }
  return { edges, length: edges[byteCount] + gaps[byteCount] };
}

/** Return the places where a line could start: before each character, and at the end. */
function listBreaks(rows, characters, strip) {
  const isInsideBox = new Uint8Array(strip.edges.length);
  for (const row of rows) {
    for (const box of row.boxes) isInsideBox.fill(1, box.start + 1, box.end);
  }

  // A token may hold a newline and what follows it. The line then ends after that token.
  let followsNewline = false;
  const breaks = characters.map((character) => {
    const isNewline = character.text === "\\n";
    const isClean = !isInsideBox[character.start];
    const isForced = followsNewline && isClean && !isNewline;
    followsNewline = isNewline || (followsNewline && !isForced);
    return { x: strip.edges[character.start], isClean, isForced, isBeforeWord: character.text === "␣" };
  });
  return [...breaks, { x: strip.length, isForced: true }];
}

/** Return the index of the break that ends the line which starts at `first`. */
function findLineEnd(breaks, first, width) {
  const fitting = [];
  for (let index = first + 1; breaks[index].x - breaks[first].x <= width; index++) {
    if (breaks[index].isForced) return index;
    fitting.push(index);
  }
  // Best is a break before a word, then any that splits no box, and then any at all.
  const clean = fitting.filter((index) => breaks[index].isClean);
  return clean.findLast((index) => breaks[index].isBeforeWord) ?? clean.at(-1) ?? fitting.at(-1) ?? first + 1;
}

/**
 * Lay the rows out in lines of at most `width` pixels.
 *
 * This sets each box's `left` and `right` on the strip. It returns the `lines`, each with the `left`
 * and `right` of its part of the strip, and `edges`, the place on the strip where each byte starts.
 */
export function layOut(rows, characters, width) {
  const strip = layOutStrip(rows, characters, characters.at(-1)?.end ?? 0);
  const breaks = listBreaks(rows, characters, strip);
  const lines = [];
  for (let first = 0; first < breaks.length - 1; ) {
    const end = findLineEnd(breaks, first, width);
    lines.push({ left: breaks[first].x, right: breaks[end].x });
    first = end;
  }
  return { lines, edges: strip.edges };
}
