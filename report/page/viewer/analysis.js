// Everything that follows from a profile and a view, each part worked out when it is first needed.
import { flameTree, invertedTree } from "./boxes.js";
import { mergeCalls, stacksHolding } from "./calls.js";
import { costsByFunction, costsByStack, mainCategories, periodsByNode, sumsByKey } from "./costs.js";
import { clamp, sortByKey } from "./order.js";
import { findTracks } from "./tracks.js";

/**
 * @typedef {import("./address.js").View} View
 * @typedef {import("./boxes.js").Box} Box
 * @typedef {import("./owners.js").Profile} Profile
 */

/**
 * Calls `work` again only when the arguments are other than last time.
 * @template {unknown[]} A @template R @param {(...values: A) => R} work
 */
export function remembering(work) {
    /** @type {{values: A, result: R} | undefined} */
    let last;
    return (/** @type {A} */ ...values) => {
        if (!last || last.values.some((value, i) => value !== values[i]))
            last = { values, result: work(...values) };
        return last.result;
    };
}

/** Reads "FROM,TO" in seconds, either of which may be empty. @param {Profile} profile
 * @param {string} text */
export function stretchOf({ ticks, tickLength }, text) {
    const ends = text.split(",").map((end, i) =>
        end ? Math.round((+end * 1e9) / tickLength) : [ticks.from, ticks.to][i]);
    if (ends.length !== 2 || ends.some(Number.isNaN)) return null;
    const from = clamp(ends[0], ticks.from, ticks.to);
    return { from, to: clamp(ends[1], from, ticks.to) };
}

export class Analysis {
    /** @param {Profile} profile @param {View} view */
    constructor(profile, view) {
        this.profile = profile;
        this.view = view;
        this.tracks = findTracks(profile);
    }

    get isInverted() {
        return this.view.view === "inverted";
    }

    get stretch() {
        return stretchOf(this.profile, this.view.time);
    }

    get chosenTracks() {
        return this.view.tracks.split(",").flatMap((index) =>
            /^\d+$/.test(index) ? (this.tracks.list[+index] ?? []) : []);
    }

    #allCalls = remembering(mergeCalls);
    #jitCalls = remembering(mergeCalls);
    get jitCalls() {
        return this.#jitCalls(this.profile, true);
    }

    get calls() {
        return this.view.frames === "jit" ? this.jitCalls : this.#allCalls(this.profile, false);
    }

    #costs = remembering(/** @type {(...choice: string[]) => ReturnType<typeof costsByStack>} */ (() => {
        const chosen = new Set(this.chosenTracks.flatMap((track) => [track, ...track.threads]));
        const isChosen = this.profile.threads.map(({ state }, thread) =>
            (!chosen.size || chosen.has(this.tracks.list[this.tracks.ofThread[thread]])) &&
            (!this.view.state || this.view.state === state));
        return costsByStack(this.profile, this.stretch, isChosen);
    }));
    get costs() {
        return this.#costs(this.view.time, this.view.tracks, this.view.state);
    }

    /** The track that has a row at this depth above the stack's frames.
     * @param {number} stack @param {number} depth @param {string} group */
    #groupOf(stack, depth, group) {
        const track = this.tracks.list[this.tracks.ofThread[this.profile.stacks.thread[stack]]];
        if (depth === 0 && group !== "none") return track.process ?? track;
        return depth === 1 && group === "thread" && track.process ? track : undefined;
    }

    #ordered = remembering((/** @type {Analysis["calls"]} */ calls, /** @type {string} */ group) => {
        const groups = calls.ofStack.map((_, stack) =>
            (this.#groupOf(stack, 1, group) ?? this.#groupOf(stack, 0, group))?.index ?? 0);
        return sortByKey(calls.stacks, groups, this.tracks.list.length);
    });
    #stacks = remembering((/** @type {Int32Array} */ all, /** @type {Float64Array} */ samples) =>
        all.filter((stack) => samples[stack] > 0));
    /** Those with chosen samples, in the order of the flame graph. */
    get stacks() {
        return this.#stacks(this.#ordered(this.calls, this.view.group), this.costs.samples);
    }

    /** @param {Int32Array} stacks @param {boolean} isInverted */
    #treeOf = (stacks, isInverted) => {
        const { calls, costs, view } = this;
        if (isInverted) return invertedTree(calls, costs, stacks);
        return flameTree(calls, costs, stacks, (stack, depth) => this.#groupOf(stack, depth, view.group));
    };
    #root = remembering(this.#treeOf);
    get root() {
        return this.#root(this.stacks, this.isInverted);
    }

    #functionCosts = remembering(costsByFunction);
    get functionCosts() {
        return this.#functionCosts(this.profile, this.calls, this.costs);
    }

    /** By function: the time in one of the user's, with that of the builtins and native code under it. */
    get chargedPeriods() {
        return sumsByKey(this.costs.period, this.profile.stacks.owner, this.profile.functions.length);
    }

    #nodePeriods = remembering((/** @type {Analysis["costs"]} */ costs) =>
        periodsByNode(this.profile, costs, this.stacks));
    get nodePeriods() {
        return this.#nodePeriods(this.costs);
    }

    #categories = remembering((/** @type {Float64Array} */ byNode) => mainCategories(this.profile, byNode));
    /** By function. */
    get categories() {
        return this.#categories(this.nodePeriods);
    }

    /** A box is known by one of its stacks and its depth, which is shorter than its path.
     * @param {Box | null} box */
    addressOf(box) {
        return box?.parent ? `${box.stacks[0]}.${box.depth}` : "";
    }

    /** The box at an address. If it has no chosen samples, the nearest above it that has.
     * @param {string} address */
    boxAt(address) {
        const [stack, depth] = address.split(".").map(Number);
        const { calls, root } = this;
        const path = [];
        for (let call = calls.ofStack[stack]; call > 0; call = calls.parent[call])
            path.push(calls.fn[call]);
        if (this.isInverted) path.reverse();
        let box = root;
        while (stack in calls.ofStack && box.depth < depth) {
            const track = !this.isInverted && this.#groupOf(stack, box.depth, this.view.group);
            const child = track ? box.children.find((other) => other.track === track)
                : box.childFor(path.pop() ?? NaN);
            if (!child) break;
            box = child;
        }
        return box;
    }

    /** Null if it has no chosen samples. @param {number} fn */
    widestBoxOf(fn) {
        const isWanted = new Uint8Array(this.profile.functions.length);
        isWanted[fn] = 1;
        const holds = stacksHolding(this.calls, isWanted);
        const waiting = [this.#treeOf(this.stacks.filter((stack) => holds[stack]), this.isInverted)];
        let widest = null;
        for (let box; (box = waiting.pop()); ) {
            if (widest && box.period <= widest.period) continue;
            if (box.fn === fn) widest = box;
            else for (const child of [...box.children].sort((a, b) => a.period - b.period)) waiting.push(child);
        }
        return widest && this.boxAt(this.addressOf(widest));
    }
}
