// A row for each process and thread, with its activity and its compilations.
import { measureActivity } from "./activity.js";
import { remembering, stretchOf } from "./analysis.js";
import { button, byId, element, fill, palette, penFor } from "./dom.js";
import { percent } from "./format.js";
import { trackLabel, trackWords } from "./tracks.js";

/**
 * @typedef {import("./tracks.js").Track} Track
 * @typedef {import("./profile.js").Compilation} Compilation
 */

const TRACKS_AT_A_TIME = 100;
/** Of the strip along a process's row in which its compilations are marked. */
const MARK_HEIGHT = 7;

export class Timeline {
    /** @param {import("./scene.js").Scene} scene */
    constructor(scene) {
        this.scene = scene;
        this.list = byId("tracks");
        /** @type {{track: Track, label: HTMLElement, canvas: HTMLCanvasElement, drawn: string}[]} */
        this.rows = [];
        /** @type {Map<number, Compilation[]>} */
        this.compilations = new Map(scene.shown.tracks.processes.map(({ id }) => [id, []]));
        for (const compilation of scene.shown.profile.compilations)
            this.compilations.get(compilation.pid)?.push(compilation);
        this.#addRows();
        this.list.addEventListener("scroll", () => this.#drawRowsInSight());
        this.list.addEventListener("keydown", (event) => this.#press(event));
        new ResizeObserver(() => this.show()).observe(this.list);
    }

    /** The ticks that the width stands for. */
    get span() {
        const { profile } = this.scene.shown;
        const span = stretchOf(profile, this.scene.view.span);
        return span && span.from < span.to ? span : profile.ticks;
    }

    #addRows() {
        const { tracks } = this.scene.shown;
        const whole = tracks.processes.reduce((sum, { period }) => sum + period, 0);
        for (const track of tracks.list.slice(this.rows.length, this.rows.length + TRACKS_AT_A_TIME)) {
            const kind = track.process ? "thread" : "process";
            const [name, identity] = trackWords(track);
            const label = button("", (event) => this.#choose(track, event),
                element("span", { class: "name" }, name),
                identity && element("small", {}, ` ${identity}`),
                element("small", { class: "share" }, ` ${percent(track.period, whole)}`));
            label.tabIndex = this.rows.length ? -1 : 0;
            label.title = trackLabel(track);
            const canvas = element("canvas", { "aria-hidden": "true", "data-track": `${track.index}` });
            this.list.append(element("div", { class: `track ${kind}` }, label, canvas));
            this.rows.push({ track, label, canvas, drawn: "" });
        }
    }

    /** Tab stops at one row only, as there may be thousands. @param {KeyboardEvent} event */
    #press(event) {
        const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
        const next = step && this.rows[this.rows.findIndex(({ label }) => label === event.target) + step];
        if (!next) return;
        for (const row of this.rows) row.label.tabIndex = row === next ? 0 : -1;
        next.label.focus();
        event.preventDefault();
    }

