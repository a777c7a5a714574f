// Reads what report/page/ wrote into the page. Each reader has its writer in packing.c or ticks.c.

/**
 * @typedef {{name: string, file: string, line: number, module: string}} Func
 * @typedef {{pid: number, tid: number, command: string, name: string, state: string,
 *     isWaiting: boolean}} Thread
 * @typedef {{time: number, pid: number, fn: number, tier: number}} Compilation
 * @typedef {{file: string, isNewer: boolean, problem: string | null,
 *     lines: Record<string, string>}} Source
 * @typedef {{title: string, event: string, periodIsTime: boolean, periodUnit: number,
 *     tickLength: number, firstCompilation: number, categories: string[], tiers: string[],
 *     standInCategories: number[], strings: string[], sources: Source[] | undefined}} Tables
 * @typedef {ReturnType<typeof readProfile>} StoredProfile
 */

export const NONE = -1;

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const MORE_DIGITS = 32;

class Numbers {
    /** @param {string} text */
    constructor(text) {
        this.bytes = new TextEncoder().encode(text);
        this.at = 0;
        this.values = new Uint8Array(128);
        [...DIGITS].forEach((digit, value) => (this.values[digit.charCodeAt(0)] = value));
    }

    next() {
        for (let value = 0, scale = 1; ; scale *= MORE_DIGITS) {
            const digit = this.values[this.bytes[this.at++]];
            if (!(digit >= MORE_DIGITS)) return value + digit * scale;
            value += (digit - MORE_DIGITS) * scale;
        }
    }

    /** @template T @param {() => T} readItem */
    list(readItem) {
        return Array.from({ length: this.next() }, readItem);
    }
}

/**
 * Adds to `functions` those that it lacks, and gives each of this profile's its index there.
 * @param {Numbers} numbers @param {string[]} strings @param {Func[]} functions
 */
function readFunctions(numbers, strings, functions) {
    return numbers.list(() => {
        const same = numbers.next() - 1;
        if (same !== NONE) return same;
        const name = strings[numbers.next()];
        const module = strings[numbers.next()];
        const file = strings[numbers.next()];
        return functions.push({ name, module, file, line: numbers.next() }) - 1;
    });
}

/** @param {Numbers} numbers @param {number[]} functionIndexes */
function readLocations(numbers, functionIndexes) {
    const count = numbers.next();
    const [fn, category, tier, isInlined, role, file, line] = Array.from(
        { length: 7 }, () => new Int32Array(count));
    for (let i = 0; i < count; i++) {
        fn[i] = functionIndexes[numbers.next()];
        category[i] = numbers.next();
        const traits = numbers.next();
        tier[i] = traits >> 3;
        isInlined[i] = (traits >> 2) & 1;
        role[i] = traits & 3;
        file[i] = numbers.next();
        line[i] = numbers.next();
    }
    return { count, fn, category, tier, isInlined, role, file, line };
}

/** A node is one frame of a stack. Its parent has a lower index, and is NONE for a process.
 * @param {Numbers} numbers @param {number} locationCount */
function readNodes(numbers, locationCount) {
    const count = numbers.next();
    const parent = new Int32Array(count);
    const location = new Int32Array(count);
    const lastCallee = new Int32Array(locationCount + 1);
    // No tree that is merged from these has more leaves.
    let branchCount = 0;
    for (let node = 0; node < count; node++) {
        const head = numbers.next();
        if (head >>> 1 !== 1) branchCount++;
        parent[node] = head > 1 ? node - (head >>> 1) : NONE;
        const caller = head > 1 ? location[parent[node]] : locationCount;
        if (head & 1) lastCallee[caller] = numbers.next();
        location[node] = lastCallee[caller];
    }
    return { count, branchCount, parent, location };
}

/** @param {Numbers} numbers @param {string[]} strings @returns {Thread[]} */
function readThreads(numbers, strings) {
    return numbers.list(() => ({
        pid: numbers.next() | 0,
        tid: numbers.next() | 0,
        command: strings[numbers.next()],
        name: strings[numbers.next()],
        state: strings[numbers.next()],
        isWaiting: numbers.next() === 1,
    }));
}

/** @param {Numbers} numbers @param {number} periodUnit */
function readStacks(numbers, periodUnit) {
    const count = numbers.next();
    const [leaf, thread, category] = Array.from({ length: 3 }, () => new Int32Array(count));
    const [samples, period] = [new Float64Array(count), new Float64Array(count)];
    for (let i = 0; i < count; i++) {
        leaf[i] = numbers.next();
        thread[i] = numbers.next();
        category[i] = numbers.next();
        samples[i] = numbers.next();
        period[i] = numbers.next() * periodUnit;
    }
    return { count, leaf, thread, category, samples, period };
}

/** An entry is what one stack cost in one tick. Those of tick `t` begin at `first[t - from]`.
 * @param {Numbers} numbers @param {number} periodUnit */
function readTicks(numbers, periodUnit) {
    const [from, to, entryCount] = [numbers.next(), numbers.next(), numbers.next()];
    const first = new Int32Array(to - from + 1);
    const stack = new Int32Array(entryCount);
    const [samples, period] = [new Float64Array(entryCount), new Float64Array(entryCount)];
    let [lastSamples, lastPeriod] = [0, 0];
    for (let tick = 0; tick < to - from; tick++) {
        first[tick + 1] = first[tick] + numbers.next();
        for (let entry = first[tick]; entry < first[tick + 1]; entry++) {
            const head = numbers.next();
            if (head & 1) {
                lastSamples = numbers.next();
                lastPeriod = numbers.next() * periodUnit;
            }
            stack[entry] = head >>> 1;
            samples[entry] = lastSamples;
            period[entry] = lastPeriod;
        }
    }
    return { from, to, first, stack, samples, period };
}

/** Those that last past their tick are in no tick's entries.
 * @param {Numbers} numbers @param {number} periodUnit */
function readLongWaits(numbers, periodUnit) {
    let time = 0;
    return numbers.list(() => ({
        time: (time += numbers.next()),
        stack: numbers.next(),
        samples: numbers.next(),
        period: numbers.next() * periodUnit,
    }));
}

/** @param {Numbers} numbers @param {number[]} functionIndexes
 * @param {number} microseconds the time of the first @returns {Compilation[]} */
function readCompilations(numbers, functionIndexes, microseconds) {
    return numbers.list(() => ({
        time: (microseconds += numbers.next()) * 1000,
        pid: numbers.next() | 0,
        fn: functionIndexes[numbers.next()],
        tier: numbers.next(),
    }));
}

/** @param {Element} element @param {Func[]} functions */
function readProfile(element, functions) {
    /** @type {Tables} */
    const tables = JSON.parse(element.nextElementSibling?.textContent ?? "");
    const numbers = new Numbers(element.textContent);
    const functionIndexes = readFunctions(numbers, tables.strings, functions);
    const locations = readLocations(numbers, functionIndexes);
    return {
        ...tables,
        functions,
        locations,
        nodes: readNodes(numbers, locations.count),
        threads: readThreads(numbers, tables.strings),
        stacks: readStacks(numbers, tables.periodUnit),
        ticks: readTicks(numbers, tables.periodUnit),
        longWaits: readLongWaits(numbers, tables.periodUnit),
        compilations: readCompilations(numbers, functionIndexes, tables.firstCompilation),
    };
}

/** One profile, or those after and before a change. They share one list of functions. */
export function readProfiles() {
    /** @type {Func[]} */
    const functions = [];
    return [...document.querySelectorAll("script.profile")].map(
        (element) => readProfile(element, functions));
}
