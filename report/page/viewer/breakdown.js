// A function's time, divided by line, by tier or by caller.
import { periodsByNode } from "./costs.js";
import { NONE } from "./profile.js";

/**
 * @typedef {import("./analysis.js").Analysis} Analysis
 * @typedef {{node: number, self: number, total: number}} Part `node` is one of those that it sums
 */

export class Breakdown {
    /**
     * @param {Analysis} analysis @param {number} fn
     * @param {import("./boxes.js").Box | null} box of the flame graph, to count only its calls
     */
    constructor(analysis, fn, box) {
        const { profile: { nodes, locations, stacks }, calls, costs } = analysis;
        const counted = box ? box.stacks : analysis.stacks;
        this.profile = analysis.profile;
        this.frame = calls.frame;
        this.totals = box ? periodsByNode(analysis.profile, costs, counted) : analysis.nodePeriods;
        /** @type {Map<number, number>} */
        this.selves = new Map();
        /** @type {number[]} */
        this.members = [];
        // By node, the nearest member at or above it.
        this.nearest = new Int32Array(nodes.count);
        for (let node = 0; node < nodes.count; node++) {
            const parent = nodes.parent[node];
            const isMember = locations.fn[nodes.location[node]] === fn && this.totals[node] > 0 &&
                calls.frame[node] === node && (!box || calls.ofNode[node] === box.call);
            this.nearest[node] = isMember ? node : parent === NONE ? NONE : this.nearest[parent];
            if (isMember) this.members.push(node);
        }
        for (const stack of counted) {
            const node = calls.frame[stacks.leaf[stack]];
            if (this.nearest[node] === node)
                this.selves.set(node, (this.selves.get(node) ?? 0) + costs.period[stack]);
        }
    }

    /** The largest first. A sample counts once towards a total, however deep the recursion.
     * @param {(node: number) => number} keyOf */
    by(keyOf) {
        const parents = this.profile.nodes.parent;
        /** @type {Map<number, Part>} */
        const parts = new Map();
        for (const node of this.members) {
            const key = keyOf(node);
            const part = parts.get(key) ?? { node, self: 0, total: 0 };
            parts.set(key, part);
            part.self += this.selves.get(node) ?? 0;
            let outer = this.nearest[parents[node]];
            while (outer !== NONE && keyOf(outer) !== key) outer = this.nearest[parents[outer]];
            if (outer === NONE) part.total += this.totals[node];
        }
        return [...parts.values()].sort((a, b) => b.total - a.total);
    }

    /** @param {"fn" | "tier" | "file" | "line" | "isInlined"} field @param {number} node */
    of(field, node) {
        return this.profile.locations[field][this.profile.nodes.location[node]];
    }

    /** @param {number} node */
    callerOf(node) {
        return this.frame[this.profile.nodes.parent[node]];
    }

    /** A number for the node's file and line. @param {number} node */
    placeOf(node) {
        return this.of("line", node) * this.profile.strings.length + this.of("file", node);
    }
}
