// The heading, the choices around the graph, and the status line below it.
import { byId, element, fieldById, fill, swatch } from "./dom.js";
import { boxFacts, changeText } from "./facts.js";
import { amount, baseName, counted, percent } from "./format.js";
import { ROLE } from "./owners.js";

/** @typedef {import("./scene.js").Scene} Scene */

/** @param {Scene} scene */
function summary(scene) {
    const [{ profile, costs: { total }, tracks, view }, before] = scene.analyses;
    if (before) return `${profile.event}: ${changeText(scene, before.costs.total, total)}`;
    const whole = tracks.processes.reduce((sum, { period }) => sum + period, 0);
    const isPart = view.time || view.tracks || view.state;
    return `${profile.event}: ${counted(total.samples, "sample")}, ${amount(profile, total.period)}` +
        (isPart ? ` selected (${percent(total.period, whole)} of the recording)` : "");
}

/** @param {Scene} scene */
function legend({ isComparison, shown: { profile } }) {
    const used = new Set(profile.stacks.category);
    const { category: categoryOf, role } = profile.locations;
    categoryOf.forEach((category, location) => role[location] === ROLE.standIn || used.add(category));
    const entries = isComparison ? [["faster-3", "faster"], ["same", "within noise"], ["slower-3", "slower"]]
        : profile.categories.filter((_, category) => used.has(category)).map((name) => [name, name]);
    if (!isComparison && profile.compilations.length) entries.push(["mark", "compilations"]);
    return entries.map(([colour, words]) => element("span", {}, swatch(colour), words));
}

export class Controls {
    /** @param {Scene} scene */
    constructor(scene) {
        this.scene = scene;
        const { profile, tracks } = scene.analyses[0];
        const titles = scene.analyses.map((analysis) => analysis.profile.title).reverse();
        document.title = `${titles.map(baseName).join(" → ")} · jitdump`;
        byId("title").textContent = titles.join(" → ");
        fill(byId("legend"), ...legend(scene));

        const states = [...new Set(profile.threads.map(({ state }) => state))].filter(Boolean).sort();
        byId("state").append(...states.map((state) => new Option(state, state)));
        byId("state").hidden = scene.isComparison || !states.length;
        byId("group").hidden = scene.isComparison || tracks.list.length < 2;
        byId("shapes").hidden = !scene.isComparison;
        byId("timeline").hidden = scene.isComparison;
        this.#listen();
    }

    #listen() {
        const { scene } = this;
        for (const choice of this.#choices("view"))
            choice.onclick = () => choice.value === scene.view.view || scene.regraph({ view: choice.value });
        for (const choice of this.#choices("shape"))
            choice.onclick = () => choice.value === scene.view.shape || scene.turnTo(null);
        byId("group").onchange = () => scene.regraph({ group: fieldById("group").value });
        byId("state").onchange = () => scene.address.go({ state: fieldById("state").value });
        byId("jit-only").onchange = () =>
            scene.regraph({ frames: fieldById("jit-only").checked ? "jit" : "all" });
        byId("zoom-reset").onclick = () => {
            scene.address.go({ zoom: "" });
            byId("graph").focus();
        };
        byId("show-help").onclick = () => /** @type {HTMLDialogElement} */ (byId("help")).showModal();
    }

    /** @param {"view" | "shape"} name */
    #choices(name) {
        return /** @type {NodeListOf<HTMLButtonElement>} */ (document.getElementsByName(name));
    }

    show() {
        const { scene } = this;
        const { view, hasGraph, zoomed, selectedBox, shown } = scene;
        for (const name of /** @type {const} */ (["view", "shape"]))
            for (const choice of this.#choices(name)) choice.ariaPressed = `${choice.value === view[name]}`;
        fieldById("group").value = view.group;
        fieldById("group").disabled = view.view !== "flame";
        fieldById("state").value = view.state;
        fieldById("jit-only").checked = view.frames === "jit";
        fieldById("zoom-reset").disabled = !zoomed.parent;
        byId("graph-scroller").hidden = !hasGraph;
        byId("table-scroller").hidden = hasGraph;
        byId("graph").ariaLabel = shown.isInverted ? "Inverted graph" : "Flame graph";
        byId("summary").textContent = summary(scene);
        byId("zoomed").textContent = zoomed.parent &&
            `Zoomed to ${percent(zoomed.period, shown.costs.total.period)}: ${scene.nameOf(zoomed)}`;
        byId("empty").hidden = shown.costs.total.samples > 0;
        const box = selectedBox ?? (zoomed.parent && zoomed);
        const status = box ? `${scene.nameOf(box)}: ${boxFacts(scene, box).join(" · ")}` : "";
        // A screen reader speaks each time that this is set.
        if (byId("status").textContent !== status) byId("status").textContent = status;
    }
}
