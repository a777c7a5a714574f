// Elements. Text goes in only as text, so that no name can be taken for markup.

/** @typedef {Node | string | false | null | undefined} Child */

/** @param {string} id */
export function byId(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function fieldById(id) {
    return /** @type {HTMLInputElement} */ (byId(id));
}

/** @param {Element} parent @param {Child[]} children */
export function fill(parent, ...children) {
    parent.replaceChildren(...children.flatMap((child) => child || []));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, string>} attributes @param {Child[]} children
 */
export function element(tag, attributes, ...children) {
    const made = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    fill(made, ...children);
    return made;
}

/** @param {string} kind its class @param {(event: MouseEvent) => void} act @param {Child[]} children */
export function button(kind, act, ...children) {
    const made = element("button", { class: kind, type: "button" }, ...children);
    made.addEventListener("click", act);
    return made;
}

/** @param {string} colour one of page.css, or a name whose first word is one */
function colourProperty(colour) {
    return `--${colour.split(" ")[0]}`;
}

/** @param {string} colour */
export function swatch(colour) {
    return element("i", { class: "swatch", style: `background: var(${colourProperty(colour)})` });
}

/** A cell with a bar behind its text. @param {string} text @param {number} fraction */
export function barCell(text, fraction) {
    return element("td", { class: "number bar", style: `--fill: ${(fraction || 0) * 100}%` }, text);
}

/** Gives the colours of page.css, in the present theme, by name. */
export function palette() {
    const style = getComputedStyle(document.documentElement);
    /** @type {Record<string, string>} */
    const known = {};
    return (/** @type {string} */ name) => (known[name] ??= style.getPropertyValue(colourProperty(name)));
}

/** Clears a canvas, and lets it be drawn on sharply in CSS pixels.
 * @param {HTMLCanvasElement} canvas @param {number} width @param {number} height */
export function penFor(canvas, width, height) {
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.scale(devicePixelRatio, devicePixelRatio);
    return pen;
}

/** Shows lines of text beside the pointer. @param {MouseEvent} event @param {Child[]} lines */
export function showTip({ clientX, clientY }, ...lines) {
    const [tip, gap] = [byId("tip"), 14];
    fill(tip, ...lines.map((line) => line && element("div", {}, line)));
    tip.hidden = false;
    const { clientWidth, clientHeight } = document.documentElement;
    const isLow = clientY + gap + tip.offsetHeight > clientHeight;
    const left = Math.max(0, Math.min(clientX + gap, clientWidth - tip.offsetWidth - 4));
    const top = isLow ? Math.max(0, clientY - gap - tip.offsetHeight) : clientY + gap;
    tip.style.translate = `${left}px ${top}px`;
}

export function hideTip() {
    byId("tip").hidden = true;
}
