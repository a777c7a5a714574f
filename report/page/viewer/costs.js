// What the chosen samples cost: by stack, by node and by function.
import { NONE } from "./profile.js";

/**
 * @typedef {import("./owners.js").Profile} Profile
 * @typedef {import("./calls.js").Calls} Calls
 * @typedef {{samples: number, period: number}} Cost
 * @typedef {{samples: Float64Array, period: Float64Array}} Costs
 * @typedef {{from: number, to: number}} Stretch ticks, of which `to` is the first left out
 * @typedef {ReturnType<typeof costsByFunction>} FunctionCosts
 */

/** @type {Cost} */
export const NO_COST = { samples: 0, period: 0 };

/** @param {Costs} costs @param {number} index @returns {Cost} */
export function costAt({ samples, period }, index) {
    return { samples: samples[index], period: period[index] };
}

/** @param {Profile} profile @param {Stretch | null} stretch @param {boolean[]} isChosen by thread */
export function costsByStack({ stacks, ticks, longWaits, tickLength }, stretch, isChosen) {
    const [samples, period] = [new Float64Array(stacks.count), new Float64Array(stacks.count)];
    if (stretch) {
        const end = ticks.first[stretch.to - ticks.from];
        for (let entry = ticks.first[stretch.from - ticks.from]; entry < end; entry++) {
            samples[ticks.stack[entry]] += ticks.samples[entry];
            period[ticks.stack[entry]] += ticks.period[entry];
        }
        for (const wait of longWaits) {
            const part = Math.min(wait.time + wait.period, stretch.to * tickLength) -
                Math.max(wait.time, stretch.from * tickLength);
            if (part <= 0) continue;
            samples[wait.stack] += Math.round((wait.samples * part) / wait.period) || 1;
            period[wait.stack] += part;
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

/** Each with its callees. @param {Profile} profile @param {Costs} costs
 * @param {Int32Array} counted the stacks */
export function periodsByNode({ nodes: { parent }, stacks: { leaf } }, { period }, counted) {
    const totals = new Float64Array(parent.length);
    for (let i = 0; i < counted.length; i++) totals[leaf[counted[i]]] += period[counted[i]];
    for (let node = parent.length - 1; node > 0; node--)
        if (totals[node] && parent[node] !== NONE) totals[parent[node]] += totals[node];
    return totals;
}

/** @param {Float64Array} amounts @param {Int32Array} stacks */
export function runningSums(amounts, stacks) {
    const sums = new Float64Array(stacks.length + 1);
    for (let i = 0; i < stacks.length; i++) sums[i + 1] = sums[i] + amounts[stacks[i]];
    return sums;
}

/** @param {Float64Array} amounts @param {Int32Array} keys one for each amount, or NONE
 * @param {number} keyCount */
export function sumsByKey(amounts, keys, keyCount) {
    const sums = new Float64Array(keyCount);
    for (let i = 0; i < keys.length; i++) if (keys[i] !== NONE) sums[keys[i]] += amounts[i];
    return sums;
}

/** @param {Float64Array} amounts by stack @param {Calls} calls @param {number} functionCount */
function functionTotals(amounts, { stacks, runs }, functionCount) {
    const sums = runningSums(amounts, stacks);
    const totals = new Float64Array(functionCount);
    for (let i = 0; i < runs.length; i += 3) totals[runs[i]] += sums[runs[i + 2]] - sums[runs[i + 1]];
    return totals;
}

/** @param {Profile} profile @param {Calls} calls @param {Costs} costs */
export function costsByFunction({ functions: { length } }, calls, { samples, period }) {
    const leaves = calls.ofStack.map((call) => calls.fn[call]);
    return {
        self: { samples: sumsByKey(samples, leaves, length), period: sumsByKey(period, leaves, length) },
        total: { samples: functionTotals(samples, calls, length), period: functionTotals(period, calls, length) },
    };
}

/** For each function, the category in which it spent most. @param {Profile} profile
 * @param {Float64Array} byNode */
export function mainCategories({ functions, categories, nodes, locations }, byNode) {
    const byLocation = sumsByKey(byNode, nodes.location, locations.count);
    const width = categories.length;
    const cells = locations.fn.map((fn, location) => fn * width + locations.category[location]);
    const periods = sumsByKey(byLocation, cells, functions.length * width);
    return new Uint8Array(functions.length).map((_, fn) => {
        let most = 0;
        for (let category = 1; category < width; category++)
            if (periods[fn * width + category] > periods[fn * width + most]) most = category;
        return most;
    });
}
