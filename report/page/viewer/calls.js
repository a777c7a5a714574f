// A profile's nodes, merged by function into a tree of calls. Call 0 stands for every process.
import { compareText, indexes, sortByKey } from "./order.js";
import { ROLE } from "./owners.js";
import { NONE } from "./profile.js";

/**
 * @typedef {import("./owners.js").Profile} Profile
 * @typedef {ReturnType<typeof mergeCalls>} Calls
 */

/** For each node, the nearest at or above it that is shown.
 * @param {Profile} profile @param {boolean} isJitOnly */
function shownFrames({ nodes, locations }, isJitOnly) {
    const frame = indexes(nodes.count);
    const hidden = isJitOnly ? ROLE.other : ROLE.standIn;
    for (let node = 0; node < nodes.count; node++) {
        if (nodes.parent[node] !== NONE && locations.role[nodes.location[node]] === hidden)
            frame[node] = frame[nodes.parent[node]];
    }
    return frame;
}

/** Most calls have one callee, so only the further ones go in a hash table.
 * @param {Profile} profile @param {Int32Array} frame */
function mergeNodes({ nodes, locations }, frame) {
    const ofNode = new Int32Array(nodes.count);
    const [parent, fn, firstCallee] = Array.from({ length: 3 }, () => new Int32Array(nodes.count + 1));
    const shift = Math.clz32(nodes.branchCount * 2 + 1);
    const slots = new Int32Array(2 ** (32 - shift));
    let count = 1;
    for (let node = 0; node < nodes.count; node++) {
        if (nodes.parent[node] === NONE) continue;
        const caller = (ofNode[node] = ofNode[nodes.parent[node]]);
        if (frame[node] !== node) continue;
        const callee = locations.fn[nodes.location[node]];
        let call = (firstCallee[caller] ||= count);
        if (call < count && fn[call] !== callee) {
            let slot = Math.imul(Math.imul(callee, 0x85ebca6b) + caller, 0x9e3779b1) >>> shift;
            while (slots[slot] && (parent[slots[slot]] !== caller || fn[slots[slot]] !== callee))
                slot = (slot + 1) & (slots.length - 1);
            call = slots[slot] ||= count;
        }
        if (call === count) {
            parent[count] = caller;
            fn[count++] = callee;
        }
        ofNode[node] = call;
    }
    return { count, parent, fn, ofNode };
}

/** @param {Int32Array} parent @param {number} count */
function treeSizes(parent, count) {
    const size = new Int32Array(count).fill(1);
    for (let call = count - 1; call > 0; call--) size[parent[call]] += size[call];
    return size;
}

/** New numbers for the calls, each before its callees, and those in the order of their names.
 * @param {ReturnType<typeof mergeNodes>} calls @param {Int32Array} size @param {Int32Array} rankOf */
function numberInOrder({ count, parent, fn }, size, rankOf) {
    const siblings = [];
    for (let call = 1; call < count; call++) if (size[parent[call]] > size[call] + 1) siblings.push(call);
    const ranks = Int32Array.from(siblings, (call) => rankOf[fn[call]]);
    const [number, taken] = [new Int32Array(count), new Int32Array(count)];
    for (const i of sortByKey(indexes(siblings.length), ranks, rankOf.length)) {
        const call = siblings[i];
        number[call] = taken[parent[call]];
        taken[parent[call]] += size[call];
    }
    for (let call = 1; call < count; call++) number[call] += number[parent[call]] + 1;
    return number;
}

/** @param {Profile["functions"]} functions */
function nameRanks(functions) {
    const rankOf = new Int32Array(functions.length);
    [...functions.keys()]
        .sort((a, b) => compareText(functions[a].name, functions[b].name))
        .forEach((index, rank) => (rankOf[index] = rank));
    return rankOf;
}

/** The calls below `call` are those after it and before `end[call]`.
 * @param {Profile} profile @param {Int32Array} frame */
function orderedCalls(profile, frame) {
    const merged = mergeNodes(profile, frame);
    const { count, ofNode } = merged;
    const size = treeSizes(merged.parent, count);
    const number = numberInOrder(merged, size, nameRanks(profile.functions));
    const [parent, fn, end] = Array.from({ length: 3 }, () => new Int32Array(count));
    for (let call = 0; call < count; call++) {
        parent[number[call]] = call ? number[merged.parent[call]] : NONE;
        fn[number[call]] = call ? merged.fn[call] : NONE;
        end[number[call]] = number[call] + size[call];
    }
    for (let node = 0; node < ofNode.length; node++) ofNode[node] = number[ofNode[node]];
    return { count, parent, fn, end, ofNode };
}

/**
 * With the stacks in the order of their calls, a function's total is a sum over runs of them. Each
 * run is three numbers: the function, its first stack and the one after its last.
 * @param {ReturnType<typeof orderedCalls>} calls @param {Int32Array} ends the call of each, in order
 * @param {number} functionCount
 */
function runsOfStacks({ count, fn, end }, ends, functionCount) {
    const before = new Int32Array(count + 1);
    for (let call = 1, passed = 0; call <= count; call++) {
        while (passed < ends.length && ends[passed] < call) passed++;
        before[call] = passed;
    }
    const runs = new Int32Array(count * 3);
    const openUntil = new Int32Array(functionCount);
    let length = 0;
    for (let call = 1; call < count; call++) {
        // Only a function's outermost call on a stack counts.
        if (call < openUntil[fn[call]]) continue;
        openUntil[fn[call]] = end[call];
        runs[length++] = fn[call];
        runs[length++] = before[call];
        runs[length++] = before[end[call]];
    }
    return runs.subarray(0, length);
}

/** @param {Profile} profile @param {boolean} isJitOnly */
export function mergeCalls(profile, isJitOnly) {
    const frame = shownFrames(profile, isJitOnly);
    const calls = orderedCalls(profile, frame);
    const ofStack = profile.stacks.leaf.map((leaf) => calls.ofNode[leaf]);
    const stacks = sortByKey(indexes(ofStack.length), ofStack, calls.count);
    const runs = runsOfStacks(calls, stacks.map((stack) => ofStack[stack]), profile.functions.length);
    return { ...calls, frame, ofStack, stacks, runs };
}

/** For each stack, whether it holds a wanted function.
 * @param {Calls} calls @param {Uint8Array} isWanted by function */
export function stacksHolding({ stacks, runs }, isWanted) {
    const holds = new Uint8Array(stacks.length);
    for (let i = 0, passed = 0; i < runs.length; i += 3) {
        if (!isWanted[runs[i]]) continue;
        for (passed = Math.max(passed, runs[i + 1]); passed < runs[i + 2]; passed++) holds[stacks[passed]] = 1;
    }
    return holds;
}
