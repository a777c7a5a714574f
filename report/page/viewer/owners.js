// What "JIT only" leaves of each stack. It is what keep_own_functions() leaves for --jit-only.
import { NONE } from "./profile.js";

/**
 * @typedef {import("./profile.js").StoredProfile} StoredProfile
 * @typedef {ReturnType<typeof withOwners>} Profile
 */

/** Of a location. A label, such as [cut stack], is no code. packing.c writes the first three. */
export const ROLE = { other: 0, own: 1, label: 2, standIn: 3 };

/** @param {Int32Array} first @param {number[]} rest */
function joined(first, rest) {
    const all = new Int32Array(first.length + rest.length);
    all.set(first);
    all.set(rest, first.length);
    return all;
}

/** @param {StoredProfile} profile @param {number} firstStandIn the function for the first category */
function locationsWithStandIns({ locations, categories, strings }, firstStandIn) {
    /** @param {Exclude<keyof locations, "count">} field @param {(category: number) => number} value */
    const more = (field, value) => joined(locations[field], categories.map((_, category) => value(category)));
    return {
        count: locations.count + categories.length,
        fn: more("fn", (category) => firstStandIn + category),
        category: more("category", (category) => category),
        role: more("role", () => ROLE.standIn),
        file: more("file", () => strings.indexOf("")),
        line: more("line", () => 0),
        tier: more("tier", () => 0),
        isInlined: more("isInlined", () => 0),
    };
}

/**
 * Gives each stack its owner: the innermost of the user's functions. A stack with none gets one
 * more node, which stands in for it in "JIT only" and is hidden otherwise.
 * @param {StoredProfile} profile @param {number} firstStandIn
 */
function withOwners(profile, firstStandIn) {
    const { stacks, nodes, locations, standInCategories } = profile;
    const roleOf = (/** @type {number} */ node) => locations.role[nodes.location[node]];
    const owner = stacks.leaf.map((node) => {
        while (node !== NONE && roleOf(node) !== ROLE.own) node = nodes.parent[node];
        return node === NONE ? NONE : locations.fn[nodes.location[node]];
    });
    /** @type {number[][]} */
    const [parents, standIns] = [[], []];
    const leaf = stacks.leaf.map((node, stack) => {
        if (owner[stack] !== NONE || roleOf(node) === ROLE.label) return node;
        standIns.push(locations.count + standInCategories[stacks.category[stack]]);
        return nodes.count + parents.push(node) - 1;
    });
    return {
        ...profile,
        stacks: { ...stacks, leaf, owner },
        locations: locationsWithStandIns(profile, firstStandIn),
        nodes: {
            count: nodes.count + parents.length,
            branchCount: nodes.branchCount + parents.length,
            parent: joined(nodes.parent, parents),
            location: joined(nodes.location, standIns),
        },
    };
}

/** @param {StoredProfile[]} profiles */
export function findOwners(profiles) {
    const [{ functions, categories }] = profiles;
    const first = functions.length;
    functions.push(...categories.map((name) => ({ name: `[${name}]`, module: "", file: "", line: 0 })));
    return profiles.map((profile) => withOwners(profile, first));
}
