"use strict";
const LANES = 32, MOST_CELLS = 4096, MOST_PARTS = 16;
const byId = (id) => document.getElementById(id);
const film = JSON.parse(byId("film").textContent);
const threads = film.block[0] * film.block[1] * film.block[2];

// A field of a step holds one value for all its lanes, or one for each.
const ofLane = (column, lane) => (Array.isArray(column) ? column[lane] : column);
const isActive = (step, lane) => ((step.lanes >>> lane) & 1) === 1;
const activeLanes = (step) => [...Array(LANES).keys()].filter((lane) => isActive(step, lane));

function make(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function brief(value, digits = 6) {
  if (typeof value !== "number" || Number.isInteger(value)) return value === "nan" ? "NaN" : `${value}`;
  return `${Number(value.toPrecision(digits))}`;
}

function threadName(index) {
  const [x, y, z] = film.block;
  const all = [index % x, Math.floor(index / x) % y, Math.floor(index / x / y)];
  return y * z === 1 ? `${index}` : `(${all.slice(0, z > 1 ? 3 : 2)})`;
}

/** Each of a step's loads or stores, as [lane, cell's name, value]. */
function* moves(step, kind) {
  for (const move of step[kind])
    for (const lane of activeLanes(step))
      if (ofLane(move.at, lane) !== null) yield [lane, ofLane(move.at, lane), ofLane(move.value, lane)];
}

/** The variables of that step's warp and function, and shared memory, once the step is over. */
function stateAt(index) {
  const now = film.steps[index], shared = new Map(), frames = [];
  for (const step of film.steps.slice(0, index + 1)) {
    for (const [, name, value] of moves(step, "stores")) shared.set(name, value);
    if (step.warp !== now.warp) continue;
    frames.length = step.depth + 1;
    const variables = (frames[step.depth] ??= new Map());
    for (const [name, column] of Object.entries(step.values)) {
      const values = variables.get(name) ?? [];
      for (const lane of activeLanes(step)) values[lane] = ofLane(column, lane) ?? values[lane];
      variables.delete(name);  // The latest to be set comes last.
      variables.set(name, values);
    }
  }
  return { variables: frames[now.depth], shared };
}

function drawLanes(step, variables) {
  const count = Math.min(LANES, threads - step.warp * LANES), lanes = [...Array(count).keys()];
  const latest = [...variables.keys()].reverse();
  const parts = new Set(latest.filter((name) => name.includes("[")).slice(MOST_PARTS));
  const names = latest.filter((name) => !parts.has(name));
  const said = lanes.map(() => []);
  for (const [kind, sign] of [["loads", "→"], ["stores", "←"]])
    for (const [lane, name, value] of moves(step, kind)) said[lane].push(`${name} ${sign} ${brief(value)}`);
  const moving = said.filter((list) => list.length > 0).length, hasMoves = moving > 0;

  // Where an `if` and its body share a line, all lanes come to it, and only some go on.
  const active = activeLanes(step), isMixed = hasMoves && moving < active.length;
  const stateOf = (lane) => (!isActive(step, lane) ? "" : isMixed && said[lane].length === 0 ? "half" : "on");
  byId("lanes-title").textContent = `Warp ${step.warp}: ${active.length} of ${count} lanes active` +
    (isMixed ? `, ${moving} of them loading or storing` : "");
  byId("active").setAttribute("aria-label", `Active lanes: ${active.join(", ")}`);
  byId("active").replaceChildren(...lanes.map((lane) => make("i", "", stateOf(lane))));

  const table = byId("lanes");
  table.replaceChildren();
  const head = table.createTHead().insertRow(), body = table.createTBody();
  head.append(make("th", "thread"), ...(hasMoves ? [make("th", "memory", "moves")] : []));
  head.append(...names.map((name) => make("th", name)));
  for (const lane of lanes) {
    const row = body.insertRow(), thread = step.warp * LANES + lane;
    row.classList.toggle("idle", !isActive(step, lane));
    row.classList.toggle("chosen", thread === film.thread);
    row.append(make("th", threadName(thread)));
    if (hasMoves) row.append(make("td", said[lane].join(", "), "moves"));
    for (const name of names) {
      const changed = isActive(step, lane) && Object.hasOwn(step.values, name) && ofLane(step.values[name], lane) !== null;
      row.append(make("td", brief(variables.get(name)[lane] ?? ""), changed ? "changed" : ""));
    }
  }
}

function makePicture([name, array]) {
  const places = Object.entries(array.places);
  const used = places.reduce((most, [, place]) => Math.max(most, place + 1), 0);
  const count = Math.min(array.cells > MOST_CELLS ? used : array.cells, MOST_CELLS);
  const columns = Math.min(array.columns || 16, count);
  const grid = make("div", "", "cells"), scroller = make("div", "", "scroller");
  const hasRoom = columns <= 17;
  grid.style.gridTemplateColumns = `repeat(${columns}, minmax(${hasRoom ? "2.2rem" : "8px"}, 1fr))`;
  grid.append(...Array.from({ length: count }, () => make("i", "", "unset")));
  scroller.append(grid);
  scroller.tabIndex = 0;
  const part = count < array.cells ? `, the first ${count} cells` : "";
  byId("arrays").append(make("h4", `${name}: ${columns} to a row${part}`), scroller);
  const cells = places.filter(([, place]) => place < count).map(([at, place]) => [at, grid.children[place]]);
  return { cells, hasRoom };
}

function drawShared(step, shared) {
  const touched = (kind) => new Set([...moves(step, kind)].map(([, name]) => name));
  const stored = touched("stores"), loaded = touched("loads");
  for (const { cells, hasRoom } of pictures) {
    const size = (name) => (typeof shared.get(name) === "number" ? Math.abs(shared.get(name)) : 0);
    const largest = cells.reduce((most, [name]) => Math.max(most, size(name)), Number.MIN_VALUE);
    for (const [name, cell] of cells) {
      const value = shared.get(name) ?? "unset", isSet = value !== "unset";
      const isOdd = isSet && typeof value === "string";
      cell.className = `${isSet ? "" : "unset"} ${stored.has(name) ? "stored" : loaded.has(name) ? "loaded" : ""}`;
      cell.title = `${name} = ${brief(value)}`;
      cell.textContent = isSet && hasRoom ? brief(value, 2) : "";
      cell.style.setProperty("--share", `${isOdd ? 60 : (55 * size(name)) / largest}%`);
      cell.style.setProperty("--hue", `var(--${isOdd ? "bad" : value < 0 ? "violet" : "teal"})`);
    }
  }
}

const listings = new Map([...document.querySelectorAll(".listing")].map(
  (listing) => [listing.dataset.file, listing.querySelectorAll(".line")]));
const lineOf = (step) => listings.get(step.file)[step.line - 1];
const pictures = Object.entries(film.shared).map(makePicture);
let stops = [], at = 0;  // The steps of the warps that are followed, and a place among those.

function go(place) {
  at = Math.max(0, Math.min(place, stops.length - 1));
  const step = film.steps[stops[at]], { variables, shared } = stateAt(stops[at]);
  const line = lineOf(step), source = byId("source");
  document.querySelector(".now")?.classList.remove("now");
  if (line) {
    line.classList.add("now");
    const top = line.offsetTop - source.scrollTop, margin = source.clientHeight / 5;
    if (top < margin || top > source.clientHeight - margin) source.scrollTop = line.offsetTop - 2 * margin;
  }
  Object.assign(byId("slider"), { max: stops.length - 1, value: at });
  byId("status").textContent = `Step ${at + 1} of ${stops.length}: warp ${step.warp} ran line ${step.line}` +
    (step.waits ? ", and waits" : "");
  drawLanes(step, variables);
  drawShared(step, shared);
}

/** Goes to the nearest step that way which passes the test. Returns whether there is one. */
function seek(way, test, from = at) {
  for (let place = from + way; place >= 0 && place < stops.length; place += way)
    if (test(film.steps[stops[place]])) return go(place), true;
  return false;
}

function follow() {
  const before = stops[at] ?? 0, warp = byId("follow").value;
  stops = [...film.steps.keys()].filter((index) => warp === "all" || film.steps[index].warp === Number(warp));
  const next = stops.findIndex((index) => index >= before);
  go(next < 0 ? stops.length - 1 : next);
}

for (const line of new Set(film.steps.map(lineOf).filter(Boolean))) {
  const button = make("button", line.firstChild.textContent, "number");
  const isHere = (step) => lineOf(step) === line;
  button.setAttribute("aria-label", `Run to line ${button.textContent}`);
  button.onclick = () => seek(1, isHere) || seek(1, isHere, -1);
  line.firstChild.replaceWith(button);
  line.classList.add("ran");
}

const warps = [...new Set(film.steps.map((step) => step.warp))].sort((a, b) => a - b);
const chosen = Math.floor(film.thread / LANES);
byId("follow").append(new Option("Every warp", "all"), ...warps.map(
  (warp) => new Option(`Warp ${warp}`, warp, false, warp === chosen)));
byId("follow").onchange = follow;
byId("slider").oninput = (event) => go(Number(event.target.value));

const actions = {
  first: () => go(0),
  back: () => go(at - 1),
  forward: () => go(at + 1),
  last: () => go(stops.length - 1),
  barrier: (event) => seek(event.shiftKey ? -1 : 1, (step) => step.waits),
};
for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
byId("barrier").hidden = !film.steps.some((step) => step.waits);

const keys = {
  home: actions.first, arrowleft: actions.back, arrowright: actions.forward, end: actions.last, b: actions.barrier,
  l: (event) => seek(event.shiftKey ? -1 : 1, (step) => lineOf(step) === lineOf(film.steps[stops[at]])),
};
document.addEventListener("keydown", (event) => {
  const action = keys[event.key.toLowerCase()];
  // These use the same keys themselves.
  if (!action || event.ctrlKey || event.altKey || event.metaKey || event.target.matches("select, .scroller, pre")) return;
  event.preventDefault();
  action(event);
});
follow();
