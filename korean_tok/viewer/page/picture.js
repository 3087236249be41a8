// Saves the rows as a picture, with a legend. It is always light and wide, as a slide is.
import { html, showNotice, svg } from "./dom.js";
import { Drawing, drawCross, drawWave } from "./drawing.js";
import { measureRuns, writeRuns } from "./text_runs.js";
import { explainTag, listTags } from "./tokens_and_tags.js";
import { words } from "./language.js";

// In pixels.
const MAX_WIDTH = 1200;
const MIN_WIDTH = 560;
const MARGIN = 20;
const LEGEND_LINE_HEIGHT = 22;
const LEGEND_GAP = 18;
const MARK_WIDTH = 16;
const PNG_SCALE = 2;
const MAX_PNG_HEIGHT = 16384; // browsers fail on a taller canvas
// A file has none of the page's style sheets, so these properties are written into it.
const SHAPE_PROPERTIES = ["fill", "stroke", "stroke-width", "stroke-dasharray", "stroke-linecap"];
const TEXT_PROPERTIES = ["fill", "font-family", "font-size", "font-weight"];

/** Return a legend's entry whose mark is a small box with one run in it. */
function makeBoxEntry(run, className, text) {
  const width = measureRuns([run]) + 10;
  const swatch = svg("rect", { y: -12, width, height: 16, rx: 4 });
  const mark = svg("g", { class: `box ${className}` }, swatch, writeRuns([run], { x: 5, y: -0.5 }));
  return { mark, width, text };
}

/** Return the legend's entries. Each is a `mark` of some `width`, and a `text` to explain it. */
function listLegendEntries(answer) {
  const tags = listTags(answer.morphemes).map(({ tag, wordClass }) => {
    return makeBoxEntry({ text: tag, type: "tag" }, wordClass, explainTag(tag));
  });
  return [
    { mark: drawCross(MARK_WIDTH / 2, -4), width: MARK_WIDTH, text: words.wrongCut },
    { mark: drawWave(0, MARK_WIDTH, -4), width: MARK_WIDTH, text: words.brokenSyllable },
    makeBoxEntry({ text: "EB", type: "hex" }, "byte", words.rawBytes),
    makeBoxEntry({ text: "␣", type: "space" }, "symbol", words.space),
    ...tags,
    { mark: svg("g"), width: 0, text: words.shortCaveat },
  ];
}

/** Set the entries one after another, as words are set in a paragraph. */
function drawLegend(answer, width) {
  const element = svg("g");
  let x = 0;
  let y = LEGEND_LINE_HEIGHT;
  for (const entry of listLegendEntries(answer)) {
    const runs = [{ text: entry.text, type: "remark" }];
    const textStart = entry.width > 0 ? entry.width + 5 : 0;
    const entryWidth = textStart + measureRuns(runs);
    if (x + entryWidth > width) {
      x = 0;
      y += LEGEND_LINE_HEIGHT;
    }
    element.append(
      svg(
        "g",
        { transform: `translate(${x} ${y})` },
        entry.mark,
        writeRuns(runs, { x: textStart }),
      ),
    );
    x += entryWidth + LEGEND_GAP;
  }
  return { element, height: y };
}

function drawPicture(answer) {
  const drawing = new Drawing(answer, MAX_WIDTH);
  const longestLine = Math.max(...drawing.lines.map((line) => line.right - line.left));
  const innerWidth = Math.ceil(Math.max(drawing.gutter + longestLine, MIN_WIDTH));
  const legend = drawLegend(answer, innerWidth);

  const blocks = drawing.lines.map((line) => {
    const rule = svg("path", { class: "rule", d: `M0 ${drawing.lineHeight}h${innerWidth}` });
    return svg("g", {}, ...drawing.drawLine(line), rule);
  });
  blocks.push(legend.element);
  blocks.forEach((block, number) => {
    block.setAttribute(
      "transform",
      `translate(${MARGIN} ${MARGIN / 2 + number * drawing.lineHeight})`,
    );
  });

  const width = innerWidth + 2 * MARGIN;
  const height = drawing.lines.length * drawing.lineHeight + legend.height + 1.5 * MARGIN;
  const background = svg("rect", { class: "background", width, height });
  const attributes = {
    class: "light",
    lang: "ko",
    width,
    height,
    viewBox: `0 0 ${width} ${height}`,
  };
  const element = svg("svg", attributes, background, ...blocks);
  element.style.fontVariantLigatures = "none"; // as on the page
  return { element, width, height };
}

/** Return the picture as the text of an SVG file. */
function formatSvg(picture) {
  // The style sheets apply only while it is in the page. All is read before anything is written,
  // since each write would have the browser work the styles out again.
  document.body.append(picture);
  const settings = [];
  for (const [selector, properties] of [
    ["rect, path", SHAPE_PROPERTIES],
    ["text, tspan", TEXT_PROPERTIES],
  ]) {
    for (const element of picture.querySelectorAll(selector)) {
      const style = getComputedStyle(element);
      for (const property of properties)
        settings.push([element, property, style.getPropertyValue(property)]);
    }
  }
  picture.remove();
  for (const [element, property, value] of settings) element.setAttribute(property, value);
  // XML forbids these two characters, though a text may hold them.
  return new XMLSerializer().serializeToString(picture).replace(/[\ufffe\uffff]/g, "\ufffd");
}

function download(blob, name) {
  const url = URL.createObjectURL(blob);
  html("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

export function saveSvg(answer) {
  const text = formatSvg(drawPicture(answer).element);
  download(new Blob([text], { type: "image/svg+xml" }), "korean-tok.svg");
}

export async function savePng(answer) {
  const { element, width, height } = drawPicture(answer);
  if (height * PNG_SCALE > MAX_PNG_HEIGHT) {
    showNotice(words.pictureTooTall);
    return;
  }
  const image = html("img", {
    src: `data:image/svg+xml,${encodeURIComponent(formatSvg(element))}`,
  });
  await image.decode();
  const canvas = html("canvas", { width: width * PNG_SCALE, height: height * PNG_SCALE });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((blob) => download(blob, "korean-tok.png"));
}
