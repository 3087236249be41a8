// The second view: one vocabulary, searched and filtered by the server, a page at a time.
import { openDetails } from "./details.js";
import { byId, html, makeButton } from "./dom.js";
import { drawToken } from "./tokens_and_tags.js";
import { formatNumber, words } from "./language.js";
import { requireVocabulary, LatestAnswer, setup } from "./requests.js";
import { state, updateState } from "./state.js";

// Each of these controls has the id of its key in the state.
const FIELDS = ["system", "search", "order", "min", "max"];
const SLOW_AFTER = 400; // in milliseconds; an answer that takes longer is announced
const answers = new LatestAnswer(showAnswer);
let slowTimer;

function drawMatch(match) {
  const tokenCell = html(
    "td",
    {},
    drawToken(match, () => openDetails(byId("system").value, match.id)),
  );
  if (match.suspect)
    tokenCell.append(html("span", { class: "suspect" }, words.suspects[match.suspect]));
  return html(
    "tr",
    {},
    html("td", { class: "number" }, match.id),
    tokenCell,
    html("td", {}, html("span", { class: "spelling" }, match.spelling)),
    html("td", { class: "wide-only" }, words.scripts[match.script]),
    html("td", { class: "wide-only number" }, match.length),
  );
}

/** Offer each script that has a match, with its count. The chosen one stays even with none. */
function showScripts(counts) {
  const total = Object.values(counts).reduce((sum, count) => sum + count, 0);
  const choices = { "": total, ...counts };
  choices[state.script] ??= 0;

  const group = byId("scripts");
  const hadFocus = group.contains(document.activeElement);
  const buttons = Object.entries(choices).map(([script, count]) => {
    const name = script ? (words.scripts[script] ?? script) : words.allScripts;
    const attributes = { "aria-pressed": script === state.script };
    return makeButton(
      attributes,
      () => changeSearch({ script }),
      name,
      html("small", {}, formatNumber(count)),
    );
  });
  group.replaceChildren(...buttons);
  if (hadFocus) group.querySelector("[aria-pressed=true]").focus();
}

function showAnswer(answer, isNewest) {
  if (isNewest) clearTimeout(slowTimer);
  if ("error" in answer) {
    byId("match-count").textContent = answer.error;
    return;
  }
  const { first, tokens, total } = answer;
  const range = [first + 1, first + tokens.length, total].map(formatNumber);
  byId("match-count").textContent = total > 0 ? words.matchRange(...range) : words.noMatch;
  byId("match-rows").replaceChildren(...tokens.map(drawMatch));
  showScripts(answer.scripts);
  byId("previous").setAttribute("aria-disabled", answer.page === 0);
  byId("next").setAttribute("aria-disabled", answer.page === answer.last_page);
  byId("matches").classList.toggle("stale", !isNewest);
  if (isNewest) updateState({ page: String(answer.page) }); // it may have been past the last one
}

function askForMatches() {
  const number = requireVocabulary(byId("system").value);
  const { search, script, min, max, suspects, order, page } = state;
  const query = new URLSearchParams({ search, script, min, max, suspects, order, page });
  answers.ask(`systems/${number}/tokens?${query}`);

  byId("matches").classList.add("stale");
  clearTimeout(slowTimer);
  slowTimer = setTimeout(() => {
    byId("match-count").textContent = suspects ? words.checkingSuspects : words.searching;
  }, SLOW_AFTER);
}

function changeSearch(changes) {
  updateState({ page: "0", ...changes });
  askForMatches();
}

export function showVocabularyView() {
  if (!state.system || requireVocabulary(state.system) < 0)
    updateState({ system: byId("system").options[0].value });
  for (const field of FIELDS) byId(field).value = state[field];
  byId("suspects").checked = Boolean(state.suspects);
  askForMatches();
}

export function startVocabularyView() {
  for (const { label, vocab_size } of setup.systems) {
    if (vocab_size) byId("system").append(html("option", { value: label }, label));
  }
  byId("search").placeholder = "바다 · 1234 · Ġë°Ķëĭ¤";

  for (const field of FIELDS) {
    const readField = (event) => {
      if (!event.target.validity.valid) return; // a length such as 1.5, which is marked in red
      // On the way to 바다 the box holds 바ㄷ, which would find nothing. So a consonant that the input
      // method has yet to make into a syllable is left out.
      const typed = event.target.value;
      const value = event.isComposing ? typed.replace(/(?<=[가-힣])[ㄱ-ㅎ]$/, "") : typed;
      if (value !== state[field]) changeSearch({ [field]: value });
    };
    byId(field).addEventListener("input", readField);
    byId(field).addEventListener("compositionend", readField);
  }
  byId("suspects").addEventListener("input", (event) =>
    changeSearch({ suspects: event.target.checked ? "1" : "" }),
  );

  for (const [id, step] of [
    ["previous", -1],
    ["next", 1],
  ]) {
    byId(id).addEventListener("click", () => {
      if (byId(id).getAttribute("aria-disabled") !== "false") return;
      changeSearch({ page: String(Number(state.page) + step) });
      if (byId("matches").getBoundingClientRect().top < 0) byId("matches").scrollIntoView();
    });
  }
}
