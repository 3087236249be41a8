// Turns the server's answer for a text into rows of boxes. The first row is MeCab's morphemes, and
// each other row is one system's tokens. A box has a `start` and an `end` in the text's bytes.
import { splitToken } from "./tokens_and_tags.js";
import { formatNumber, words } from "./language.js";
import { setup } from "./requests.js";

/** Return, for each byte of the text, the morpheme that holds it, if one does. */
function indexMorphemes(answer) {
  const morphemeByByte = new Array(answer.bytes);
  for (const morpheme of answer.morphemes)
    morphemeByByte.fill(morpheme, morpheme.start, morpheme.end);
  return morphemeByByte;
}

function makeMorphemeRow(answer) {
  const boxes = answer.morphemes.map((morpheme) => ({
    start: morpheme.start,
    end: morpheme.end,
    token: morpheme.text,
    kind: "morpheme",
    runs: splitToken(morpheme.text),
    tag: morpheme.guessed ? `${morpheme.tag}?` : morpheme.tag,
    morphemes: [morpheme],
  }));
  const count = words.morphemeCount(formatNumber(boxes.length));
  return {
    label: "MeCab",
    count,
    remarks: [words.reference],
    boxes,
    wrongCuts: [],
    brokenCharacters: [],
  };
}

function makeTokenRow(answer, systemNumber, morphemeByByte) {
  const system = answer.systems[systemNumber];
  const boxes = system.byte_offsets.map(([start, end], index) => ({
    start,
    end,
    token: system.tokens[index],
    kind: system.kinds[index],
    runs: splitToken(system.tokens[index], system.kinds[index]),
    id: system.ids?.[index],
    morphemes: [...new Set(morphemeByByte.slice(start, end))].filter(Boolean),
  }));

  const remarks = [];
  if (boxes.length > 0) remarks.push(words.bytesPerToken((answer.bytes / boxes.length).toFixed(2)));
  if (system.lost_characters > 0)
    remarks.push(words.lostCharacters(formatNumber(system.lost_characters)));
  return {
    label: setup.systems[systemNumber].label,
    count: words.tokenCount(formatNumber(boxes.length)),
    remarks,
    boxes,
    wrongCuts: system.cuts_inside_morphemes,
    brokenCharacters: system.broken_characters,
  };
}

export function makeRows(answer) {
  const morphemeByByte = indexMorphemes(answer);
  const tokenRows = answer.systems.map((_, number) => makeTokenRow(answer, number, morphemeByByte));
  return [makeMorphemeRow(answer), ...tokenRows];
}
