// The panel beside the graph: about the selected box and function, or else about the whole.
import { remembering } from "./analysis.js";
import { Breakdown } from "./breakdown.js";
import { costAt, sumsByKey } from "./costs.js";
import { barCell, button, byId, element, fill, swatch } from "./dom.js";
import { boxFacts, changeText, costText } from "./facts.js";
import { amount, baseName, counted, difference, homeOf, percent, placeText } from "./format.js";
import { lineTables } from "./lines.js";
import { largest } from "./order.js";
import { NONE } from "./profile.js";

/**
 * @typedef {import("./boxes.js").Box} Box
 * @typedef {import("./dom.js").Child} Child
 * @typedef {import("./scene.js").Scene} Scene
 */

const SHORT_LIST = 10;
const MOST_COMPILATIONS = 50;

/** Nothing, if it has no content. @param {string} id @param {string} title @param {Child[]} content */
function section(id, title, ...content) {
    return content.some(Boolean) && element("section", { id }, element("h3", {}, title), ...content);
}

/** @param {Child[]} texts */
function paragraphs(...texts) {
    return texts.map((text) => text && element("p", {}, text));
}

/** @param {{figure: string, size: number, label: Child[]}[]} rows the largest first */
function ranking(rows) {
    return rows.length > 0 && element("table", { class: "ranking" }, ...rows.map(({ figure, size, label }) =>
        element("tr", {}, barCell(figure, size / rows[0].size), element("td", {}, ...label))));
}

/** @param {Scene} scene @param {number} period @param {Child[]} label */
function shareRow({ shown }, period, ...label) {
    return { figure: percent(period, shown.costs.total.period), size: period, label };
}

/** @param {Scene} scene @param {number} fn */
function functionLink(scene, fn) {
    const func = scene.functions[fn];
    const link = button("link", () => scene.selectFunction(fn), func.name,
        func.file && element("small", {}, ` ${homeOf(func)}`));
    return Object.assign(link, { title: link.textContent });
}

/** @param {string} name of a tier or a kind of code */
function withSwatch(name) {
    return [swatch(name), name];
}

/** @param {Scene} scene */
function categoryShares(scene) {
    const { profile: { categories, stacks }, costs } = scene.shown;
    const periods = sumsByKey(costs.period, stacks.category, categories.length);
    return largest(periods, categories.length).map((category) =>
        shareRow(scene, periods[category], ...withSwatch(categories[category])));
}

/** @param {Scene} scene */
function largestChanges(scene) {
    const [after, before] = scene.analyses.map(({ functionCosts }) => functionCosts.self.period);
    const sizes = after.map((period, fn) => Math.abs(period - before[fn]));
    return section("changes", "Largest changes in self time", ranking(largest(sizes, SHORT_LIST).map((fn) => ({
        figure: difference(scene.shown.profile, before[fn], after[fn]),
        size: sizes[fn],
        label: [functionLink(scene, fn)],
    }))));
}

/** @param {Scene} scene */
function overview(scene) {
    if (scene.isComparison) return [largestChanges(scene)];
    const { chargedPeriods, functionCosts, view } = scene.shown;
    const hottest = (/** @type {Float64Array} */ periods) => ranking(
        largest(periods, SHORT_LIST).map((fn) => shareRow(scene, periods[fn], functionLink(scene, fn))));
    return [
        section("own", "Your functions, with the builtins and native code they call", hottest(chargedPeriods)),
        section("categories", "Kinds of code", ranking(categoryShares(scene))),
        view.frames !== "jit" && section("hottest", "Most self time", hottest(functionCosts.self.period)),
    ];
}

/** @param {Scene} scene @param {Box} box */
function placesOfBox({ shown }, box) {
    const parts = new Breakdown(shown, box.fn, box);
    /** @param {string} words @param {(node: number) => number} nodeOf */
    const mostOn = (words, nodeOf) => {
        const part = parts.by((node) => parts.placeOf(nodeOf(node)))
            .find(({ node }) => parts.of("line", nodeOf(node)));
        if (!part) return null;
        const node = nodeOf(part.node);
        const place = placeText(baseName(shown.profile.strings[parts.of("file", node)]), parts.of("line", node));
        return `${words} ${place} (${percent(part.total, box.period)} of this box)`;
    };
    const inlined = parts.by((node) => parts.of("isInlined", node)).find(({ node }) => parts.of("isInlined", node));
    return [
        mostOn("Hottest line", (node) => node),
        mostOn("Called from", (node) => parts.callerOf(node)),
        inlined && `Inlined in ${percent(inlined.total, box.period)} of this box`,
    ];
}

