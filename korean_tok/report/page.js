"use strict";
const { systems, sentences, scored } = JSON.parse(document.getElementById("data").textContent);
const [search, order, list, more, shown] = ["search", "order", "list", "more", "shown"].map((id) =>
  document.getElementById(id));
const PAGE = 20;

// Users' text only ever reaches the page as a text node.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

sentences.forEach((s, index) => {
  s.names = systems.filter((_, i) => !s.absent[i]);
  [s.cuts, s.broken] = [s.cuts, s.broken].map((each) => each.filter((_, i) => !s.absent[i]));
  const places = new Set(s.cuts.flat());
  const disputed = [...places].filter((at) => !s.cuts.every((cuts) => cuts.includes(at))).length;
  s.index = index;
  s.disagreement = disputed / Math.max(1, (s.text.match(/[가-힣](?=[가-힣])/g) || []).length);
  s.disputed = disputed;
  s.errors = s.broken.flat().length;
  for (const cuts of s.cuts) {
    s.errors += cuts.length + s.gold.length - 2 * cuts.filter((at) => s.gold.includes(at)).length;
  }
});

const ORDERS = {
  disagreement: (a, b) => b.disagreement - a.disagreement || b.disputed - a.disputed,
  agreement: (a, b) => a.disagreement - b.disagreement,
  errors: (a, b) => b.errors - a.errors,
  file: (a, b) => a.index - b.index,
};

function row(name, sentence, cuts, broken) {
  const cell = element("td", "");
  [...sentence.text].forEach((char, at) => {
    const cut = cuts.includes(at), gold = sentence.gold.includes(at);
    const byAll = sentence.cuts.every((other) => other.includes(at));
    if (!scored && cut) cell.append(element("span", byAll ? "shared" : "own"));
    if (scored && (cut || gold)) cell.append(element("span", !cut ? "missed" : gold ? "right" : "wrong"));
    cell.append(broken.includes(at) ? element("span", "broken", char) : char);
  });
  return element("tr", "", element("th", "", name), cell);
}

let matching = [];
function showMore() {
  for (const s of matching.slice(list.children.length, list.children.length + PAGE)) {
    const rows = s.names.map((name, i) => row(name, s, s.cuts[i], s.broken[i]));
    if (scored) rows.unshift(row(`gold: ${s.set} ${s.number}`, s, s.gold, []));
    list.append(element("table", "sentence", ...rows));
  }
  more.hidden = list.children.length >= matching.length;
  shown.textContent = `${list.children.length} of ${matching.length} sentences`;
}

function refresh() {
  const wanted = search.value.normalize("NFC").toLowerCase();
  matching = sentences.filter((s) => s.text.normalize("NFC").toLowerCase().includes(wanted));
  matching.sort(ORDERS[order.value]);
  list.replaceChildren();
  showMore();
}

search.addEventListener("input", refresh);
order.addEventListener("change", refresh);
more.addEventListener("click", showMore);
refresh();
