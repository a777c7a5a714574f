// The processes and threads of a profile, as the timeline lists them and the graph groups them.
import { NONE } from "./profile.js";

/**
 * @typedef {import("./owners.js").Profile} Profile
 * @typedef {{index: number, name: string, id: number, period: number, process: Track | null,
 *     threads: Track[]}} Track
 * @typedef {ReturnType<typeof findTracks>} Tracks
 */

/** Its name, and what tells it from others of that name. @param {Track} track */
export function trackWords({ name, id, process }) {
    if (id === NONE) return [name];
    if (!process) return [name, `pid ${id}`];
    if (name !== process.name) return [name, id === process.id ? "main thread" : `tid ${id}`];
    return [id === process.id ? "main thread" : `thread ${id}`];
}

/** @param {Track} track */
export function trackLabel(track) {
    const [name, identity] = trackWords(track);
    return identity ? `${name} (${identity})` : name;
}

/** @param {string} name @param {number} id @param {Track | null} process @returns {Track} */
function newTrack(name, id, process) {
    return { index: NONE, name, id, period: 0, process, threads: [] };
}

/**
 * Lists each process, the busiest first, and after it its threads if it has several. `ofThread`
 * gives the narrowest track of each of the profile's threads.
 * @param {Profile} profile
 */
export function findTracks({ threads, stacks }) {
    const periods = new Float64Array(threads.length);
    stacks.thread.forEach((thread, stack) => (periods[thread] += stacks.period[stack]));
    /** @type {Map<string, Track>} */
    const known = new Map();
    /** @type {Track[]} */
    const owners = [];
    // The profile has a thread again for each name that it took. The busiest names the track.
    for (const index of [...threads.keys()].sort((a, b) => periods[b] - periods[a])) {
        if (!periods[index]) break;
        const { pid, tid, command, name } = threads[index];
        const [processKey, threadKey] = [`${pid} ${command}`, `${pid}/${tid} ${command}`];
        const process = known.get(processKey) ?? newTrack(command, pid, null);
        const thread = known.get(threadKey) ?? newTrack(name, tid, process);
        if (!known.has(threadKey)) process.threads.push(thread);
        known.set(processKey, process).set(threadKey, thread);
        process.period += periods[index];
        thread.period += periods[index];
        owners[index] = thread;
    }
    const busiestFirst = (/** @type {Track[]} */ tracks) =>
        tracks.sort((a, b) => b.period - a.period || a.id - b.id);
    const processes = busiestFirst([...known.values()].filter((track) => !track.process));
    for (const process of processes)
        process.threads = process.threads.length > 1 ? busiestFirst(process.threads) : [];
    const list = processes.flatMap((process) => [process, ...process.threads]);
    list.forEach((track, index) => (track.index = index));
    const ofThread = Int32Array.from(threads, (_, index) => {
        const owner = owners[index];
        return owner?.index === NONE ? (owner.process?.index ?? 0) : (owner?.index ?? 0);
    });
    return { list, processes, ofThread };
}
