// Sentences about costs, for the tip, the status line and the details.
import { amount, counted, difference, percent, relativeChange } from "./format.js";
import { isBeyondNoise } from "./noise.js";

/**
 * @typedef {import("./costs.js").Cost} Cost
 * @typedef {import("./scene.js").Scene} Scene
 */

/** @param {Scene} scene @param {Cost} cost */
export function costText({ shown: { profile, costs } }, { period, samples }) {
    return `${percent(period, costs.total.period)} ` +
        `(${amount(profile, period)}, ${counted(samples, "sample")})`;
}

/** @param {Scene} scene @param {Cost} before @param {Cost} after */
export function changeText(scene, before, after) {
    const { profile } = scene.shown;
    const noise = isBeyondNoise(scene, before, after) ? "" : ", within noise";
    const size = before.period === after.period ? "no change"
        : `${difference(profile, before.period, after.period)}, ` +
          `${relativeChange(before.period, after.period)}${noise}`;
    return `${amount(profile, before.period)} → ${amount(profile, after.period)} (${size})`;
}

/** Says what each share is of. @param {Scene} scene @param {import("./boxes.js").Box} box */
export function boxFacts(scene, box) {
    const { zoomed, shown, isComparison } = scene;
    const twin = scene.twinOf(box);
    const hasSelf = !shown.isInverted && box.call > 0;
    const text = (/** @type {Cost} */ cost, /** @type {Cost | undefined | null} */ other) =>
        isComparison ? changeText(scene, ...scene.beforeAndAfter(cost, other)) : costText(scene, cost);
    const facts = [`${shown.isInverted && box.depth === 1 ? "Self" : "Total"} ${text(box, twin)}`];
    if (hasSelf) facts.push(`Self ${text(box.self, twin?.self)}`);
    if (zoomed.parent && box.depth > zoomed.depth && box.path.includes(zoomed))
        facts.push(`${percent(box.period, zoomed.period)} of ${scene.nameOf(zoomed)}`);
    return facts;
}
