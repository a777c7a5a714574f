// Choosing a stretch of time: by a drag on the timeline, or in the two fields above it.
import { byId, element, fieldById, hideTip, showTip } from "./dom.js";
import { counted, secondsAt } from "./format.js";
import { clamp, firstWhere } from "./order.js";

/** @typedef {import("./costs.js").Stretch} Stretch */

/** In pixels: a shorter drag is a click, and a press this near an end of the stretch moves it. */
const NEAR = 4;
const COMPILATIONS_IN_A_TIP = 5;

export class StretchChooser {
    /** @param {import("./scene.js").Scene} scene @param {import("./timeline.js").Timeline} timeline */
    constructor(scene, timeline) {
        this.scene = scene;
        this.timeline = timeline;
        this.fields = [fieldById("from"), fieldById("to")];
        /** @type {{x: number, anchor: number, hasMoved: boolean} | null} */
        this.drag = null;
        const area = byId("lanes");
        area.addEventListener("pointerdown", (event) => this.#begin(event));
        area.addEventListener("pointermove", (event) => this.#move(event));
        area.addEventListener("pointerup", (event) => this.#end(event));
        area.addEventListener("pointercancel", () => this.cancel());
        area.addEventListener("pointerleave", hideTip);
        for (const field of this.fields) field.addEventListener("change", () => this.#takeFields());
        byId("time-zoom").onclick = () => scene.address.go({ span: scene.view.time });
        byId("time-reset").onclick = () => scene.address.go({ time: "", span: "", tracks: "" });
    }

    show() {
        const { view, shown: { stretch, profile } } = this.scene;
        this.#outline(stretch);
        this.fields[0].placeholder = secondsAt(profile, profile.ticks.from);
        this.fields[1].placeholder = secondsAt(profile, profile.ticks.to);
        fieldById("time-zoom").disabled = !stretch || view.span === view.time;
        fieldById("time-reset").disabled = !stretch && !view.span && !view.tracks;
    }

    /** Says whether there was a drag to give up. */
    cancel() {
        const { drag } = this;
        this.drag = null;
        this.show();
        return drag !== null;
    }

    /** @param {Stretch | null} stretch */
    #outline(stretch) {
        const { from, to } = this.timeline.span;
        const shade = byId("shade");
        shade.hidden = !stretch;
        [stretch?.from, stretch?.to].forEach((tick, end) => {
            const fraction = clamp(((tick ?? 0) - from) / (to - from), 0, 1);
            shade.style.setProperty(end ? "--to" : "--from", `${fraction * 100}%`);
            this.fields[end].value = tick === undefined ? "" : secondsAt(this.scene.shown.profile, tick);
        });
    }

    #takeFields() {
        const ends = this.fields.map(({ value }) => value);
        if (ends[0] && ends[1] && +ends[0] > +ends[1]) ends.reverse();
        this.scene.address.go({ time: ends.some(Boolean) ? ends.join() : "" });
    }

    /** @param {number} x */
    #tickAt(x) {
        const { left, width } = byId("ruler").getBoundingClientRect();
        const { from, to } = this.timeline.span;
        return from + clamp((x - left) / width, 0, 1) * (to - from);
    }

    /** The other end of the stretch, if one is here. @param {number} x */
    #endOpposite(x) {
        const { stretch } = this.scene.shown;
        const isHere = (/** @type {number} */ tick) =>
            tick >= this.#tickAt(x - NEAR) && tick <= this.#tickAt(x + NEAR);
        return stretch && (isHere(stretch.to) ? stretch.from : isHere(stretch.from) ? stretch.to : null);
    }

    /** @param {PointerEvent} event */
    #begin({ target, clientX: x, button, pointerId }) {
        if (button || !(target instanceof Element) || !target.closest("canvas, #ruler")) return;
        this.drag = { x, anchor: this.#endOpposite(x) ?? Math.round(this.#tickAt(x)), hasMoved: false };
        byId("lanes").setPointerCapture(pointerId);
        hideTip();
    }

    /** @param {PointerEvent} event */
    #move(event) {
        const { drag } = this;
        if (!drag) return this.#hover(event);
        drag.hasMoved ||= Math.abs(event.clientX - drag.x) > NEAR;
        const tick = Math.round(this.#tickAt(event.clientX));
        if (drag.hasMoved)
            this.#outline({ from: Math.min(drag.anchor, tick), to: Math.max(drag.anchor, tick) });
    }

    /** A click outside the stretch clears it. @param {PointerEvent} event */
    #end({ clientX }) {
        const { drag, scene: { shown: { stretch }, address } } = this;
        if (!drag) return;
        const tick = this.#tickAt(clientX);
        if (drag.hasMoved && Math.round(tick) !== drag.anchor) this.#takeFields();
        else if (stretch && (tick < stretch.from || tick > stretch.to)) address.go({ time: "" });
        this.cancel();
    }

    /** @param {PointerEvent} event */
    #hover(event) {
        const { target, clientX: x } = event;
        if (!(target instanceof HTMLCanvasElement)) return hideTip();
        target.style.cursor = this.#endOpposite(x) === null ? "" : "ew-resize";
        const { profile, tracks } = this.scene.shown;
        const track = tracks.list[Number(target.dataset.track)];
        const all = (!track.process && this.timeline.compilations.get(track.id)) || [];
        const [first, end] = [x - NEAR / 2, x + NEAR / 2].map((edge) => this.#tickAt(edge))
            .map((tick) => firstWhere(0, all.length, (i) => all[i].time >= tick * profile.tickLength));
        const totals = this.scene.shown.functionCosts.total.period;
        const hottest = all.slice(first, end).sort((a, b) => totals[b.fn] - totals[a.fn]);
        showTip(event, element("strong", {}, `${secondsAt(profile, Math.round(this.#tickAt(x)))} s`),
            end > first && element("small", {}, counted(end - first, "compilation")),
            ...hottest.slice(0, COMPILATIONS_IN_A_TIP).map(({ fn, tier }) =>
                `${profile.functions[fn].name} (${profile.tiers[tier]})`));
    }
}
