// Measures and writes text in SVG, which lays nothing out by itself.
//
// A *run* is some text in one font, as `{text, type}`. tokens.css has the font of each type.
import { html, svg } from "./dom.js";

// For each type of run, a canvas that is set to its font, and the widths that it has measured.
const rulers = {};

function measureRun({ text, type }) {
  if (!rulers[type]) {
    const context = html("canvas", { lang: "ko" }).getContext("2d");
    context.font = getComputedStyle(document.documentElement).getPropertyValue(`--${type}-run`);
    rulers[type] = { context, widths: new Map() };
  }
  const { context, widths } = rulers[type];
  if (!widths.has(text)) widths.set(text, context.measureText(text).width);
  return widths.get(text);
}

/** Return the width of some runs, in pixels. */
export function measureRuns(runs) {
  return runs.reduce((width, run) => width + measureRun(run), 0);
}

/** Return a run that fits in `width`, with its middle left out if it must be. */
export function shortenRun(run, width) {
  const characters = [...run.text];
  let shortened = run;
  let keptAtEachEnd = Math.floor(characters.length / 2);
  while (keptAtEachEnd > 1 && measureRuns([shortened]) > width) {
    const head = characters.slice(0, keptAtEachEnd).join("");
    const tail = characters.slice(-keptAtEachEnd).join("");
    shortened = { ...run, text: `${head}…${tail}` };
    keptAtEachEnd -= 1;
  }
  return shortened;
}

/** Return a `<text>` element of some runs. */
export function writeRuns(runs, attributes) {
  if (runs.length === 1) return svg("text", { ...attributes, class: runs[0].type }, runs[0].text);
  return svg("text", attributes, ...runs.map((run) => svg("tspan", { class: run.type }, run.text)));
}
