"""Measure how soon the page of `view` is redrawn after a key, in Chromium.

    python -m scripts.benchmarks.view

Korean is typed into a paragraph, letter by letter as an input method does, under the five systems
of the main job. Then it is typed into the search of XLM-RoBERTa's 250,002 tokens. The peer is a
bare text box in the same browser, which does nothing but show the letter.
"""

import shutil
import statistics
import subprocess
import time
from contextlib import contextmanager
from urllib.parse import urlencode

from playwright.sync_api import sync_playwright

from korean_tok.support.shipped import read_sample_lines
from scripts.benchmarks.figures import record
from scripts.benchmarks.measuring import KOREAN_TOK

LARGE_VOCABULARY = "FacebookAI/xlm-roberta-base"
PARAGRAPH_CHARACTERS = 300
# What an input method shows after each key of 한국말, with a list for each syllable.
SYLLABLES = [["ㅎ", "하", "한"], ["ㄱ", "구", "국"], ["ㅁ", "마", "말"]]
REPEATS = 6
SECONDS_BETWEEN_KEYS = 0.15

# Resolves with the milliseconds from the next key until the frame that shows its result is painted.
# A card is stale from a key until its answer is drawn. Otherwise the result is the letter.
TIME_NEXT_KEY = """(cardId) => { window.timing = new Promise((resolve) => {
  let pressedAt;
  const resolveAfterPaint = () =>
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - pressedAt)));
  addEventListener("keydown", (event) => (pressedAt = event.timeStamp), { once: true });
  addEventListener("input", () => {
    const card = document.getElementById(cardId);
    if (!card?.classList.contains("stale")) return resolveAfterPaint();
    const observer = new MutationObserver(() => {
      if (card.classList.contains("stale")) return;
      observer.disconnect();
      resolveAfterPaint();
    });
    observer.observe(card, { attributes: true });
  }, { once: true });
})}"""


@contextmanager
def serve(*systems):
    """Run the command in a process of its own, as a user does, and yield its address."""
    command = [*KOREAN_TOK, "view", *systems, "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


def time_keys(page, card_id, *, clear=None):
    """Type the syllables, and return the milliseconds for each key. `clear` is a box to empty."""
    devtools = page.context.new_cdp_session(page)
    times = []
    for _ in range(REPEATS):
        for stages in SYLLABLES:
            for stage in stages:
                page.evaluate(TIME_NEXT_KEY, card_id)
                key = {"type": "rawKeyDown", "key": "Process", "windowsVirtualKeyCode": 229}
                devtools.send("Input.dispatchKeyEvent", key)
                composing = {"text": stage, "selectionStart": 1, "selectionEnd": 1}
                devtools.send("Input.imeSetComposition", composing)
                time.sleep(SECONDS_BETWEEN_KEYS)  # asking at once would take a core from the page
                times.append(page.evaluate("window.timing"))
            devtools.send("Input.insertText", {"text": stages[-1]})
        if clear:
            page.fill(clear, "")
    return times


def time_typing(page, url, text):
    """Type at the start of a text, which makes the page lay out every line again."""
    page.goto("about:blank")
    page.goto(f"{url}#{urlencode({'text': text})}")
    page.wait_for_selector("#rows .box")
    page.focus("#text")
    page.keyboard.press("Control+Home")
    return time_keys(page, "result")


def time_searching(page, url):
    page.goto(url)
    page.click("[data-view=vocabulary]")
    page.wait_for_selector("#matches:not(.stale) #match-rows", state="attached")
    page.focus("#search")
    return time_keys(page, "matches", clear="#search")


def main():
    sample = " ".join(read_sample_lines() * 10)
    times = {}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.set_content("<textarea></textarea>")
        page.focus("textarea")
        times["bare box"] = time_keys(page, None)
        with serve() as url:
            times["paragraph"] = time_typing(page, url, sample[:PARAGRAPH_CHARACTERS])
        with serve(LARGE_VOCABULARY) as url:
            times["search"] = time_searching(page, url)

    rows = {
        name: {"median_ms": statistics.median(some), "slowest_ms": max(some)}
        for name, some in times.items()
    }
    record("view", rows)


if __name__ == "__main__":
    main()
