// Starts the page, and switches between its two views.
//
//   state.js            what is shown, which the address keeps
//   requests.js         asks the server, and knows which answers still matter
//   text_view.js        the text box; rows.js, layout.js and drawing.js turn an answer into SVG,
//                       pointing.js lights a token up, and picture.js saves the rows
//   vocabulary_view.js  the search
//   details.js          the panel for one token
//   dom.js, text_runs.js and tokens_and_tags.js are helpers that make elements.
//   english.js and korean.js have all the words, and language.js chooses between them.
import { showDetails, startDetails } from "./details.js";
import { byId, html, showNotice } from "./dom.js";
import { formatNumber, language, translatePage, words } from "./language.js";
import { setup, watchServer } from "./requests.js";
import { formatState, navigate, readStateFromAddress, state } from "./state.js";
import { showTextView, startTextView } from "./text_view.js";
import { showVocabularyView, startVocabularyView } from "./vocabulary_view.js";

const COPIED_FOR = 1500; // in milliseconds
const hasVocabulary = setup.systems.some((system) => system.vocab_size);
const viewButtons = document.querySelectorAll("[data-view]");

function describeSystem({ label, algorithm, vocab_size, needs_mecab }) {
  if (!vocab_size) return words.analyser;
  const sentences = [words.describeTokenizer(algorithm, formatNumber(vocab_size))];
  if (setup.has_default_systems) sentences.unshift(words.mainSystems[label]);
  if (needs_mecab) sentences.push(words.needsMecab);
  return sentences.join(" ");
}

function showState() {
  const view = state.view === "vocabulary" && hasVocabulary ? "vocabulary" : "text";
  for (const button of viewButtons) {
    button.setAttribute("aria-current", button.dataset.view === view);
    byId(`${button.dataset.view}-view`).hidden = button.dataset.view !== view;
  }
  if (view === "text") showTextView();
  else showVocabularyView();
  showDetails();
}

async function copyLink() {
  try {
    await navigator.clipboard.writeText(location.origin + location.pathname + formatState());
  } catch {
    showNotice(words.notCopied);
    return;
  }
  byId("copy-link").textContent = words.copied;
  setTimeout(() => (byId("copy-link").textContent = words.copyLink), COPIED_FOR);
}

function startHeader() {
  document.querySelector("[data-view=vocabulary]").hidden = !hasVocabulary;
  for (const button of viewButtons) {
    button.addEventListener("click", () => {
      navigate({ view: button.dataset.view, tokenId: "", tokenSystem: "" });
      showState();
    });
  }
  byId("copy-link").addEventListener("click", copyLink);

  const link = byId("other-language");
  link.lang = language === "ko" ? "en" : "ko";
  link.href = `?lang=${link.lang}`;
  link.addEventListener("click", () => (link.hash = formatState()));
}

translatePage();
startHeader();
startTextView();
startVocabularyView();
startDetails();
// A notice is about what was last done, so it goes when something else is.
for (const type of ["input", "click"])
  addEventListener(type, () => showNotice(""), { capture: true });
for (const system of setup.systems) {
  byId("systems").append(html("dt", {}, system.label), html("dd", {}, describeSystem(system)));
}

readStateFromAddress();
showState();
addEventListener("popstate", () => {
  readStateFromAddress();
  showState();
});

// A server that was started again may have other systems, so the page starts again too.
watchServer(() => {
  history.replaceState(null, "", formatState());
  location.reload();
});
