// Which functions and stacks match what the user typed.
import { stacksHolding } from "./calls.js";
import { placeText } from "./format.js";
import { patternTest } from "./pattern.js";

/** @typedef {NonNullable<ReturnType<typeof findMatches>>} Matches */

/**
 * Null if there is nothing to look for. A broken pattern has a `problem`, and matches nothing.
 * @param {import("./calls.js").Calls} calls @param {import("./profile.js").Func[]} functions
 * @param {string} text @param {boolean} isPattern
 */
export function findMatches(calls, functions, text, isPattern) {
    if (!text) return null;
    const lower = text.toLowerCase();
    let test = (/** @type {string} */ name) => name.toLowerCase().includes(lower);
    // A mere word would match all the functions of a file or a folder.
    const mayBeFile = !isPattern && /[./]/.test(text);
    let problem = "";
    try {
        if (isPattern) test = patternTest(text);
    } catch (error) {
        if (!(error instanceof SyntaxError)) throw error;
        // Browsers quote the pattern before the cause.
        problem = error.message.split(": ").at(-1) ?? "";
    }
    const byFunction = Uint8Array.from(functions, ({ name, file, line }) =>
        +(!problem && (test(name) || (mayBeFile && test(placeText(file, line))))));
    return { problem, byFunction, byStack: stacksHolding(calls, byFunction) };
}

/** @param {Matches} matches @param {Float64Array} periods by stack @param {Int32Array} stacks */
export function matchedPeriod({ byStack }, periods, stacks) {
    let sum = 0;
    for (let i = 0; i < stacks.length; i++) sum += byStack[stacks[i]] * periods[stacks[i]];
    return sum;
}
