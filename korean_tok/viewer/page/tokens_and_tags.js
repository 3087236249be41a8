// How a token and a tag are written on the page.
import { html, makeButton } from "./dom.js";
import { words } from "./language.js";

/**
 * Split a token into runs, each `{text, type}`. The type is "text", "space" or "hex".
 *
 * The server writes a stray byte as <0xEB>. That is too wide for a row, so here it is EB.
 */
export function splitToken(token, kind) {
  const specialRun = kind === "byte" ? /(␣+|(?:<0x[0-9A-F]{2}>)+)/ : /(␣+)/;
  const runs = [];
  // `split` puts what the pattern matched at the odd positions.
  token.split(specialRun).forEach((text, position) => {
    if (position % 2 === 0) runs.push({ text, type: "text" });
    else if (text.startsWith("␣")) runs.push({ text, type: "space" });
    else runs.push({ text: text.slice(3, -1).replaceAll("><0x", " "), type: "hex" });
  });
  return runs.filter((run) => run.text);
}

/** Return a token as an element. With `onClick`, that is a button. */
export function drawToken({ token, kind }, onClick) {
  const runs = splitToken(token, kind).map((run) => html("span", { class: run.type }, run.text));
  const attributes = { class: `token ${kind}`, lang: "ko", dir: "ltr" };
  return onClick ? makeButton(attributes, onClick, ...runs) : html("span", attributes, ...runs);
}

export function explainTag(tag) {
  return words.tagNames[tag] ?? words.unknownTag;
}

/** Return each tag that some morphemes have, as `{tag, wordClass}`, in the order of first use. */
export function listTags(morphemes) {
  const parts = morphemes.flatMap((morpheme) => morpheme.parts);
  const classByTag = new Map(parts.map((part) => [part.tag, part.word_class]));
  return [...classByTag].map(([tag, wordClass]) => ({ tag, wordClass }));
}
