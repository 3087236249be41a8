// What the page shows. It is kept in the address, after the #, so that a link restores it. A
// browser sends that part of an address to no server.
import { EXAMPLES } from "./examples.js";

const DEFAULTS = {
  view: "text",
  text: EXAMPLES.particles,
  // The vocabulary's search. `system` is a label, and is empty for the first tokenizer.
  system: "",
  search: "",
  script: "",
  min: "",
  max: "",
  suspects: "",
  order: "hangul",
  page: "0",
  // The token whose details are open, and the label of its tokenizer.
  tokenId: "",
  tokenSystem: "",
};
const SAVE_DELAY = 300; // in milliseconds; Safari refuses to change the address at every key

export const state = { ...DEFAULTS };
let saveTimer;

export function readStateFromAddress() {
  clearTimeout(saveTimer);
  const given = new URLSearchParams(location.hash.slice(1));
  for (const key in DEFAULTS) state[key] = given.get(key) ?? DEFAULTS[key];
}

/** Return the end of an address that restores the state, as in `#text=…`. */
export function formatState() {
  // The text is always there, so that a link outlives a change of the examples.
  const kept = Object.entries(state).filter(
    ([key, value]) => key === "text" || value !== DEFAULTS[key],
  );
  return `#${new URLSearchParams(kept)}`;
}

export function updateState(changes) {
  Object.assign(state, changes);
  clearTimeout(saveTimer);
  saveTimer = setTimeout(() => history.replaceState(null, "", formatState()), SAVE_DELAY);
}

/** Change the state so that the browser's Back button undoes the change. */
export function navigate(changes) {
  history.replaceState(null, "", formatState());
  updateState(changes);
  history.pushState(null, "", formatState());
}