    /** @param {Track} track @param {MouseEvent} event */
    #choose(track, { ctrlKey, metaKey, shiftKey }) {
        const chosen = this.scene.shown.chosenTracks;
        const others = chosen.filter((other) => other !== track);
        const adds = ctrlKey || metaKey || shiftKey;
        const drops = others.length < chosen.length && (adds || !others.length);
        const tracks = [...(adds ? others : []), ...(drops ? [] : [track])];
        this.scene.address.go({ tracks: tracks.map(({ index }) => index).join() });
    }

    show() {
        const chosen = new Set(this.scene.shown.chosenTracks);
        for (const { track, label, canvas } of this.rows) {
            const isIn = !chosen.size || chosen.has(track) || chosen.has(track.process ?? track);
            label.ariaPressed = `${chosen.has(track)}`;
            canvas.classList.toggle("left-out", !isIn);
        }
        this.#drawRuler();
        this.#drawRowsInSight();
    }

    /** After a change of theme. */
    repaint() {
        for (const row of this.rows) row.drawn = "";
        this.show();
    }

    #drawRuler() {
        const { from, to } = this.span;
        const second = 1e9 / this.scene.shown.profile.tickLength;
        const length = (to - from) / second;
        const least = length / Math.max(byId("ruler").clientWidth / 70, 1);
        const power = Math.floor(Math.log10(least));
        const step = 10 ** power * ([1, 2, 5].find((size) => size * 10 ** power >= least) ?? 10);
        const decimals = Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
        const marks = [];
        for (let i = Math.ceil(from / second / step); i * step < to / second - step / 2; i++) {
            const left = ((i * step - from / second) / length) * 100;
            marks.push(element("span", { style: `left: ${left}%` }, `${(i * step).toFixed(decimals)} s`));
        }
        fill(byId("ruler"), ...marks);
    }

    #activity = remembering(measureActivity);
    #drawRowsInSight() {
        const { scrollTop, clientHeight, scrollHeight } = this.list;
        if (!clientHeight) return;
        if (scrollTop + 2 * clientHeight > scrollHeight) this.#addRows();
        const { from, to } = this.span;
        const activity = this.#activity(this.scene.shown, from, to, this.rows.length);
        const inSight = this.rows.filter(({ canvas: { offsetTop, offsetHeight } }) =>
            offsetTop + offsetHeight > scrollTop && offsetTop < scrollTop + clientHeight);
        const colour = palette();
        for (const row of inSight) {
            const { track, canvas } = row;
            const { clientWidth: width, clientHeight: height } = canvas;
            const marked = track.process ? "" : this.scene.view.fn;
            if (row.drawn === (row.drawn = `${from} ${to} ${width} ${this.rows.length} ${marked}`)) continue;
            const pen = penFor(canvas, width, height);
            const floor = track.process ? height : height - MARK_HEIGHT;
            this.#drawActivity(pen, colour, activity, track, width, floor);
            if (!track.process) this.#drawCompilations(pen, colour, track, width, floor);
        }
    }

    /**
     * @param {CanvasRenderingContext2D} pen @param {(name: string) => string} colour
     * @param {import("./activity.js").Activity} activity @param {Track} track
     * @param {number} width @param {number} floor
     */
    #drawActivity(pen, colour, { step, columns, depth, heights }, track, width, floor) {
        const { from, to } = this.span;
        const edge = (/** @type {number} */ column) => Math.round((column * step * width) / (to - from));
        const tops = new Float32Array(columns).fill(floor);
        this.scene.shown.profile.categories.forEach((name, category) => {
            pen.fillStyle = colour(name);
            for (let column = 0; column < columns; column++) {
                const height = heights[track.index][column * depth + category] * (floor - 1);
                if (height)
                    pen.fillRect(edge(column), (tops[column] -= height), edge(column + 1) - edge(column), height);
            }
        });
    }

    /**
     * A mark is taller where there are more. Those of the selected function cross the whole row.
     * @param {CanvasRenderingContext2D} pen @param {(name: string) => string} colour
     * @param {Track} track @param {number} width @param {number} floor
     */
    #drawCompilations(pen, colour, track, width, floor) {
        const { from, to } = this.span;
        const { shown: { profile: { tickLength } }, selectedFunction } = this.scene;
        const counts = new Uint32Array(width);
        pen.fillStyle = colour("ink");
        for (const { time, fn } of this.compilations.get(track.id) ?? []) {
            const x = Math.floor(((time / tickLength - from) * width) / (to - from));
            counts[x]++;
            if (fn === selectedFunction) pen.fillRect(x - 1, 0, 2, floor + MARK_HEIGHT);
        }
        pen.fillStyle = colour("mark");
        counts.forEach((count, x) => {
            if (count) pen.fillRect(x, floor + 1, 1, Math.min(3 + Math.log2(count), MARK_HEIGHT - 1));
        });
    }
}
