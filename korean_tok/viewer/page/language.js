// Chooses the page's language: the one that the address asks for, or else the browser's.
import english from "./english.js";
import korean from "./korean.js";

const asked = new URLSearchParams(location.search).get("lang") ?? navigator.language;
export const language = /^ko\b/.test(asked) ? "ko" : "en";
export const words = language === "ko" ? korean : english;

export function formatNumber(number) {
  return number.toLocaleString(language);
}

export function translatePage() {
  document.documentElement.lang = language;
  for (const element of document.querySelectorAll("[data-text]")) {
    element.textContent = words[element.dataset.text];
  }
  for (const element of document.querySelectorAll("[data-label]")) {
    element.setAttribute("aria-label", words[element.dataset.label]);
  }
}
