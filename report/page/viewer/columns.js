// The columns of the table of functions.
import { costAt } from "./costs.js";
import { barCell, element, swatch } from "./dom.js";
import { amount, difference, homeOf, percent, relativeChange } from "./format.js";
import { colourOfChange, isBeyondNoise } from "./noise.js";

/**
 * @typedef {import("./scene.js").Scene} Scene
 * @typedef {{key: string, title: string, kind: string, value: (fn: number) => number | string,
 *     cell: (fn: number) => HTMLElement}} Column `kind` is the class of its cells
 */

/** @param {string} key @param {string} title @param {string} kind @param {Column["value"]} value
 * @param {(fn: number) => string} text @returns {Column} */
function plainColumn(key, title, kind, value, text = (fn) => `${value(fn) || ""}`) {
    return { key, title, kind, value, cell: (fn) => element("td", { class: kind }, text(fn)) };
}

/** @param {Scene} scene @param {(fn: number) => string} colourOf @returns {Column[]} */
function namingColumns({ functions }, colourOf) {
    return [{
        key: "name",
        title: "Function",
        kind: "name",
        value: (fn) => functions[fn].name.toLowerCase(),
        cell: (fn) => element("th", { class: "name", scope: "row" }, swatch(colourOf(fn)), functions[fn].name),
    }, plainColumn("file", "File", "file optional", (fn) => homeOf(functions[fn]))];
}

/** @param {Scene} scene @returns {Column[]} */
export function profileColumns(scene) {
    const { profile, functionCosts, costs, categories, stretch, chosenTracks } = scene.shown;
    /** @param {"self" | "total"} key @param {string} title @returns {Column} */
    const share = (key, title) => {
        const [periods, whole] = [functionCosts[key].period, costs.total.period];
        const cell = (/** @type {number} */ fn) => barCell(percent(periods[fn], whole), periods[fn] / whole);
        return { key, title, kind: "number", value: (fn) => periods[fn], cell };
    };
    const compiled = new Uint32Array(profile.functions.length);
    const pids = new Set(chosenTracks.map((track) => (track.process ?? track).id));
    for (const { time, fn, pid } of profile.compilations) {
        const tick = time / profile.tickLength;
        const isInTime = !stretch || (tick >= stretch.from && tick < stretch.to);
        if (isInTime && (!pids.size || pids.has(pid))) compiled[fn]++;
    }
    return [
        share("self", "Self"),
        share("total", "Total"),
        plainColumn("samples", "Samples", "number optional", (fn) => functionCosts.self.samples[fn]),
        plainColumn("compiled", "Compiled", "number optional", (fn) => compiled[fn]),
        ...namingColumns(scene, (fn) => profile.categories[categories[fn]]),
    ];
}

/** @param {Scene} scene @returns {Column[]} */
export function comparisonColumns(scene) {
    const [after, before] = scene.analyses.map(({ functionCosts }) => functionCosts);
    const { profile } = scene.shown;
    /** @param {"self" | "total"} key @param {number} fn */
    const pair = (key, fn) => /** @type {const} */ ([costAt(before[key], fn), costAt(after[key], fn)]);
    /** @param {"self" | "total"} key @param {string} title @returns {Column} */
    const change = (key, title) => ({
        key,
        title,
        kind: "number wide",
        value: (fn) => Math.abs(after[key].period[fn] - before[key].period[fn]),
        cell(fn) {
            const [was, is] = pair(key, fn);
            const way = is.period > was.period ? "slower" : "faster";
            const isReal = isBeyondNoise(scene, was, is);
            return element("td", { class: `number wide ${isReal ? way : "noise"}` },
                was.period !== is.period && difference(profile, was.period, is.period),
                was.period !== is.period &&
                    element("small", {}, ` ${isReal ? relativeChange(was.period, is.period) : "noise"}`));
        },
    });
    /** @param {string} key @param {string} title @param {Float64Array} periods */
    const time = (key, title, periods) =>
        plainColumn(key, title, "number optional", (fn) => periods[fn], (fn) => amount(profile, periods[fn]));
    return [
        change("self", "Self change"),
        time("before", "Before", before.self.period),
        time("after", "After", after.self.period),
        change("total", "Total change"),
        ...namingColumns(scene, (fn) => colourOfChange(scene, ...pair("self", fn))),
    ];
}
