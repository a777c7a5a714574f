// Whether two runs differ by more than sampling explains, by the rule of report/compare/noise.c.

/**
 * @typedef {import("./costs.js").Cost} Cost
 * @typedef {import("./scene.js").Scene} Scene
 */

const DEVIATIONS_FOR_WHOLE = 1.645;
const DEVIATIONS_FOR_PART = 3;

/** @param {Cost} cost */
function meanPeriod({ period, samples }) {
    return period / (samples || 1);
}

/** @param {Scene} scene @param {Cost} before @param {Cost} after */
export function isBeyondNoise({ analyses }, before, after) {
    const [allAfter, allBefore] = analyses.map(({ costs }) => costs.total);
    const a = Math.max(meanPeriod(before), meanPeriod(allBefore));
    const b = Math.max(meanPeriod(after), meanPeriod(allAfter));
    const samples = before.samples + after.samples;
    const isWhole = samples === allBefore.samples + allAfter.samples;
    const noise = (isWhole ? DEVIATIONS_FOR_WHOLE : DEVIATIONS_FOR_PART) * Math.sqrt(samples * a * b);
    return Math.abs(after.period - before.period) > noise + Math.max(a, b);
}

/** The name of a colour in page.css. @param {Scene} scene @param {Cost} before @param {Cost} after */
export function colourOfChange(scene, before, after) {
    if (!isBeyondNoise(scene, before, after)) return "same";
    const size = Math.abs(after.period - before.period) / Math.max(before.period, after.period);
    return `${after.period > before.period ? "slower" : "faster"}-${size > 0.45 ? 3 : size > 0.2 ? 2 : 1}`;
}
