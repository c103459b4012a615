// The search box, which looks for every word typed in the index that `kata docs` wrote.
"use strict";

const SHOWN_RESULTS = 20;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Zero unless the entry has every word. A word in the title outweighs any number in the text. */
function relevance([, title, text], words) {
  const scores = words.map(
    (word) =>
      10 * title.toLowerCase().includes(word) +
      Math.min(text.toLowerCase().split(word).length - 1, 9),
  );
  return scores.includes(0) ? 0 : scores.reduce((sum, score) => sum + score, 0);
}

function excerpt(text, word) {
  const at = text.toLowerCase().indexOf(word);
  if (at < 0) return [text.slice(0, 120)];
  const end = at + word.length;
  return [
    (at > 40 ? "…" : "") + text.slice(Math.max(at - 40, 0), at),
    element("mark", {}, text.slice(at, end)),
    text.slice(end, end + 90) + (end + 90 < text.length ? "…" : ""),
  ];
}

function results(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (!words.length || !window.searchIndex) return [];
  const found = window.searchIndex
    .map((entry) => [relevance(entry, words), entry])
    .filter(([score]) => score)
    .sort(([one], [other]) => other - one)
    .slice(0, SHOWN_RESULTS)
    .map(([, [href, title, text]]) =>
      element("a", { href }, element("b", {}, title), ...excerpt(text, words[0])),
    );
  return found.length ? found : [element("p", {}, "Nothing found.")];
}

const field = element("input", { type: "search", placeholder: "Search", ariaLabel: "Search" });
const list = element("div", { id: "search-results" });
const show = () => list.replaceChildren(...results(field.value));

field.addEventListener("input", show);
field.addEventListener("keydown", ({ key }) => key === "Enter" && list.firstChild?.click());
document.addEventListener("click", ({ target }) =>
  target === field ? show() : list.replaceChildren(),
);
document.head.append(element("script", { src: "search-index.js", onload: show }));
document
  .getElementById("titlearea")
  .replaceChildren(
    element("a", { id: "home", href: "index.html" }, "CUDA Katas"),
    element("a", { id: "to-contents", href: "index.html#contents" }, "Contents"),
    field,
  );
document.body.append(list);
