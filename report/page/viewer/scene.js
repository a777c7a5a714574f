// What the parts of the page show for one view, and the moves from it to another.
import { remembering } from "./analysis.js";
import { NO_COST } from "./costs.js";
import { NONE } from "./profile.js";
import { findMatches } from "./search.js";
import { trackLabel } from "./tracks.js";

/**
 * @typedef {import("./analysis.js").Analysis} Analysis
 * @typedef {import("./boxes.js").Box} Box
 * @typedef {import("./costs.js").Cost} Cost
 */

/** A box that a search leads to takes at least this much of the width. */
const LEAST_SHARE_SHOWN = 0.08;

export class Scene {
    /** @param {Analysis[]} analyses one, or after and before
     * @param {import("./address.js").Address} address */
    constructor(analyses, address) {
        this.analyses = analyses;
        this.address = address;
        this.isComparison = analyses.length > 1;
        this.functions = analyses[0].profile.functions;
    }

    /** Passes the address's view on to the analyses. Two runs have no times or threads in common. */
    follow() {
        const whole = this.isComparison ? { group: "none", time: "", tracks: "", state: "" } : {};
        for (const analysis of this.analyses) analysis.view = { ...this.address.view, ...whole };
    }

    get view() {
        return this.analyses[0].view;
    }

    /** The one that gives the graph its shape. */
    get shown() {
        return this.analyses[+(this.isComparison && this.view.shape === "before")];
    }

    get other() {
        return this.analyses.find((analysis) => analysis !== this.shown) ?? null;
    }

    get hasGraph() {
        return this.view.view !== "table";
    }

    get zoomed() {
        return this.shown.boxAt(this.hasGraph ? this.view.zoom : "");
    }

    get selectedBox() {
        if (!this.hasGraph || !this.view.box) return null;
        const box = this.shown.boxAt(this.view.box);
        return this.view.box.endsWith(`.${box.depth}`) ? box : null;
    }

    get selectedFunction() {
        const { fn } = this.view;
        return /^\d+$/.test(fn) && fn in this.functions ? +fn : NONE;
    }

    #matches = remembering(findMatches);
    get matches() {
        const { find, as } = this.view;
        return this.#matches(this.shown.calls, this.functions, find, as === "pattern");
    }

    /** @param {Box} box */
    nameOf(box) {
        return box.track ? trackLabel(box.track) : (this.functions[box.fn]?.name ?? "all");
    }

    /** @param {Cost} shown @param {Cost | null | undefined} other @returns {[Cost, Cost]} */
    beforeAndAfter(shown, other) {
        return this.shown === this.analyses[0] ? [other ?? NO_COST, shown] : [shown, other ?? NO_COST];
    }

    /** @param {Box} box */
    twinOf(box) {
        return this.other && box.twinUnder(this.other.root);
    }

    /** @param {Box} box */
    #selecting(box) {
        return { box: this.shown.addressOf(box), fn: box.fn === NONE ? "" : `${box.fn}` };
    }

    /** @param {Box | null} box */
    select(box) {
        this.address.adjust(box ? this.#selecting(box) : { box: "", fn: "" });
    }

    /** Beside a graph this follows a link, and in the table it only moves a cursor. @param {number} fn */
    selectFunction(fn) {
        this.address[this.hasGraph ? "go" : "adjust"]({ box: "", fn: `${fn}` });
    }

    /** @param {Box} box */
    zoomTo(box) {
        this.address.go({ zoom: this.shown.addressOf(box), ...this.#selecting(box) });
    }

    /** Boxes have other addresses in another graph. @type {import("./address.js").Change} */
    regraph(change) {
        this.address.go({ ...change, zoom: "", box: "" });
    }

    /** Selects a box, and zooms as far as it takes to read it. @param {Box} box */
    #reveal(box) {
        const isWideIn = (/** @type {Box} */ outer) => box.period >= outer.period * LEAST_SHARE_SHOWN;
        const { zoomed } = this;
        const zoom = box.path.includes(zoomed) && isWideIn(zoomed) ? zoomed : box.path.find(isWideIn);
        const move = zoom === zoomed ? this.address.adjust : this.address.go;
        move({ zoom: this.shown.addressOf(zoom ?? box), ...this.#selecting(box) });
    }

    /** Goes to a function's widest box, in the other run if this one lacks it. @param {number} fn */
    revealFunction(fn) {
        if (!this.hasGraph) this.regraph({ view: "flame" });
        if (!this.shown.functionCosts.total.samples[fn] && this.other) this.turnTo(null);
        const box = this.shown.widestBoxOf(fn);
        if (box) this.#reveal(box);
    }

    /** Gives the graph the other run's shape, and stays in place. @param {Box | null} box of that run */
    turnTo(box) {
        const { other, selectedBox } = this;
        if (!other) return;
        this.address.go({
            shape: other === this.analyses[0] ? "after" : "before",
            zoom: other.addressOf(this.twinOf(this.zoomed)),
            box: other.addressOf(selectedBox && this.twinOf(selectedBox)),
        });
        if (box) this.#reveal(box);
    }
}
