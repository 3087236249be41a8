// Lines the rows up, and breaks them into lines.
//
// The rows are laid out like a table that has a column for each byte of the text, in which a token
// is a cell that spans its bytes. So the same text is at the same place in every row. The table is
// first laid out as one long strip, which is then cut into lines as a musical score is.
import { measureRuns } from "./text_runs.js";
import { splitToken } from "./tokens_and_tags.js";

// In pixels.
const BOX_PADDING = 14;
const BYTE_PADDING = 9;
const CHARACTER_PADDING = 1;
// A line ends before a word, if that leaves it at least so full.
const MIN_LINE_SHARE = 0.6;

function measureBox(box) {
  const tagWidth = box.tag ? measureRuns([{ text: box.tag, type: "tag" }]) : 0;
  return (
    Math.max(measureRuns(box.runs), tagWidth) + (box.kind === "byte" ? BYTE_PADDING : BOX_PADDING)
  );
}

/** Return the width of each byte's column, so that every box and every character fits. */
function measureColumns(rows, characters, byteCount) {
  const cells = characters.map(({ text, start, end }) => {
    return { start, end, width: measureRuns(splitToken(text)) + CHARACTER_PADDING };
  });
  for (const box of rows.flatMap((row) => row.boxes)) {
    if (box.end > box.start) cells.push({ start: box.start, end: box.end, width: measureBox(box) });
  }

  // A cell that does not fit widens its columns evenly. Short cells go first, since what they add
  // is often enough for the long ones.
  const countBytes = (cell) => cell.end - cell.start;
  cells.sort((a, b) => countBytes(a) - countBytes(b));
  const widths = new Array(byteCount).fill(0);
  for (const cell of cells) {
    const lacking =
      cell.width - widths.slice(cell.start, cell.end).reduce((sum, width) => sum + width);
    if (lacking <= 0) continue;
    for (let byte = cell.start; byte < cell.end; byte++) widths[byte] += lacking / countBytes(cell);
  }
  return widths;
}

/** Return the room needed before each byte for tokens that cover no text, as Llama's first ␣. */
function measureGaps(rows, byteCount) {
  const gaps = new Array(byteCount + 1).fill(0);
  for (const row of rows) {
    const gapsOfRow = {};
    for (const box of row.boxes.filter((box) => box.end === box.start)) {
      gapsOfRow[box.start] = (gapsOfRow[box.start] ?? 0) + measureBox(box);
      gaps[box.start] = Math.max(gaps[box.start], gapsOfRow[box.start]);
    }
  }
  return gaps;
}

/**
 * Return where on the strip each position in the text's bytes lies. A position may have a gap, so
 * text that ends there ends at `beforeGap`, and text that starts there starts at `afterGap`.
 */
function layOutStrip(rows, characters) {
  const byteCount = characters.at(-1)?.end ?? 0;
  const widths = measureColumns(rows, characters, byteCount);
  const gaps = measureGaps(rows, byteCount);
  const beforeGap = [0];
  const afterGap = [gaps[0]];
  for (let byte = 0; byte < byteCount; byte++) {
    beforeGap.push(afterGap[byte] + widths[byte]);
    afterGap.push(beforeGap[byte + 1] + gaps[byte + 1]);
  }
  return { afterGap, beforeGap };
}

function placeBoxes(row, strip) {
  let previousRight = 0;
  for (const box of row.boxes) {
    if (box.end > box.start) {
      box.left = strip.afterGap[box.start];
      box.right = strip.beforeGap[box.end];
    } else {
      box.left = Math.max(strip.beforeGap[box.start], previousRight);
      box.right = box.left + measureBox(box);
    }
    previousRight = box.right;
  }
}

/** Return the places where a line could start or end: before each character, and after the last. */
function listBreaks(rows, characters, strip) {
  const boxesSplit = new Array(strip.beforeGap.length).fill(0); // by a break before each byte
  for (const box of rows.flatMap((row) => row.boxes)) {
    for (let byte = box.start + 1; byte < box.end; byte++) boxesSplit[byte] += 1;
  }

  const breaks = [];
  // After a newline, the line ends at the first place that splits no box.
  let isNewlinePending = false;
  for (const character of characters) {
    const isNewline = character.text === "\\n"; // the server has escaped it
    const splits = boxesSplit[character.start];
    const isForced = isNewlinePending && splits === 0 && !isNewline;
    breaks.push({
      x: strip.beforeGap[character.start],
      splits,
      isForced,
      isBeforeWord: character.text === "␣",
    });
    if (isForced) isNewlinePending = false;
    if (isNewline) isNewlinePending = true;
  }
  breaks.push({ x: strip.afterGap.at(-1), isForced: true });
  return breaks;
}

/**
 * Return the index of the break that ends the line which starts at the break `first`. That is the
 * last of the breaks that split the fewest boxes, or a slightly earlier one that is before a word.
 */
function findLineEnd(breaks, first, width) {
  const measureLine = (index) => breaks[index].x - breaks[first].x;
  const fitting = [];
  for (let index = first + 1; measureLine(index) <= width; index++) {
    if (breaks[index].isForced) return index;
    fitting.push(index);
  }
  if (fitting.length === 0) return first + 1;

  const fewestSplits = Math.min(...fitting.map((index) => breaks[index].splits));
  const best = fitting.filter((index) => breaks[index].splits === fewestSplits);
  const fullEnough = best.filter((index) => measureLine(index) >= MIN_LINE_SHARE * width);
  const beforeWord = fullEnough.findLast((index) => breaks[index].isBeforeWord);
  return beforeWord ?? best.at(-1);
}

/**
 * Lay the rows out in lines of at most `width` pixels.
 *
 * This sets each box's `left` and `right` on the strip. It returns the `strip`, and the `lines`,
 * each with the `left` and `right` of its part of the strip.
 */
export function layOut(rows, characters, width) {
  const strip = layOutStrip(rows, characters);
  for (const row of rows) placeBoxes(row, strip);

  const breaks = listBreaks(rows, characters, strip);
  const lines = [];
  let first = 0;
  while (first < breaks.length - 1) {
    const end = findLineEnd(breaks, first, width);
    lines.push({ left: breaks[first].x, right: breaks[end].x });
    first = end;
  }
  return { strip, lines };
}
