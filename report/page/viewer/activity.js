// How busy each track was over time, in the columns of the timeline.

/**
 * @typedef {import("./analysis.js").Analysis} Analysis
 * @typedef {ReturnType<typeof measureActivity>} Activity
 */

const MOST_COLUMNS = 400;
/** With fewer samples than this, a busy thread's columns would flicker between full and empty. */
const SAMPLES_IN_A_COLUMN = 4;

/**
 * Gives the first `trackCount` tracks each a height from 0 to 1, by column and then by category.
 * Threads share one scale, and so do processes. A thread's ends at one busy CPU, if not before.
 * @param {Analysis} analysis @param {number} from @param {number} to @param {number} trackCount
 */
export function measureActivity({ profile, tracks }, from, to, trackCount) {
    const { ticks, stacks, threads, tickLength, periodIsTime } = profile;
    const sum = (/** @type {Float64Array} */ amounts) => amounts.reduce((a, b) => a + b, 0);
    const interval = periodIsTime ? sum(stacks.period) / sum(stacks.samples) / tickLength : 0;
    const step = Math.ceil(Math.max((to - from) / MOST_COLUMNS, interval * SAMPLES_IN_A_COLUMN, 1));
    const columns = Math.ceil((to - from) / step);
    const depth = profile.categories.length;
    const listed = tracks.list.slice(0, trackCount);
    const heights = listed.map(() => new Float32Array(columns * depth));
    const trackOf = stacks.thread.map((thread) => tracks.ofThread[thread]);
    const processOf = trackOf.map((track) => tracks.list[track].process?.index ?? trackCount);
    const runs = stacks.thread.map((thread) => +!threads[thread].isWaiting);
    for (let tick = from; tick < to; tick++) {
        const column = Math.floor((tick - from) / step) * depth;
        const end = ticks.first[tick - ticks.from + 1];
        for (let entry = ticks.first[tick - ticks.from]; entry < end; entry++) {
            const stack = ticks.stack[entry];
            const [cell, period] = [column + stacks.category[stack], ticks.period[entry] * runs[stack]];
            if (trackOf[stack] < trackCount) heights[trackOf[stack]][cell] += period;
            if (processOf[stack] < trackCount) heights[processOf[stack]][cell] += period;
        }
    }
    const totals = heights.map((cells) => Float32Array.from({ length: columns }, (_, column) =>
        cells.subarray(column * depth, (column + 1) * depth).reduce((a, b) => a + b, 0)));
    const oneCpu = periodIsTime ? step * tickLength : Infinity;
    const peakOf = (/** @type {boolean} */ ofSeveral) => listed.reduce((peak, track) =>
        track.threads.length > 0 === ofSeveral ? Math.max(peak, ...totals[track.index]) : peak, 0);
    const [threadPeak, processPeak] = [Math.min(oneCpu, peakOf(false)), peakOf(true)];
    for (const { index, threads: own } of listed) {
        const peak = (own.length ? processPeak : threadPeak) || 1;
        heights[index] = heights[index].map(
            (period, cell) => period / Math.max(peak, totals[index][Math.floor(cell / depth)]));
    }
    return { step, columns, depth, heights };
}
