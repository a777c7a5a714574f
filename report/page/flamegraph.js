// Draws the profile that flamegraph.c has put in the page. Names reach it only as text.
"use strict";

const ROW = 18; // pixels
const NARROWEST = 0.3; // a narrower box is not drawn, nor is anything above it
const KINDS = { // hue, saturation, lightness
  jit: { label: "JIT", colour: [118, 50, 66] },
  inlined: { label: "inlined", colour: [188, 62, 68] },
  native: { label: "native", colour: [44, 88, 68] },
  kernel: { label: "kernel", colour: [10, 86, 72] },
  unknown: { colour: [215, 8, 76] },
  process: { colour: [215, 22, 84] },
};
const MATCH_COLOUR = "rgb(232, 110, 240)";

const element = (id) => document.getElementById(id);

function readNumbers(id) {
  const digits = new Uint8Array(128);
  [..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"].forEach(
    (digit, value) => (digits[digit.charCodeAt(0)] = value));
  const text = element(id).textContent;
  const numbers = [];
  for (let i = 0, value = 0, scale = 1; i < text.length; i++) {
    const digit = digits[text.charCodeAt(i)];
    value += (digit & 31) * scale;
    scale *= 32;
    if (digit < 32) {
      numbers.push(value);
      value = 0;
      scale = 1;
    }
  }
  return numbers;
}

const tables = JSON.parse(element("tables").textContent);
const functions = readNumbers("functions");
const places = readNumbers("places");

// Box 0 is the whole profile. Each box comes before those above it, which last until its `end`.
function readBoxes() {
  const numbers = readNumbers("calls");
  const count = numbers.length / 6 + 1;
  const boxes = { count };
  for (const field of ["depth", "code", "place", "callPlace", "parent", "end"])
    boxes[field] = new Uint32Array(count);
  for (const field of ["samples", "period", "left"])
    boxes[field] = new Float64Array(count);
  const path = [0];
  const nextLeft = [0];
  for (let box = 1, at = 0; box < count; box++) {
    const depth = (boxes.depth[box] = numbers[at++] + 1);
    boxes.code[box] = numbers[at++];
    boxes.samples[box] = numbers[at++];
    boxes.period[box] = numbers[at++];
    boxes.place[box] = numbers[at++];
    boxes.callPlace[box] = numbers[at++];
    while (path.length > depth) boxes.end[path.pop()] = box;
    boxes.parent[box] = path[depth - 1];
    boxes.left[box] = nextLeft[depth] = nextLeft[depth - 1];
    nextLeft[depth - 1] += boxes.period[box];
    if (depth === 1) boxes.samples[0] += boxes.samples[box];
    path.push(box);
  }
  for (const box of path) boxes.end[box] = count;
  boxes.period[0] = nextLeft[0];
  return boxes;
}

const boxes = readBoxes();
const functionName = (number) => tables.strings[functions[number * 2]];
const functionOf = (box) => boxes.code[box] >> 1;
const nameOf = (box) => (box ? functionName(functionOf(box)) : "all");
const moduleOf = (box) => tables.modules[functions[functionOf(box) * 2 + 1]];
const kindOf = (box) => (!box ? "process" : boxes.code[box] & 1 ? "inlined" : moduleOf(box).kind);
const placeText = (place) => `${tables.strings[places[place * 2]]}:${places[place * 2 + 1]}`;
const percent = (period) => `${((100 * period) / boxes.period[0]).toFixed(2)}%`;

function* calleesOf(box) {
  for (let callee = box + 1; callee < boxes.end[box]; callee = boxes.end[callee]) yield callee;
}

function costText(box) {
  const samples = `${boxes.samples[box].toLocaleString("en")} sample${boxes.samples[box] === 1 ? "" : "s"}`;
  const amount = boxes.period[box] * tables.periodUnit;
  if (!tables.periodIsTime) return `${samples}, ${amount.toLocaleString("en")} events`;
  return `${samples}, ${amount < 1e9 ? `${(amount / 1e6).toFixed(1)} ms` : `${(amount / 1e9).toFixed(2)} s`}`;
}

