// Draws the rows as SVG, a line at a time. The page and the saved picture both use this.
import { svg } from "./dom.js";
import { measureRuns, shortenRun, writeRuns } from "./text_runs.js";
import { splitToken } from "./tokens_and_tags.js";
import { layOut } from "./layout.js";
import { makeRows } from "./rows.js";

// In pixels.
const BOX_HEIGHT = 30;
const TAG_HEIGHT = 15; // of the strip above a morpheme
const BOX_MARGIN = 1.5; // on each side
const ROW_GAP = 12; // it holds the marks
const LINE_PADDING = 14;
// A row's name and figures stand to its left. In a narrow window they stand above it.
const NARROW_BELOW = 620;
const CAPTION_HEIGHT = 15;
const MAX_NAME_WIDTH = 220;
const NAME_GAP = 18;
// How far above the foot of its row, or of its caption, each kind of text has its baseline.
const BASELINES = { text: 9, hex: 11, caption: 9, name: 10, nameOverFigures: 18, figures: 2 };

/** Return a cross with its centre at (x, y), which marks a wrong cut. */
export function drawCross(x, y) {
  return svg("path", { class: "wrong-cut", d: `M${x - 3} ${y - 3}l6 6m0 -6l-6 6` });
}

/** Return a wavy line, which marks a broken character. */
export function drawWave(left, right, y) {
  const halfWaves = Math.max(Math.round((right - left) / 4), 2);
  const step = Number(((right - left) / halfWaves).toFixed(2));
  const d = `M${left} ${y}q${step / 2} -3 ${step} 0${`t${step} 0`.repeat(halfWaves - 1)}`;
  return svg("path", { class: "wave", d });
}

function listFigureRuns(row) {
  const remarks = row.remarks.map((remark) => ({ text: ` · ${remark}`, type: "remark" }));
  return [{ text: row.count, type: "figure" }, ...remarks];
}

/** The rows of one text, laid out for a width. */
export class Drawing {
  constructor(answer, width) {
    this.answer = answer;
    this.rows = makeRows(answer);
    this.isNarrow = width < NARROW_BELOW;
    this.gutter = this.isNarrow ? 0 : this.#measureGutter();
    this.width = width;
    const { lines, strip } = layOut(this.rows, answer.characters, width - this.gutter);
    this.lines = lines;
    this.strip = strip;

    // Each row gets its `top` and `height` within a line.
    let y = LINE_PADDING;
    this.rows.forEach((row, number) => {
      row.top = this.isNarrow ? y + CAPTION_HEIGHT : y;
      row.height = number === 0 ? TAG_HEIGHT + BOX_HEIGHT : BOX_HEIGHT;
      y = row.top + row.height + ROW_GAP;
    });
    this.lineHeight = y - ROW_GAP + LINE_PADDING;
  }

