// Regular expressions in linear time. The browser's own engine backtracks, so that (.*::)+S would
// freeze the page. It still checks the syntax, and says which characters a class holds.

/**
 * A step takes one character, or passes if its assertion holds, or has neither and only branches.
 * @typedef {{id: number, next: Step[], takes?: RegExp, asserts?: string}} Step
 * @typedef {(next: Step) => Step} Piece builds its steps ahead of `next`
 * @typedef {"edge" | "word" | "other"} Neighbour
 * @typedef {{steps: Step[], after: Neighbour, moves: Map<number, Progress>}} Progress
 */

const MOST_STEPS = 1000;
const MOST_REMEMBERED = 10000;
const END = -1;
const TOKEN = new RegExp(
    [/\[(?:\\.|[^\]])*\]/, /\((?:\?(?:<?[=!]|<.*?>|.*?:))?/, /(?:[*+?]|\{\d+,?\d*\})\??/,
        /\\(?:x[\da-f]{2}|u[\da-f]{4}|.)/, /./].map((part) => part.source).join("|"), "gis");

/** @param {string} token @returns {[number, number] | null} */
function repeatsOf(token) {
    const counted = /^\{(\d+)(,?)(\d*)\}/.exec(token);
    if (counted) return [+counted[1], counted[2] ? +(counted[3] || Infinity) : +counted[1]];
    if (token[0] === "?") return [0, 1];
    return token[0] === "*" || token[0] === "+" ? [+(token[0] === "+"), Infinity] : null;
}

/** @param {string} source @param {Step} accept */
function compile(source, accept) {
    const tokens = [...(source.match(TOKEN) ?? [])];
    let count = 0;

    /** @param {Omit<Step, "id">} fields @returns {Step} */
    function step(fields) {
        if (++count > MOST_STEPS) throw new SyntaxError("it is too long");
        return { id: count, ...fields };
    }

    /** @param {string} token @returns {Piece} */
    function atom(token) {
        if (/^(\(\?(?!:|<\w)|\\[1-9k])/.test(token))
            throw new SyntaxError(`${token} is not supported`);
        if (token[0] === "(") return alternatives();
        if (["^", "$", "\\b", "\\B"].includes(token))
            return (next) => step({ asserts: token, next: [next] });
        const takes = new RegExp(token, "i");
        return (next) => step({ takes, next: [next] });
    }

    /** @param {Piece} piece @param {number} least @param {number} most @returns {Piece} */
    function repeated(piece, least, most) {
        return (next) => {
            let first = step({ next: [next] });
            if (most === Infinity) first.next.push(piece(first));
            else for (let i = least; i < most; i++) first = step({ next: [piece(first), next] });
            for (let i = 0; i < least; i++) first = piece(first);
            return first;
        };
    }

    /** Reads past the parenthesis that closes them. @returns {Piece} */
    function alternatives() {
        /** @type {Piece[][]} */
        const choices = [[]];
        for (let token; (token = tokens.shift()) && token !== ")"; ) {
            const [pieces, repeats] = [choices[0], repeatsOf(token)];
            if (token === "|") choices.unshift([]);
            else if (repeats) pieces[0] = repeated(pieces[0], ...repeats);
            else pieces.unshift(atom(token));
        }
        return (next) => step({
            next: choices.map((pieces) => pieces.reduce((first, piece) => piece(first), next)),
        });
    }
    return alternatives()(accept);
}

/** Every step that follows from these between two characters.
 * @param {Step[]} steps @param {Neighbour} left @param {Neighbour} right */
function reachable(steps, left, right) {
    const isBoundary = (left === "word") !== (right === "word");
    /** @type {Record<string, boolean>} */
    const holds = { "^": left === "edge", $: right === "edge", "\\b": isBoundary, "\\B": !isBoundary };
    const found = new Set(steps);
    for (const { takes, asserts, next } of found)
        if (!takes && (!asserts || holds[asserts])) next.forEach((step) => found.add(step));
    return found;
}

/**
 * A test of whether a text holds a match, in either case. Throws a SyntaxError that gives the cause.
 * @param {string} source
 */
export function patternTest(source) {
    new RegExp(source);
    /** @type {Step} */
    const accept = { id: 0, next: [] };
    const start = compile(source, accept);
    /** @type {Progress} */
    const matched = { steps: [], after: "edge", moves: new Map() };
    const initial = { ...matched, moves: new Map() };
    /** @type {Map<string, Progress>} */
    const known = new Map();

    /** @param {Progress} from @param {number} code */
    function move(from, code) {
        const character = code === END ? "" : String.fromCharCode(code);
        const after = code === END ? "edge" : /\w/.test(character) ? "word" : "other";
        const found = reachable([start, ...from.steps], from.after, after);
        if (found.has(accept)) return matched;
        const passed = [...found].filter((step) => step.takes?.test(character));
        const key = `${after} ${passed.map((step) => step.id).sort()}`;
        if (known.size > MOST_REMEMBERED) [known, initial.moves].forEach((map) => map.clear());
        const to = known.get(key) ??
            { steps: passed.map((step) => step.next[0]), after, moves: new Map() };
        known.set(key, to);
        return to;
    }

    return (/** @type {string} */ text) => {
        /** @type {Progress} */
        let at = initial;
        for (let i = 0; i <= text.length && at !== matched; i++) {
            const code = i < text.length ? text.charCodeAt(i) : END;
            let to = at.moves.get(code);
            if (!to) at.moves.set(code, (to = move(at, code)));
            at = to;
        }
        return at === matched;
    };
}
