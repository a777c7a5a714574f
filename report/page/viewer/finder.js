// The search field, what it found, and the steps from one matching function to the next.
import { byId, fieldById } from "./dom.js";
import { counted, percent } from "./format.js";
import { matchedPeriod } from "./search.js";

export class Finder {
    /** @param {import("./scene.js").Scene} scene */
    constructor(scene) {
        this.scene = scene;
        this.field = fieldById("search");
        this.field.addEventListener("input", () => scene.address.adjust({ find: this.field.value }));
        this.field.addEventListener("keydown", ({ key, shiftKey }) => {
            if (key === "Enter") this.#step(shiftKey ? -1 : 1);
        });
        byId("as-pattern").onclick = () =>
            scene.address.adjust({ as: scene.view.as === "pattern" ? "text" : "pattern" });
        byId("next-match").onclick = () => this.#step(1);
        byId("previous-match").onclick = () => this.#step(-1);
    }

    /** Those with chosen samples, the largest first. */
    get #found() {
        const { matches, shown: { functionCosts: { total } } } = this.scene;
        if (!matches) return [];
        return [...total.period.keys()].filter((fn) => matches.byFunction[fn] && total.samples[fn])
            .sort((a, b) => total.period[b] - total.period[a]);
    }

    /** @param {number} step */
    #step(step) {
        const { scene } = this;
        const found = this.#found;
        const at = scene.selectedBox || !scene.hasGraph ? found.indexOf(scene.selectedFunction) : -1;
        const fn = found.at(at < 0 ? Math.min(step, 0) : (at + step) % found.length);
        if (fn !== undefined) scene.hasGraph ? scene.revealFunction(fn) : scene.selectFunction(fn);
    }

    /** @param {import("./search.js").Matches} matches @param {number[]} found */
    #outcome(matches, found) {
        const { shown, zoomed, selectedFunction } = this.scene;
        if (matches.problem) return `Bad pattern: ${matches.problem}`;
        if (!found.length) return "No function matches";
        const share = (/** @type {Int32Array} */ stacks, /** @type {number} */ whole) =>
            percent(matchedPeriod(matches, shown.costs.period, stacks), whole);
        const { time, tracks, state } = shown.view;
        const at = found.indexOf(selectedFunction) + 1;
        return `${at ? `${at} of ` : ""}${counted(found.length, "function")}: ` +
            `${share(shown.stacks, shown.costs.total.period)} of ` +
            (time || tracks || state ? "the selection" : "all") +
            (zoomed.parent ? `, ${share(zoomed.stacks, zoomed.period)} of the zoomed box` : "");
    }

    show() {
        const { view, matches } = this.scene;
        const found = this.#found;
        if (this.field.value !== view.find) this.field.value = view.find;
        this.field.ariaInvalid = `${Boolean(matches?.problem)}`;
        byId("as-pattern").ariaPressed = `${view.as === "pattern"}`;
        byId("matched").textContent = matches && this.#outcome(matches, found);
        byId("match-steps").hidden = !found.length;
    }
}
