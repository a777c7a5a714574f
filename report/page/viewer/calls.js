// A profile's nodes, merged by function into a tree of calls. Call 0 stands for every process.
import { compareText, indexes, sortByKey } from "./order.js";
import { NONE } from "./profile.js";

/**
 * @typedef {import("./profile.js").Profile} Profile
 * @typedef {ReturnType<typeof mergeCalls>} Calls
 */

/** For each node, the nearest at or above it that is shown.
 * @param {Profile} profile @param {boolean} isJitOnly */
function shownFrames({ nodes, locations }, isJitOnly) {
    const frame = indexes(nodes.count);
    for (let node = 0; isJitOnly && node < nodes.count; node++) {
        if (nodes.parent[node] !== NONE && !locations.isOwn[nodes.location[node]])
            frame[node] = frame[nodes.parent[node]];
    }
    return frame;
}

/** @param {Profile} profile @param {Int32Array} frame */
function mergeNodes({ nodes, locations }, frame) {
    const ofNode = new Int32Array(nodes.count);
    const [parent, fn] = [new Int32Array(nodes.count + 1), new Int32Array(nodes.count + 1)];
    const shift = Math.clz32(nodes.count * 2 + 1);
    const slots = new Int32Array(2 ** (32 - shift));
    let count = 1;
    for (let node = 0; node < nodes.count; node++) {
        if (nodes.parent[node] === NONE) continue;
        const caller = (ofNode[node] = ofNode[nodes.parent[node]]);
        if (frame[node] !== node) continue;
        const callee = locations.fn[nodes.location[node]];
        let slot = Math.imul(Math.imul(callee, 0x85ebca6b) + caller, 0x9e3779b1) >>> shift;
        while (slots[slot] && (parent[slots[slot]] !== caller || fn[slots[slot]] !== callee))
            slot = (slot + 1) & (slots.length - 1);
        if (!slots[slot]) {
            parent[count] = caller;
            fn[count] = callee;
            slots[slot] = count++;
        }
        ofNode[node] = slots[slot];
    }
    return { count, parent, fn, ofNode };
}

/** New numbers for the calls, each before its callees, and those in the order of their names.
 * @param {ReturnType<typeof mergeNodes>} calls @param {Profile["functions"]} functions */
function numberInOrder({ count, parent, fn }, functions) {
    const rankOf = new Int32Array(functions.length);
    [...functions.keys()]
        .sort((a, b) => compareText(functions[a].name, functions[b].name))
        .forEach((index, rank) => (rankOf[index] = rank));
    const ranks = new Int32Array(count);
    const size = new Int32Array(count).fill(1);
    for (let call = count - 1; call > 0; call--) {
        size[parent[call]] += size[call];
        ranks[call] = rankOf[fn[call]];
    }
    const number = new Int32Array(count);
    const taken = new Int32Array(count).fill(1);
    const byName = sortByKey(indexes(count).subarray(1), ranks, functions.length);
    for (let i = 0; i < byName.length; i++) {
        const call = byName[i];
        number[call] = taken[parent[call]];
        taken[parent[call]] += size[call];
    }
    for (let call = 1; call < count; call++) number[call] += number[parent[call]];
    return { number, size };
}

/** The calls below `call` are those after it and before `end[call]`.
 * @param {Profile} profile @param {boolean} isJitOnly */
export function mergeCalls(profile, isJitOnly) {
    const frame = shownFrames(profile, isJitOnly);
    const merged = mergeNodes(profile, frame);
    const { count, ofNode } = merged;
    const { number, size } = numberInOrder(merged, profile.functions);
    const [parent, fn, end] = Array.from({ length: 3 }, () => new Int32Array(count));
    for (let call = 0; call < count; call++) {
        parent[number[call]] = call ? number[merged.parent[call]] : NONE;
        fn[number[call]] = call ? merged.fn[call] : NONE;
        end[number[call]] = number[call] + size[call];
    }
    for (let node = 0; node < ofNode.length; node++) ofNode[node] = number[ofNode[node]];

    // Only a function's outermost call on a stack counts towards its total.
    const isOutermost = new Uint8Array(count);
    const openUntil = new Int32Array(profile.functions.length);
    for (let call = 1; call < count; call++) {
        if (call < openUntil[fn[call]]) continue;
        isOutermost[call] = 1;
        openUntil[fn[call]] = end[call];
    }
    const ofStack = profile.stacks.leaf.map((leaf) => ofNode[leaf]);
    return { count, parent, fn, end, isOutermost, frame, ofNode, ofStack };
}

/** For each stack, whether it holds a wanted function.
 * @param {Calls} calls @param {Uint8Array} isWanted by function */
export function stacksHolding(calls, isWanted) {
    const holds = new Uint8Array(calls.count);
    for (let call = 1; call < calls.count; call++)
        holds[call] = holds[calls.parent[call]] | isWanted[calls.fn[call]];
    return calls.ofStack.map((call) => holds[call]);
}
