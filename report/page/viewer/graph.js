// The flame graph and the inverted graph. Only the rows in sight are drawn.
import { remembering } from "./analysis.js";
import { byId, element, hideTip, palette, penFor, showTip } from "./dom.js";
import { boxFacts } from "./facts.js";
import { counted, homeOf } from "./format.js";
import { fitted, layOut } from "./layout.js";
import { colourOfChange } from "./noise.js";
import { clamp } from "./order.js";
import { NONE } from "./profile.js";
import { matchedPeriod } from "./search.js";

/**
 * @typedef {import("./boxes.js").Box} Box
 * @typedef {import("./layout.js").Placed} Placed
 */

const ROW = matchMedia("(pointer: coarse)").matches ? 26 : 19;
const LABEL_MARGIN = 4;
const NARROWEST_LABEL = 22;
const MARK_WIDTH = 2;

export class Graph {
    /** @param {import("./scene.js").Scene} scene */
    constructor(scene) {
        this.scene = scene;
        this.scroller = byId("graph-scroller");
        this.canvas = /** @type {HTMLCanvasElement} */ (byId("graph"));
        this.revealed = "";
        this.scroller.addEventListener("scroll", () => (hideTip(), this.draw()));
        new ResizeObserver(() => this.#resize()).observe(this.scroller);
        this.canvas.addEventListener("pointermove", (event) => this.#hover(event));
        this.canvas.addEventListener("pointerleave", hideTip);
        this.canvas.addEventListener("click", (event) => this.#click(event));
        addEventListener("keydown", (event) => this.#press(event));
    }

    #layOut = remembering(layOut);
    get rows() {
        return this.#layOut(this.scene.zoomed, this.scroller.clientWidth);
    }

    show() {
        if (!this.scene.hasGraph) return;
        byId("graph-sheet").style.height = `${(this.rows.length + 1) * ROW}px`;
        const { view, zoom, box, shape } = this.scene.view;
        if (this.revealed !== (this.revealed = `${view} ${zoom} ${box} ${shape}`)) this.#scrollToBox();
        this.draw();
    }

    #scrollToBox() {
        const { selectedBox, zoomed, view } = this.scene;
        // Clearing the selection is no reason to move.
        if (!selectedBox && document.activeElement === this.canvas && !view.zoom) return;
        const top = (selectedBox ?? zoomed).depth * ROW;
        const { scrollTop, clientHeight } = this.scroller;
        if (top < scrollTop - ROW || top > scrollTop + clientHeight)
            this.scroller.scrollTop = top - clientHeight / 3;
        else this.scroller.scrollTop = clamp(scrollTop, top + ROW - clientHeight, top);
    }

    /** A narrower graph has fewer rows, but must not pull the reader up. */
    #resize() {
        if (!this.scene.hasGraph) return;
        const { scrollTop, clientHeight } = this.scroller;
        const height = Math.max((this.rows.length + 1) * ROW, scrollTop && scrollTop + clientHeight);
        byId("graph-sheet").style.height = `${height}px`;
        this.draw();
    }

    draw() {
        if (!this.scene.hasGraph) return;
        const { scrollTop, clientWidth, clientHeight } = this.scroller;
        const height = Math.min(clientHeight, byId("graph-sheet").offsetHeight);
        Object.assign(this.canvas.style, { width: `${clientWidth}px`, height: `${height}px` });
        const pen = penFor(this.canvas, clientWidth, height);
        pen.font = `12px ${getComputedStyle(this.canvas).fontFamily}`;
        pen.textBaseline = "middle";
        const paint = this.#painter(pen);
        const first = Math.floor(scrollTop / ROW);
        this.rows.slice(first, first + Math.ceil(height / ROW) + 1).forEach((row, i) => {
            const top = Math.round((first + i) * ROW - scrollTop);
            // The mark of a thin match is wider than its boxes, so nothing may come after it.
            for (const placed of row) if (!placed.thin) paint(placed, top);
            for (const placed of row) if (placed.thin) paint(placed, top);
        });
    }

    /** @returns {(box: Box) => string} */
    #colourer() {
        const { scene } = this;
        const { shown, other, matches } = scene;
        const categories = other ? [] : shown.categories;
        /** @type {Map<Box | null, Box | null>} */
        const twins = new Map();
        return (box) => {
            if (matches?.byFunction[box.fn]) return "match";
            if (!other) return box.fn === NONE ? "track" : shown.profile.categories[categories[box.fn]];
            const above = twins.get(box.parent);
            const twin = above === undefined ? scene.twinOf(box) : above && above.childFor(box.fn);
            twins.set(box, twin);
            return colourOfChange(scene, ...scene.beforeAndAfter(box, twin));
        };
    }

    /** @param {CanvasRenderingContext2D} pen @returns {(placed: Placed, top: number) => void} */
    #painter(pen) {
        const { scene } = this;
        const { zoomed, selectedBox, selectedFunction, matches, shown } = scene;
        const [colour, colourOf] = [palette(), this.#colourer()];
        const lastMark = this.scroller.clientWidth - MARK_WIDTH;

        const isMatch = (/** @type {Box} */ box) => matches?.byFunction[box.fn];
        /** Whether a match lies among these boxes, or below them with none above. @param {Box[]} thin */
        const hidesMatch = (thin) => matches && (thin.some(isMatch) ||
            (thin.some((box) => matchedPeriod(matches, shown.costs.samples, box.stacks)) &&
                !thin[0].path.some(isMatch)));

        return ({ box, left, width, thin }, top) => {
            if (thin) {
                const isMarked = hidesMatch(thin);
                pen.fillStyle = colour(isMarked ? "match" : "thin");
                const [x, size] = [Math.min(Math.floor(left), lastMark), Math.max(width, MARK_WIDTH)];
                pen.fillRect(isMarked ? x : left, top, isMarked ? size : width, ROW - 1);
                return;
            }
            const name = colourOf(box);
            const isFaint = name !== "match" && (box.depth < zoomed.depth || (matches && !matches.problem));
            pen.globalAlpha = isFaint ? 0.45 : 1;
            pen.fillStyle = colour(name);
            pen.fillRect(left, top, width > 3 ? width - 1 : width, ROW - 1);
            pen.globalAlpha = 1;
            if (width >= NARROWEST_LABEL) {
                pen.fillStyle = colour(name === "match" ? "on-match" : "ink");
                this.#label(pen, box, left + LABEL_MARGIN, top + ROW / 2, width - LABEL_MARGIN - 2);
            }
            if (box === selectedBox || (box.fn === selectedFunction && box.fn !== NONE && width > 3)) {
                const line = (pen.lineWidth = box === selectedBox ? 2 : 1);
                pen.strokeStyle = colour("ink");
                pen.strokeRect(left + line / 2, top + line / 2, width - 1 - line, ROW - 1 - line);
            }
        };
    }

    /** @param {CanvasRenderingContext2D} pen @param {Box} box @param {number} x @param {number} y
     * @param {number} room */
    #label(pen, box, x, y, room) {
        const name = fitted(pen, this.scene.nameOf(box), room);
        pen.fillText(name, x, y);
        const func = this.scene.functions[box.fn];
        if (!func?.file || name !== func.name) return;
        const used = pen.measureText(`${name}  `).width;
        pen.globalAlpha = 0.65;
        if (used + pen.measureText(homeOf(func)).width <= room) pen.fillText(homeOf(func), x + used, y);
        pen.globalAlpha = 1;
    }

