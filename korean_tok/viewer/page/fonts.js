// Measures and writes text in SVG, which lays nothing out by itself.
import { svg } from "./dom.js";

const style = getComputedStyle(document.documentElement);
const TEXT = style.getPropertyValue("--text-font");
const CODE = style.getPropertyValue("--code-font");

// The first three are the types of run in a token.
const FONTS = {
  text: { size: 17, family: TEXT, weight: 400 },
  space: { size: 12, family: CODE, weight: 400 },
  hex: { size: 11, family: CODE, weight: 400 },
  tag: { size: 10, family: CODE, weight: 400 },
  name: { size: 13, family: TEXT, weight: 700 },
  figure: { size: 11.5, family: TEXT, weight: 700 },
  note: { size: 11.5, family: TEXT, weight: 400 },
};

// Setting a canvas's font is slow, so each font has its own.
const rulers = {};
for (const [type, { size, family, weight }] of Object.entries(FONTS)) {
  const canvas = document.createElement("canvas");
  canvas.lang = "ko";
  rulers[type] = canvas.getContext("2d");
  rulers[type].font = `${weight} ${size}px ${family}`;
}

/** Return the width of some runs, each `{text, type}`. */
export function measureRuns(runs) {
  return runs.reduce((width, run) => width + rulers[run.type].measureText(run.text).width, 0);
}

/** Return a run that fits in `width`, with its middle left out if it must be. */
export function shortenRun(run, width) {
  const characters = [...run.text];
  let shortened = run;
  for (let kept = Math.min(characters.length >> 1, 100); kept > 1 && measureRuns([shortened]) > width; kept--) {
    shortened = { ...run, text: [...characters.slice(0, kept), "…", ...characters.slice(-kept)].join("") };
  }
  return shortened;
}

/** Return a `<text>` of some runs. A run may also have a `class`. */
export function writeRuns(runs, attributes) {
  const spans = runs.map((run) => {
    const { size, family, weight } = FONTS[run.type];
    const font = { "font-size": size, "font-family": family, "font-weight": weight };
    return svg("tspan", { class: run.class ?? run.type, ...font }, run.text);
  });
  return svg("text", attributes, ...spans);
}
