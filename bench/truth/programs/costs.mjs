// Known costs for Node, Deno and Bun. ../plan.py describes the arguments and the output.
import fs from "node:fs";
import process from "node:process";

const random = fs.openSync("/dev/urandom", "r");
const buffer = new Uint8Array(4096);
const lock = new Int32Array(new SharedArrayBuffer(4));
let state = 1;

/** @type {(x: number, count: number) => number} */
function spin(x, count) {
    for (let i = 0; i < count; i++) x = (Math.imul(x ^ (x >>> 15), 40503) + i) | 0;
    return x;
}

/** @type {(x: number, count: number) => number} */
function cost_major(x, count) {
    for (let i = 0; i < count; i++) x = (Math.imul(x ^ (x >>> 13), 40505) + i) | 0;
    return x;
}

/** @type {(x: number, count: number) => number} */
function cost_minor(x, count) {
    for (let i = 0; i < count; i++) x = (Math.imul(x ^ (x >>> 11), 40507) + i) | 0;
    return x;
}

/** @type {(major: number, minor: number) => void} */
function inlining(major, minor) {
    let x = state;
    for (let i = 0; i < 10000; i++) x = cost_minor(cost_major(x, major), minor);
    state = x;
}

/** @type {(depth: number) => number} */
function descend(depth) {
    return depth ? Math.imul(descend(depth - 1), 3) ^ depth : spin(state, 5000000);
}

function cost_deep() {
    state = descend(100);
}

function cost_seldom() {
    state = spin(state, 10000000);
}

function cost_syscalls() {
    for (let i = 0; i < 500; i++) fs.readSync(random, buffer);
}

function cost_waiting() {
    Atomics.wait(lock, 0, 0, 23);
}

function threadTime() {
    // Node 20 has no clock for one thread. Asking for the process's time updates this file.
    process.cpuUsage();
    return parseInt(fs.readFileSync("/proc/thread-self/schedstat", "latin1"));
}

/** @type {Record<string, () => void>} */
const steps = {
    major: () => inlining(500, 0),
    minor: () => inlining(0, 500),
    deep: cost_deep,
    seldom: cost_seldom,
    syscalls: cost_syscalls,
    waiting: cost_waiting,
};
const [clock, ...blocks] = process.argv.slice(2);
const now = clock === "wall" ? () => Number(process.hrtime.bigint()) : threadTime;
for (const block of blocks) {
    const [name, length] = block.split(":");
    if (name === "gate") {
        console.log(`at ${length}`);
        while (!fs.existsSync(length)) Atomics.wait(lock, 0, 0, 10);
        continue;
    }
    const start = now();
    let spent = 0;
    for (; spent < Number(length); spent = now() - start) steps[name]();
    console.log(`spent ${name} ${spent}`);
}