/** What only the other run has below this box. @param {Scene} scene @param {Box} box */
function missingChildren(scene, box) {
    const missing = (scene.twinOf(box)?.children ?? []).filter(({ fn }) => !box.childFor(fn));
    const title = scene.shown === scene.analyses[0] ? "Gone from below it" : "New below it";
    return section("missing", title, ranking(missing.sort((a, b) => b.period - a.period)
        .slice(0, SHORT_LIST).map((child) => ({
            figure: amount(scene.shown.profile, child.period),
            size: child.period,
            label: [button("link", () => scene.turnTo(child), scene.nameOf(child))],
        }))));
}

/** @param {Scene} scene @param {Box} box */
function aboutBox(scene, box) {
    const places = box.call ? placesOfBox(scene, box) : [];
    return [section("box", "This box", ...paragraphs(...boxFacts(scene, box), ...places)),
        missingChildren(scene, box)];
}

/** @param {Scene} scene @param {number} fn */
function compilationsOf(scene, fn) {
    const { profile, tracks } = scene.shown;
    const all = profile.compilations.filter((compilation) => compilation.fn === fn);
    const rows = all.slice(0, MOST_COMPILATIONS).map(({ time, tier, pid }) => element("tr", {},
        element("td", { class: "number" }, `${(time / 1e9).toFixed(3)} s`),
        element("td", {}, ...withSwatch(profile.tiers[tier]),
            tracks.processes.length > 1 && element("small", {}, ` in ${pid}`))));
    return section("compilations", counted(all.length, "compilation"),
        rows.length > 0 && element("table", { class: "ranking" }, ...rows),
        ...paragraphs(all.length > rows.length && `These are the first ${rows.length}.`));
}

/** @param {Scene} scene @param {number} fn */
function aboutFunction(scene, fn) {
    const { shown, other } = scene;
    const parts = new Breakdown(shown, fn, null);
    /** @param {"self" | "total"} kind */
    const cost = (kind) => {
        const own = costAt(shown.functionCosts[kind], fn);
        if (!other) return costText(scene, own);
        return changeText(scene, ...scene.beforeAndAfter(own, costAt(other.functionCosts[kind], fn)));
    };
    const callerOf = (/** @type {number} */ node) => parts.of("fn", parts.callerOf(node));
    const callers = parts.by(callerOf).filter(({ node }) => shown.calls.ofNode[parts.callerOf(node)]);
    const tiers = parts.by((node) => parts.of("tier", node)).filter(({ node }) => parts.of("tier", node));
    const charged = shown.chargedPeriods[fn];
    const callsOut = !other && charged > shown.functionCosts.self.period[fn];
    const run = other ? `, ${shown === scene.analyses[0] ? "after" : "before"}` : "";
    return [
        section("function", "The function, wherever it is called",
            ...paragraphs(`Total ${cost("total")}`, `Self ${cost("self")}`,
                callsOut && `Self with builtins and native code ${percent(charged, shown.costs.total.period)}`),
            ranking(tiers.map(({ node, total }) =>
                shareRow(scene, total, ...withSwatch(shown.profile.tiers[parts.of("tier", node)]))))),
        section("lines", `Lines${run}`, ...lineTables(parts, shown.costs.total.period)),
        section("callers", `Callers${run}`, ranking(callers.slice(0, SHORT_LIST).map(({ node, total }) =>
            shareRow(scene, total, functionLink(scene, callerOf(node)))))),
        compilationsOf(scene, fn),
    ];
}

/** @param {Scene} scene @param {Box | null} box @param {number} fn */
function aboutSelection(scene, box, fn) {
    const func = scene.functions[fn];
    return [
        element("h2", { id: "name" }, box ? scene.nameOf(box) : func.name),
        ...paragraphs(func && homeOf(func), func?.file.includes("/") && element("small", {}, func.file)),
        element("p", { class: "actions" },
            box ? button("", () => scene.zoomTo(box), "Zoom in")
                : button("", () => scene.revealFunction(fn), "Show in the graph"),
            button("", () => scene.select(null), "Close")),
        ...(box ? aboutBox(scene, box) : []),
        ...(fn === NONE ? [] : aboutFunction(scene, fn)),
    ];
}

export class Details {
    /** @param {Scene} scene */
    constructor(scene) {
        this.scene = scene;
        byId("details").classList.toggle("with-source", Boolean(scene.shown.profile.sources));
    }

    #writeFor = remembering(/** @type {(...inputs: unknown[]) => void} */ (() => this.#write()));
    show() {
        const { shown, selectedBox, selectedFunction, zoomed } = this.scene;
        this.#writeFor(shown.stacks, selectedBox, selectedFunction, selectedBox && zoomed);
    }

    #write() {
        const { scene } = this;
        const { selectedBox: box, selectedFunction: fn } = scene;
        const panel = byId("details");
        const hadFocus = panel.contains(document.activeElement);
        fill(panel, ...(box || fn !== NONE ? aboutSelection(scene, box, fn)
            : [...overview(scene), missingChildren(scene, scene.zoomed)]));
        panel.scrollTop = 0;
        if (hadFocus) panel.focus({ preventScroll: true });
    }
}