  #measureGutter() {
    const widths = this.rows.flatMap((row) => [
      Math.min(measureRuns([{ text: row.label, type: "name" }]), MAX_NAME_WIDTH),
      measureRuns(listFigureRuns(row)),
    ]);
    // It is rounded up, so that the rows do not shift with each change of a figure.
    return Math.ceil((Math.max(...widths) + NAME_GAP) / 30) * 30;
  }

  /** Return the `{x, width}` of a stretch of the strip in a line, or null if it is not there. */
  locate(line, left, right) {
    if (right <= line.left || left >= line.right) return null;
    const start = Math.round(Math.max(left, line.left) - line.left);
    const end = Math.round(Math.min(right, line.right) - line.left);
    return { x: this.gutter + start, width: end - start };
  }

  #locateText(line, start, end) {
    return this.locate(line, this.strip.afterGap[start], this.strip.beforeGap[end]);
  }

  /** Return the attributes of a box's `<rect>` in a line, or null if it is not there. */
  locateBox(line, row, box) {
    const place = this.locate(line, box.left, box.right);
    if (!place) return null;
    const width = Math.max(place.width - 2 * BOX_MARGIN, 1);
    return { x: place.x + BOX_MARGIN, y: row.top, width, height: row.height, rx: 6 };
  }

  /** Return the elements of one line. Only the first line has the rows' figures. */
  drawLine(line) {
    return this.rows.map((row, number) => {
      const group = svg(
        "g",
        { "data-row": number },
        ...this.#drawName(row, line === this.lines[0]),
      );
      row.boxes.forEach((box, index) => {
        const rectangle = this.locateBox(line, row, box);
        if (rectangle) group.append(this.#drawBox(line, box, index, rectangle));
      });
      group.append(...this.#drawMarks(line, row));
      return group;
    });
  }

  #drawName(row, withFigures) {
    const figures = withFigures ? listFigureRuns(row) : [];
    const name = { text: row.label, type: "name" };
    if (this.isNarrow) {
      const y = row.top - BASELINES.caption;
      const room = this.width - measureRuns(figures) - NAME_GAP;
      return [
        writeRuns([shortenRun(name, room)], { x: BOX_MARGIN, y }),
        writeRuns(figures, { x: this.width, y, "text-anchor": "end" }),
      ];
    }
    const bottom = row.top + row.height;
    const nameBaseline = withFigures ? BASELINES.nameOverFigures : BASELINES.name;
    return [
      writeRuns([shortenRun(name, MAX_NAME_WIDTH)], { x: 0, y: bottom - nameBaseline }),
      writeRuns(figures, { x: 0, y: bottom - BASELINES.figures }),
    ];
  }

  /** A box may run over a line's end. Each part then shows the text that it has there, and a …. */
  #listRunsInLine(line, box) {
    const startsHere = box.left >= line.left;
    const endsHere = box.right <= line.right;
    if (box.start === box.end || (startsHere && endsHere)) return box.runs;
    const characters = this.answer.characters.filter(({ start, end }) => {
      return end > box.start && start < box.end && this.#locateText(line, start, end);
    });
    const text = characters.map((character) => character.text).join("");
    return splitToken(`${startsHere ? "" : "…"}${text}${endsHere ? "" : "…"}`);
  }

  #drawBox(line, box, index, rectangle) {
    const wordClass = box.morphemes[0]?.parts[0].word_class ?? "symbol";
    const group = svg(
      "g",
      { class: `box ${box.kind} ${wordClass}`, "data-index": index },
      svg("rect", rectangle),
    );
    const centred = { x: rectangle.x + rectangle.width / 2, "text-anchor": "middle" };
    if (box.tag) {
      group.append(
        svg("rect", { ...rectangle, class: "tag-strip", height: TAG_HEIGHT, rx: 4 }),
        writeRuns([{ text: box.tag, type: "tag" }], {
          ...centred,
          y: rectangle.y + TAG_HEIGHT - 4,
        }),
      );
    }
    const runs = this.#listRunsInLine(line, box);
    const hasText = runs.some((run) => run.type === "text");
    const baseline = rectangle.y + rectangle.height - (hasText ? BASELINES.text : BASELINES.hex);
    group.append(writeRuns(runs, { ...centred, y: baseline }));
    return group;
  }

  #drawMarks(line, row) {
    const marks = [];
    for (const cut of row.wrongCuts) {
      const before = this.#locateText(line, cut - 1, cut);
      if (!before) continue;
      const x = before.x + before.width;
      const stem = svg("path", {
        class: "wrong-cut stem",
        d: `M${x} ${row.top + 2}v${row.height - 6}`,
      });
      marks.push(drawCross(x, row.top - 4), stem);
    }
    for (const [start, end] of row.brokenCharacters) {
      const place = this.#locateText(line, start, end);
      if (place)
        marks.push(drawWave(place.x + 3, place.x + place.width - 3, row.top + row.height + 4));
    }
    return marks;
  }
}
