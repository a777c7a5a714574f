// What the chosen samples cost: by stack, by node and by function.
import { NONE } from "./profile.js";

/**
 * @typedef {import("./profile.js").Profile} Profile
 * @typedef {import("./calls.js").Calls} Calls
 * @typedef {{samples: number, period: number}} Cost
 * @typedef {{samples: Float64Array, period: Float64Array}} Costs
 * @typedef {{from: number, to: number}} Stretch ticks, of which `to` is the first left out
 * @typedef {ReturnType<typeof costsByFunction>} FunctionCosts
 */

/** @type {Cost} */
export const NO_COST = { samples: 0, period: 0 };

/** @param {number} count @returns {Costs} */
function newCosts(count) {
    return { samples: new Float64Array(count), period: new Float64Array(count) };
}

/** @param {Costs} costs @param {number} index @returns {Cost} */
export function costAt({ samples, period }, index) {
    return { samples: samples[index], period: period[index] };
}

/** @param {Profile} profile @param {Stretch | null} stretch @param {boolean[]} isChosen by thread */
export function costsByStack({ stacks, ticks }, stretch, isChosen) {
    const { samples, period } = newCosts(stacks.count);
    if (stretch) {
        const end = ticks.first[stretch.to - ticks.from];
        for (let entry = ticks.first[stretch.from - ticks.from]; entry < end; entry++) {
            samples[ticks.stack[entry]] += ticks.samples[entry];
            period[ticks.stack[entry]] += ticks.period[entry];
        }
    } else {
        samples.set(stacks.samples);
        period.set(stacks.period);
    }
    const total = { ...NO_COST };
    for (let stack = 0; stack < stacks.count; stack++) {
        if (!isChosen[stacks.thread[stack]]) samples[stack] = period[stack] = 0;
        total.samples += samples[stack];
        total.period += period[stack];
    }
    return { samples, period, total };
}

/**
 * Sums over a tree, whose members each come after their parent.
 * @param {Int32Array} parent @param {Int32Array} leafOf by stack
 * @param {Float64Array} amounts by stack @param {Int32Array} stacks those to count
 */
export function totalsUp(parent, leafOf, amounts, stacks) {
    const totals = new Float64Array(parent.length);
    for (let i = 0; i < stacks.length; i++) totals[leafOf[stacks[i]]] += amounts[stacks[i]];
    for (let member = parent.length - 1; member > 0; member--)
        if (parent[member] !== NONE) totals[parent[member]] += totals[member];
    return totals;
}

/** @param {Profile} profile @param {Calls} calls @param {Costs} costs @param {Int32Array} stacks */
export function costsByFunction({ functions }, calls, costs, stacks) {
    const [self, total] = [newCosts(functions.length), newCosts(functions.length)];
    for (const kind of /** @type {const} */ (["samples", "period"])) {
        const [amounts, selves, totals] = [costs[kind], self[kind], total[kind]];
        const byCall = totalsUp(calls.parent, calls.ofStack, amounts, stacks);
        for (let call = 1; call < calls.count; call++)
            if (calls.isOutermost[call]) totals[calls.fn[call]] += byCall[call];
        for (let i = 0; i < stacks.length; i++) {
            const call = calls.ofStack[stacks[i]];
            if (call) selves[calls.fn[call]] += amounts[stacks[i]];
        }
    }
    return { self, total };
}

/** For each function, the category in which it spent most. @param {Profile} profile
 * @param {Float64Array} byNode */
export function mainCategories({ functions, categories, nodes, locations }, byNode) {
    const width = categories.length;
    const periods = new Float64Array(functions.length * width);
    for (let node = 0; node < nodes.count; node++) {
        const location = nodes.location[node];
        periods[locations.fn[location] * width + locations.category[location]] += byNode[node];
    }
    return Uint8Array.from(functions, (_, fn) => {
        let most = 0;
        for (let category = 1; category < width; category++)
            if (periods[fn * width + category] > periods[fn * width + most]) most = category;
        return most;
    });
}
