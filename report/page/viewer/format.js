// Numbers and names as people read them.

/** @typedef {import("./owners.js").Profile} Profile */

const GROUPED = new Intl.NumberFormat("en");

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
    return `${GROUPED.format(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} part @param {number} whole */
export function percent(part, whole) {
    const share = whole ? (100 * part) / whole : 0;
    return part && share < 0.005 ? "<0.01%" : `${share.toFixed(2)}%`;
}

/** A time, or a count of events. @param {Profile} profile @param {number} period */
export function amount({ periodIsTime }, period) {
    if (!periodIsTime) return GROUPED.format(period);
    if (period >= 1e9) return `${(period / 1e9).toFixed(2)} s`;
    return period && period < 1e5 ? `${(period / 1e3).toFixed(1)} µs` : `${(period / 1e6).toFixed(1)} ms`;
}

/** @param {Profile} profile @param {number} before @param {number} after */
export function difference(profile, before, after) {
    return `${after < before ? "−" : "+"}${amount(profile, Math.abs(after - before))}`;
}

/** @param {number} before @param {number} after */
export function relativeChange(before, after) {
    if (!before || !after) return before ? "gone" : after ? "new" : "";
    return `${after < before ? "−" : "+"}${(Math.abs(after / before - 1) * 100).toFixed(1)}%`;
}

/** With as many decimals as a tick needs, and no unit. @param {Profile} profile @param {number} tick */
export function secondsAt({ tickLength }, tick) {
    return ((tick * tickLength) / 1e9).toFixed(Math.max(0, 9 - Math.round(Math.log10(tickLength))));
}

/** @param {string} path */
export function baseName(path) {
    return path.slice(path.lastIndexOf("/") + 1);
}

/** @param {string} file @param {number} line */
export function placeText(file, line) {
    return line ? `${file}:${line}` : file;
}

/** In short, where a function is defined. @param {import("./profile.js").Func} func */
export function homeOf({ file, line, module }) {
    return file ? placeText(baseName(file), line) : baseName(module);
}
