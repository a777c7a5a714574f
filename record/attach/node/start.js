// Evaluated in the main thread of a running Node, between any two steps of the program. So it
// touches none of Node's queues and timers, and lets no exception out.

/**
 * @typedef {{start: (folder: string, ended?: () => void) => string, path: string,
 *            folder?: string, session?: any, waiting: Map<string, number>}} Agent
 */

/**
 * Runs in workers too. Node never frees an add-on, so each thread loads one only once.
 * @type {(key: string, path: string) => Agent}
 */
function loadAgent(key, path) {
    const slot = Symbol.for(key);
    if (!Object.hasOwn(process, slot)) {
        const addon = { exports: {} };
        process.dlopen(addon, path);
        const value = { start: addon.exports, path, waiting: new Map() };
        Object.defineProperty(process, slot, { value });
    }
    return Reflect.get(process, slot);
}

/** @type {(agent: Agent) => void} */
function leaveWorkers(agent) {
    agent.session?.disconnect();
    agent.session = undefined;
    agent.waiting.clear();
}

/**
 * A session inside the process needs no port, and hears of workers that start later too.
 * @type {(agent: Agent, key: string, folder: string) => void}
 */
function followWorkers(agent, key, folder) {
    const MOST_TRIES = 2000;
    const load = Reflect.get(process, "getBuiltinModule") ?? require;
    const { Session } = load("inspector");
    const session = new Session();
    const [path, quotedKey, quotedFolder] = [agent.path, key, folder].map((s) => JSON.stringify(s));
    const expression = `globalThis.process?.dlopen &&
        (${loadAgent})(${quotedKey}, ${path}).start(${quotedFolder})`;
    const message = JSON.stringify({
        id: 1,
        method: "Runtime.evaluate",
        params: { expression, silent: true },
    });

    /** @type {(sessionId: string, tries: number) => void} */
    const ask = (sessionId, tries) => {
        agent.waiting.set(sessionId, tries);
        session.post("NodeWorker.sendMessageToWorker", { sessionId, message });
    };
    /** @type {(name: string, listener: (params: any) => void) => void} */
    const on = (name, listener) =>
        session.on(`NodeWorker.${name}`, (/** @type {any} */ event) => {
            if (agent.session === session) listener(event.params);
        });

    on("attachedToWorker", ({ sessionId }) => ask(sessionId, 1));
    on("detachedFromWorker", ({ sessionId }) => agent.waiting.delete(sessionId));
    on("receivedMessageFromWorker", ({ sessionId, message }) => {
        const tries = agent.waiting.get(sessionId) ?? MOST_TRIES;
        const reply = JSON.parse(message);
        const isStarting = reply.error || reply.result?.result?.type === "undefined";
        if (isStarting && tries < MOST_TRIES) return ask(sessionId, tries + 1);
        agent.waiting.delete(sessionId);
        session.post("NodeWorker.detach", { sessionId });
    });
    agent.session = session;
    session.connect();
    session.post("NodeWorker.enable", { waitForDebuggerOnStart: false });
}

/**
 * Returns "", or why it failed.
 * @type {(key: string, path: string, folder: string) => string}
 */
// eslint-disable-next-line no-unused-vars -- node.c calls it
function switchOn(key, path, folder) {
    try {
        const agent = loadAgent(key, path);
        // A busy thread hears late of an end, when the next recording may have begun.
        const ended = () => agent.start(agent.folder ?? "") && leaveWorkers(agent);
        const failure = agent.start(folder, ended);
        if (failure) return failure;
        agent.folder = folder;
        leaveWorkers(agent);
        followWorkers(agent, key, folder);
        return "";
    } catch (error) {
        return String(error);
    }
}
