// The first view: a text box, and the rows that follow it at each key.
import { byId, html, makeButton, svg } from "./dom.js";
import { Drawing } from "./drawing.js";
import { EXAMPLES } from "./examples.js";
import { explainTag, listTags } from "./tokens_and_tags.js";
import { formatNumber, words } from "./language.js";
import { savePng, saveSvg } from "./picture.js";
import { setDrawing, startPointing } from "./pointing.js";
import { LatestAnswer, setup } from "./requests.js";
import { navigate, state, updateState } from "./state.js";

const PAUSE = 700; // in milliseconds
const MARGIN_AFTER_PAUSE = 3000; // in pixels
const SEPARATE_JAMO = /[\u1100-\u1112][\u1161-\u1175]/; // an initial consonant and a vowel

const textBox = byId("text");
const container = byId("rows");
const answers = new LatestAnswer(showAnswer);
let drawing = null;
let pauseTimer;

/** Fill in the lines that are still blank, and are within `margin` pixels of the window. */
function drawLinesNear(margin, top = container.getBoundingClientRect().top) {
  drawing?.lines.forEach((line, number) => {
    const lineTop = top + number * drawing.lineHeight;
    const isNear = lineTop < innerHeight + margin && lineTop + drawing.lineHeight > -margin;
    const content = container.children[number].querySelector(".content");
    if (isNear && !content.hasChildNodes()) content.append(...drawing.drawLine(line));
  });
}

/** Drawing is the slow part of a key, so lines out of sight wait for a pause or a scroll. */
function draw(answer) {
  const { top, width } = container.getBoundingClientRect(); // asked later, this would cost a layout
  drawing = new Drawing(answer, width);
  const size = { width: "100%", height: drawing.lineHeight };
  container.replaceChildren(
    ...drawing.lines.map(() => svg("svg", size, svg("g", { class: "content" }))),
  );
  drawLinesNear(0, top);
  setDrawing(drawing);
  clearTimeout(pauseTimer);
  pauseTimer = setTimeout(drawLinesNear, PAUSE, MARGIN_AFTER_PAUSE);
}

function showTags(morphemes) {
  const items = listTags(morphemes).map(({ tag, wordClass }) => {
    return html("li", {}, html("code", { class: wordClass }, tag), explainTag(tag));
  });
  if (morphemes.some((morpheme) => morpheme.guessed))
    items.push(html("li", {}, html("code", {}, "?"), words.guessed));
  byId("tags").replaceChildren(...items);
}

/** The rows are stale from a key until its answer, and are then not to be saved. */
function markStale(isStale) {
  byId("result").classList.toggle("stale", isStale);
  const canSave = !isStale && drawing.lines.length > 0;
  for (const id of ["save-png", "save-svg"]) byId(id).setAttribute("aria-disabled", !canSave);
}

function showAnswer(answer, isNewest) {
  byId("text-error").textContent = answer.error ?? "";
  if ("error" in answer) return;
  draw(answer);
  showTags(answer.morphemes);
  markStale(!isNewest);
}

function askForRows() {
  for (const button of byId("examples").querySelectorAll("button")) {
    button.setAttribute("aria-pressed", EXAMPLES[button.value] === state.text);
  }
  byId("jamo-warning").hidden = !SEPARATE_JAMO.test(state.text);
  markStale(true);
  const length = [...state.text].length;
  if (length > setup.max_characters) {
    answers.cancel();
    showAnswer({ error: words.tooLong(formatNumber(length), formatNumber(setup.max_characters)) });
  } else {
    answers.ask("tokenize", { text: state.text });
  }
}

export function showTextView() {
  textBox.value = state.text;
  askForRows();
}

export function startTextView() {
  for (const [name, text] of Object.entries(EXAMPLES)) {
    const showExample = () => {
      navigate({ text }); // Back brings back what was typed
      showTextView();
    };
    byId("examples").append(makeButton({ value: name }, showExample, words.exampleNames[name]));
  }

  // An input method sends this event at each letter of a syllable too, so the rows follow 하, 한, 하나.
  // Nothing here writes to the box or moves the focus, which would break the syllable off.
  textBox.addEventListener("input", () => {
    if (textBox.value === state.text) return; // it also sends one when it finishes a syllable
    updateState({ text: textBox.value });
    askForRows();
  });

  for (const [id, save] of [
    ["save-png", savePng],
    ["save-svg", saveSvg],
  ]) {
    byId(id).addEventListener("click", () => {
      if (byId(id).getAttribute("aria-disabled") === "false") save(drawing.answer);
    });
  }
  addEventListener("scroll", () => drawLinesNear(innerHeight));
  addEventListener("beforeprint", () => drawLinesNear(Infinity));
  addEventListener("resize", () => {
    const { width } = container.getBoundingClientRect(); // it is 0 while the other view is shown
    if (drawing && width > 0 && width !== drawing.width) draw(drawing.answer);
    drawLinesNear(0);
  });
  startPointing();
}