const view = { zoomed: 0, pointed: -1, matches: null, rows: [] };
const canvas = element("graph");
const scroller = element("scroller");

function shade(kind, variation) {
  const [hue, saturation, lightness] = KINDS[kind].colour;
  return `hsl(${hue + variation}, ${saturation}%, ${lightness + variation}%)`;
}

function colourOf(box) {
  if (box && view.matches?.[functionOf(box)]) return MATCH_COLOUR;
  return shade(kindOf(box), ((functionOf(box) * 7) % 11) - 5);
}

// Lists the boxes that show at the present zoom, row by row.
function layOut() {
  const width = element("sheet").clientWidth;
  const scale = width / boxes.period[view.zoomed];
  view.rows = [];
  for (let box = view.zoomed; box; ) {
    box = boxes.parent[box];
    view.rows[boxes.depth[box]] = [{ box, x: 0, width, isBelowZoom: true }];
  }
  for (let box = view.zoomed; box < boxes.end[view.zoomed]; ) {
    const boxWidth = boxes.period[box] * scale;
    if (boxWidth < NARROWEST) {
      box = boxes.end[box];
      continue;
    }
    const x = (boxes.left[box] - boxes.left[view.zoomed]) * scale;
    (view.rows[boxes.depth[box]] ??= []).push({ box: box++, x, width: boxWidth });
  }
  const height = scroller.clientHeight;
  element("sheet").style.height = `${Math.max(height, (view.rows.length + 1) * ROW)}px`;
  canvas.style.width = `${width}px`;
  canvas.style.height = `${height}px`;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
}

const rowTop = (depth) => element("sheet").clientHeight - scroller.scrollTop - (depth + 1) * ROW - 4;

function drawLabel(pen, name, x, y, room) {
  let length = Math.min(name.length, Math.floor(room / 4));
  let text = name.slice(0, length) + (length < name.length ? "…" : "");
  for (let width; length > 1 && (width = pen.measureText(text).width) > room; ) {
    length = Math.min(length - 1, Math.floor((length * room) / width));
    text = `${name.slice(0, length)}…`;
  }
  pen.fillStyle = "#14181c";
  if (length > 1 || length === name.length) pen.fillText(text, x, y + ROW / 2);
}

function draw() {
  const pen = canvas.getContext("2d");
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, canvas.clientWidth, canvas.clientHeight);
  pen.font = "12px system-ui, sans-serif";
  pen.textBaseline = "middle";
  pen.strokeStyle = getComputedStyle(document.body).color;
  view.rows.forEach((row, depth) => {
    const y = rowTop(depth);
    if (y < -ROW || y > canvas.clientHeight) return;
    for (const { box, x, width, isBelowZoom } of row) {
      pen.globalAlpha = isBelowZoom ? 0.6 : 1;
      pen.fillStyle = colourOf(box);
      pen.fillRect(x, y, width > 3 ? width - 1 : width, ROW - 1);
      pen.globalAlpha = 1;
      if (width > 24) drawLabel(pen, nameOf(box), x + 4, y, width - 8);
      if (box === view.pointed) pen.strokeRect(x + 0.5, y + 0.5, Math.max(width - 2, 1), ROW - 2);
    }
  });
}

function describe(box) {
  const [name, facts, lines] = [element("name"), element("facts"), element("lines")];
  name.textContent = lines.textContent = "";
  facts.textContent = "Click a box to zoom, or use the arrow keys and Enter. Esc resets, and / searches.";
  if (box < 0) return;
  let self = boxes.period[box];
  for (const callee of calleesOf(box)) self -= boxes.period[callee];
  const kind = kindOf(box);
  const where = box && moduleOf(box).kind === "native" ? ` in ${tables.strings[moduleOf(box).path]}` : "";
  name.textContent = nameOf(box);
  facts.textContent = `${percent(boxes.period[box])} total (${costText(box)}) · ${percent(self)} self` +
    (box ? ` · ${KINDS[kind].label ?? kind}${where}` : "");
  lines.textContent = [
    boxes.place[box] && `hottest line ${placeText(boxes.place[box])}`,
    boxes.callPlace[box] && `${kind === "inlined" ? "inlined" : "called"} at ${placeText(boxes.callPlace[box])}`,
  ].filter(Boolean).join(" · ");
}

