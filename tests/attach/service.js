// A service for support/running.py. Its arguments name what else it does.
const fs = require("fs");
const { Worker, isMainThread, parentPort } = require("worker_threads");

function mix(x) {
    return Math.imul(Math.imul(Math.imul(Math.imul(x, x | 1), x | 3), x | 5), x | 9) ^ 7;
}
function inner(x, n) {
    for (let i = 0; i < n; i++) x = mix(x);
    return x;
}
// Called once for each request, so V8 enters its optimised code in mid-loop.
function spin() {
    let x = 1;
    for (let i = 0; i < 20000; i++) x = inner(x, 500 + (i & 255));
    return x;
}
function respond() {
    return [spin()];
}

const has = (word) => process.argv.includes(word);
const ask = (worker) => new Promise((done) => worker.once("message", done).postMessage(0));

async function serve() {
    if (has("listener")) process.on("SIGUSR1", () => console.log("signalled"));
    const early = has("workers") && new Worker(__filename);
    await (early ? ask(early) : respond());
    console.log("ready");
    if (has("reads")) fs.readSync(0, Buffer.alloc(1));
    if (has("waits")) require("child_process").execSync("head -c 1", { stdio: [0] });
    for await (const line of require("readline").createInterface(process.stdin)) {
        if (line === "exit") process.exit(7);
        if (has("moves")) for (let i = 0; i < 3; i++) globalThis.gc();
        if (early) {
            const late = new Worker(__filename);
            for (const worker of [early, late, late]) await ask(worker);
            await late.terminate();
        } else {
            respond();
        }
        console.log("done");
    }
    if (early) early.terminate();
}

if (isMainThread) serve();
else parentPort.on("message", () => parentPort.postMessage(respond()));