    /** @param {MouseEvent} event */
    #placedAt({ clientX, clientY }) {
        const { left, top } = this.canvas.getBoundingClientRect();
        const row = this.rows[Math.floor((clientY - top + this.scroller.scrollTop) / ROW)];
        const x = clientX - left;
        return row?.find((placed) => x >= placed.left && x < placed.left + placed.width);
    }

    /** @param {PointerEvent} event */
    #hover(event) {
        const placed = event.pointerType !== "touch" && this.#placedAt(event);
        this.canvas.style.cursor = placed ? "pointer" : "";
        if (!placed) return hideTip();
        if (placed.thin && placed.thin.length > 1)
            return showTip(event, `${counted(placed.thin.length, "call")}, too thin to draw`);
        const func = this.scene.functions[placed.box.fn];
        showTip(event, element("strong", {}, this.scene.nameOf(placed.box)),
            func && element("small", {}, homeOf(func)), ...boxFacts(this.scene, placed.box));
    }

    /** The first click moves nothing, so the second finds the same box. @param {MouseEvent} event */
    #click(event) {
        const { scene } = this;
        hideTip();
        if (event.detail === 1) {
            const { scrollTop } = this.scroller;
            scene.select(this.#placedAt(event)?.box ?? null);
            this.scroller.scrollTop = scrollTop;
        } else if (event.detail === 2) {
            const box = this.#placedAt(event)?.box;
            if (box) scene.zoomTo(box);
        }
    }

    /** @param {Box} box @param {number} step */
    #beside(box, step) {
        const row = (this.rows[box.depth] ?? []).flatMap((placed) => placed.thin ?? placed.box);
        return row[row.indexOf(box) + step];
    }

    /** @param {KeyboardEvent} event */
    #press(event) {
        const { scene } = this;
        if (!scene.hasGraph || (event.target !== this.canvas && event.target !== document.body)) return;
        const { zoomed } = scene;
        const box = scene.selectedBox ?? zoomed;
        /** @type {Record<string, () => Box | null | undefined>} */
        const moves = {
            ArrowUp: () => box.parent,
            ArrowDown: () => zoomed.path[box.depth + 1] ??
                box.children.reduce((a, b) => (b.period > a.period ? b : a), box.children[0]),
            ArrowLeft: () => this.#beside(box, -1),
            ArrowRight: () => this.#beside(box, 1),
            Home: () => zoomed,
        };
        if (event.altKey || event.ctrlKey || event.metaKey) return;
        if (event.key === "Enter") scene.zoomTo(box);
        else if (event.key in moves) scene.select(moves[event.key]() ?? box);
        else return;
        event.preventDefault();
        this.canvas.focus({ preventScroll: true });
    }
}
