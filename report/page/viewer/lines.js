// A function's lines with their shares, and their text if the page has it.
import { barCell, element } from "./dom.js";
import { percent } from "./format.js";

/**
 * @typedef {import("./breakdown.js").Part} Part
 * @typedef {import("./profile.js").Source} Source
 */

const MOST_LINES = 300;
/** How many lines around a sampled one are shown. excerpts.c embeds as many. */
const CONTEXT = 3;

/** @param {number[]} sampled @param {Source | undefined} source */
function linesToShow(sampled, source) {
    const lines = new Set(sampled);
    for (const line of sampled)
        for (let near = line - CONTEXT; near <= line + CONTEXT; near++)
            if (source && near in source.lines) lines.add(near);
    return [...lines].sort((a, b) => a - b);
}

/** @param {string} file @param {Map<number, Part>} parts by line @param {Source | undefined} source
 * @param {number} whole @param {number} hottest */
function fileTable(file, parts, source, whole, hottest) {
    const lines = linesToShow([...parts.keys()], source);
    const texts = lines.map((line) => source?.lines[line] ?? "");
    const indent = Math.min(...texts.filter((text) => text.trim()).map((text) => text.search(/\S/)));
    const hasText = texts.some(Boolean);
    const cell = (/** @type {number | undefined} */ period) =>
        barCell(period ? percent(period, whole) : "", (period ?? 0) / hottest);
    const heads = ["Line", "Self", "Total"].map((title) => element("th", { class: "number", scope: "col" }, title));
    const rows = lines.map((line, i) =>
        element("tr", hasText && i && lines[i - 1] < line - 1 ? { class: "after-gap" } : {},
            element("th", { class: "number", scope: "row" }, `${line}`),
            cell(parts.get(line)?.self), cell(parts.get(line)?.total),
            hasText && element("td", { class: "code" }, texts[i].slice(indent))));
    const warning = source?.isNewer ? "This file is newer than the recording, so its lines may have moved."
        : source?.problem;
    return element("div", { class: "lines" },
        element("p", { class: "faint" }, file),
        warning && element("p", { class: "warning" }, warning),
        element("table", { "aria-label": `Lines of ${file}` },
            element("thead", {}, element("tr", {}, ...heads, hasText && element("th", { scope: "col" }, "Source"))),
            element("tbody", {}, ...rows)));
}

/** A table for each file, that of the hottest line first.
 * @param {import("./breakdown.js").Breakdown} breakdown @param {number} whole */
export function lineTables(breakdown, whole) {
    const { strings, sources } = breakdown.profile;
    const all = breakdown.by((node) => breakdown.placeOf(node));
    const known = all.filter(({ node }) => breakdown.of("line", node));
    if (!known.length) return [];
    /** @type {Map<string, Map<number, Part>>} */
    const files = new Map();
    for (const part of known.slice(0, MOST_LINES)) {
        const file = strings[breakdown.of("file", part.node)];
        files.set(file, (files.get(file) ?? new Map()).set(breakdown.of("line", part.node), part));
    }
    const unknown = all.find(({ node }) => !breakdown.of("line", node));
    const note = (/** @type {string} */ text) => element("p", { class: "faint" }, text);
    return [
        ...Array.from(files, ([file, parts]) =>
            fileTable(file, parts, sources?.find((source) => source.file === file), whole, known[0].total)),
        known.length > MOST_LINES && note(`These are the hottest ${MOST_LINES} of ${known.length} lines.`),
        unknown && note(`No line is known for ${percent(unknown.self, whole)} self, ` +
            `${percent(unknown.total, whole)} total.`),
    ];
}