function point(box) {
  if (box === view.pointed) return;
  view.pointed = box;
  canvas.style.cursor = box < 0 ? "" : "pointer";
  describe(box);
  draw();
}

// Scrolls so that the zoomed box is near the bottom, with a few of its callers under it.
function zoom(box) {
  view.zoomed = box;
  element("reset").disabled = !box;
  layOut();
  scroller.scrollTop = scroller.scrollHeight - scroller.clientHeight - Math.max(boxes.depth[box] - 6, 0) * ROW;
  draw();
}

function boxAt(event) {
  const depth = Math.ceil((rowTop(0) - event.offsetY) / ROW);
  const found = view.rows[depth]?.find(({ x, width }) => x <= event.offsetX && event.offsetX < x + width);
  return found ? found.box : -1;
}

// Names hold characters such as * and (, so the text matches either as it is or as a pattern.
function search(text) {
  let pattern = null;
  try {
    pattern = new RegExp(text, "i");
  } catch {}
  const lower = text.toLowerCase();
  view.matches = !text ? null : Uint8Array.from({ length: functions.length / 2 }, (_, number) =>
    functionName(number).toLowerCase().includes(lower) || !!pattern?.test(functionName(number)));
  let period = 0;
  for (let box = 1; view.matches && box < boxes.count; ) {
    const isMatch = view.matches[functionOf(box)];
    period += isMatch ? boxes.period[box] : 0;
    box = isMatch ? boxes.end[box] : box + 1;
  }
  element("matched").textContent = text ? `${percent(period)} matched` : "";
  draw();
}

function neighbour(box, key) {
  const row = view.rows[boxes.depth[box]]?.map((shown) => shown.box) ?? [];
  const above = (view.rows[boxes.depth[box] + 1] ?? []).filter((shown) => boxes.parent[shown.box] === box);
  return {
    ArrowDown: boxes.parent[box],
    ArrowUp: above.sort((a, b) => b.width - a.width)[0]?.box,
    ArrowLeft: row[row.indexOf(box) - 1],
    ArrowRight: row[row.indexOf(box) + 1],
  }[key] ?? box;
}

function press(event) {
  const isTyping = event.target === element("search");
  if (event.key === "Escape") {
    search((element("search").value = ""));
    if (!isTyping) zoom(0);
  } else if (!isTyping && (event.key === "/" || (event.key === "f" && (event.ctrlKey || event.metaKey)))) {
    element("search").focus();
  } else if (!isTyping && event.key.startsWith("Arrow") && !event.altKey) {
    point(view.pointed < 0 ? view.zoomed : neighbour(view.pointed, event.key));
    const y = rowTop(boxes.depth[view.pointed]);
    scroller.scrollTop += Math.min(y, 0) + Math.max(y + ROW - canvas.clientHeight, 0);
  } else if (event.key === "Enter" && event.target.tagName !== "BUTTON" && !isTyping && view.pointed >= 0) {
    zoom(view.pointed);
  } else {
    return;
  }
  event.preventDefault();
}

element("title").textContent = tables.strings[tables.title];
document.title = `${tables.strings[tables.title]} – flame graph`;
element("summary").textContent = `${tables.strings[tables.event]}: ${costText(0)}`;
for (const [kind, { label }] of Object.entries(KINDS)) {
  if (!label) continue;
  const swatch = document.createElement("i");
  swatch.style.background = shade(kind, 0);
  element("legend").append(swatch, label);
}
canvas.addEventListener("mousemove", (event) => point(boxAt(event)));
canvas.addEventListener("click", (event) => boxAt(event) >= 0 && zoom(boxAt(event)));
scroller.addEventListener("scroll", draw);
element("search").addEventListener("input", (event) => search(event.target.value));
element("reset").addEventListener("click", () => zoom(0));
addEventListener("keydown", press);
new ResizeObserver(() => zoom(view.zoomed)).observe(scroller);
describe(-1);
zoom(0);
