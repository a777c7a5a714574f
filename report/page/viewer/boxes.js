// The boxes of the two graphs. A box finds its children only when something asks for them.
import { runningSums } from "./costs.js";
import { firstWhere } from "./order.js";
import { NONE } from "./profile.js";

/**
 * @typedef {import("./calls.js").Calls} Calls
 * @typedef {import("./costs.js").Costs} Costs
 * @typedef {import("./tracks.js").Track} Track
 * @typedef {(box: Box) => Box[]} Splitter
 */

export class Box {
    /** @param {Box | null} parent @param {Splitter} split @param {Int32Array} stacks */
    constructor(parent, split, stacks) {
        this.parent = parent;
        /** @type {number} */
        this.depth = parent ? parent.depth + 1 : 0;
        this.split = split;
        // Its stacks are those from `low` to `high` of these.
        this.allStacks = stacks;
        this.low = 0;
        this.high = stacks.length;
        this.fn = NONE;
        this.call = 0;
        /** @type {Track | null} */
        this.track = null;
        this.samples = 0;
        this.period = 0;
        /** @type {Box[] | null} */
        this.knownChildren = null;
        /** @type {Map<number, Box> | null} */
        this.knownCallees = null;
    }

    get stacks() {
        return this.allStacks.subarray(this.low, this.high);
    }

    get children() {
        return (this.knownChildren ??= this.split(this));
    }

    get self() {
        const cost = { samples: this.samples, period: this.period };
        for (const child of this.children) {
            cost.samples -= child.samples;
            cost.period -= child.period;
        }
        return cost;
    }

    /** From the root to this box. */
    get path() {
        const path = [];
        for (let box = /** @type {Box | null} */ (this); box; box = box.parent) path.push(box);
        return path.reverse();
    }

    /** @param {number} fn */
    childFor(fn) {
        this.knownCallees ??= new Map(this.children.map((child) => [child.fn, child]));
        return this.knownCallees.get(fn) ?? null;
    }

    /** The box with the same functions above it under another root. @param {Box} root */
    twinUnder(root) {
        return this.path.slice(1).reduce(
            (/** @type {Box | null} */ twin, box) => twin && twin.childFor(box.fn), root);
    }
}

/**
 * Callers above their callees.
 * @param {Calls} calls @param {Costs} costs
 * @param {Int32Array} stacks in the order of their groups, and then of their calls
 * @param {(stack: number, depth: number) => Track | undefined} groupOf for the rows of tracks
 */
export function flameTree(calls, costs, stacks, groupOf) {
    const samples = runningSums(costs.samples, stacks);
    const period = runningSums(costs.period, stacks);

    /** @param {Box | null} parent @param {number} low @param {number} high */
    function part(parent, low, high) {
        const box = new Box(parent, split, stacks);
        box.low = low;
        box.high = high;
        box.samples = samples[high] - samples[low];
        box.period = period[high] - period[low];
        return box;
    }

    /** @type {Splitter} */
    function splitByTrack(box) {
        const children = [];
        for (let low = box.low; low < box.high; ) {
            const track = groupOf(stacks[low], box.depth) ?? null;
            const high = firstWhere(low, box.high, (i) => groupOf(stacks[i], box.depth) !== track);
            children.push(Object.assign(part(box, low, high), { track }));
            low = high;
        }
        return children;
    }

    /** @type {Splitter} */
    function split(box) {
        if (!box.call && box.low < box.high && groupOf(stacks[box.low], box.depth))
            return splitByTrack(box);
        const children = [];
        let low = firstWhere(box.low, box.high, (i) => calls.ofStack[stacks[i]] > box.call);
        for (let call = box.call + 1; low < box.high; call = calls.end[call]) {
            const end = calls.end[call];
            if (calls.ofStack[stacks[low]] >= end) continue;
            const child = part(box, low,
                firstWhere(low, box.high, (i) => calls.ofStack[stacks[i]] >= end));
            child.call = call;
            child.fn = calls.fn[call];
            children.push(child);
            low = child.high;
        }
        return children;
    }
    return part(null, 0, stacks.length);
}

/**
 * The functions that ran, each above its callers, the largest first.
 * @param {Calls} calls @param {Costs} costs @param {Int32Array} chosen its stacks
 */
export function invertedTree(calls, costs, chosen) {
    const stacks = chosen.slice();
    // By stack, the call that the next split looks at. Each stack is in one box that awaits one.
    const next = calls.ofStack.slice();

    /** @type {Splitter} */
    function split(box) {
        const members = box.stacks.slice();
        /** @type {Map<number, Box>} */
        const byFunction = new Map();
        const owners = Array.from(members, (stack) => {
            const fn = calls.fn[next[stack]];
            let child = byFunction.get(fn);
            if (!child) {
                byFunction.set(fn, (child = new Box(box, split, stacks)));
                child.fn = fn;
                child.high = 0;
            }
            child.high++;
            child.samples += costs.samples[stack];
            child.period += costs.period[stack];
            next[stack] = calls.parent[next[stack]];
            return child;
        });
        let low = box.low;
        for (const child of byFunction.values()) {
            const count = child.high;
            child.low = child.high = low;
            low += count;
        }
        owners.forEach((child, i) => (stacks[child.high++] = members[i]));
        byFunction.delete(NONE);
        return [...byFunction.values()].sort((a, b) => b.period - a.period || a.fn - b.fn);
    }

    const root = new Box(null, split, stacks);
    root.samples = runningSums(costs.samples, stacks)[stacks.length];
    root.period = runningSums(costs.period, stacks)[stacks.length];
    return root;
}
