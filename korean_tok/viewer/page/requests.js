// Talks to the server.
import { byId, showNotice } from "./dom.js";
import { words } from "./language.js";

const CHECK_EVERY = 2000; // in milliseconds
// With more requests than this under way, fast typing would only make a queue at the server.
const MAX_UNDER_WAY = 2;

let isGone = false;

/** Return the server's answer, or `{error}`. The error is empty if the server has gone. */
async function ask(path, body) {
  const options = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  try {
    const response = await fetch(`api/${path}`, options);
    return await response.json();
  } catch {
    if (!isGone) byId("server-gone").textContent = words.serverGone;
    isGone = true;
    return { error: "" };
  }
}

/** The systems and the limits that the server was started with. */
export const setup = await ask("setup");

/** Return the number of the tokenizer that a link names. If there is none, say so and return -1. */
export function requireVocabulary(label) {
  const number = setup.systems.findIndex((system) => system.label === label && system.vocab_size);
  if (number < 0) showNotice(words.systemMissing(label));
  return number;
}

/** Keep asking whether the server is there, and call `onReturn` when it is back. */
export async function watchServer(onReturn) {
  const answer = await ask("setup");
  if (answer.server_id && (isGone || answer.server_id !== setup.server_id)) onReturn();
  else setTimeout(watchServer, CHECK_EVERY, onReturn);
}

/** A series of questions, of which only the newest matters, such as the text at each key. */
export class LatestAnswer {
  #show;
  #askedCount = 0;
  #shownNumber = 0;
  #underWay = 0;
  #waiting = null;

  /** `show` is given an answer, and whether that answers the newest question. */
  constructor(show) {
    this.#show = show;
  }

  ask(path, body) {
    this.#askedCount += 1;
    this.#waiting = { number: this.#askedCount, path, body };
    this.#sendWaiting();
  }

  /** Show no answer to any question so far. */
  cancel() {
    this.#waiting = null;
    this.#shownNumber = this.#askedCount;
  }

  async #sendWaiting() {
    if (!this.#waiting || this.#underWay === MAX_UNDER_WAY) return;
    const { number, path, body } = this.#waiting;
    this.#waiting = null;
    this.#underWay += 1;
    const answer = await ask(path, body);
    this.#underWay -= 1;
    this.#sendWaiting();

    // A slow answer may arrive after a newer one, and must not replace it.
    if (number > this.#shownNumber) {
      this.#shownNumber = number;
      this.#show(answer, number === this.#askedCount);
    }
  }
}
