// Where the boxes of a graph lie.

/**
 * @typedef {import("./boxes.js").Box} Box
 * @typedef {{box: Box, left: number, width: number, thin?: Box[]}} Placed `thin` has neighbours
 *     that are each too thin to draw, of which `box` is the first
 */

const THINNEST = 1;

/** @param {Placed} parent @param {number} scale @param {Placed[]} row */
function placeChildren(parent, scale, row) {
    let left = parent.left;
    /** @type {Placed | null} */
    let run = null;
    for (const box of parent.box.children) {
        const width = box.period * scale;
        if (width >= THINNEST) {
            row.push({ box, left, width });
            run = null;
        } else {
            if (!run) row.push((run = { box, left, width: 0, thin: [] }));
            run.thin?.push(box);
            run.width += width;
        }
        left += width;
    }
}

/** By depth, from left to right. The zoomed box and those above it take the whole width.
 * @param {Box} zoomed @param {number} width @returns {Placed[][]} */
export function layOut(zoomed, width) {
    /** @type {Placed[][]} */
    const rows = zoomed.path.map((box) => [{ box, left: 0, width }]);
    const scale = width / (zoomed.period || 1);
    for (let depth = zoomed.depth; depth < rows.length; depth++) {
        /** @type {Placed[]} */
        const row = [];
        for (const parent of rows[depth]) if (!parent.thin) placeChildren(parent, scale, row);
        if (row.length) rows.push(row);
    }
    return rows;
}

const GRAPHEMES = new Intl.Segmenter();

/** As much of a name as fits, cut between the characters that a reader sees.
 * @param {CanvasRenderingContext2D} pen @param {string} name @param {number} room */
export function fitted(pen, name, room) {
    // No character is narrower than two pixels, or longer than a few code units.
    const start = name.slice(0, room * 2);
    const width = pen.measureText(start).width;
    if (width <= room && start === name) return name;
    const characters = /^[ -~]*$/.test(start) ? [...start]
        : Array.from(GRAPHEMES.segment(start), ({ segment }) => segment);
    const guess = Math.min(Math.ceil((characters.length * room) / width), characters.length - 1);
    for (let count = guess; count > 0; count -= Math.ceil((guess - count + 1) / 4)) {
        const text = `${characters.slice(0, count).join("")}…`;
        if (pen.measureText(text).width <= room) return text;
    }
    return "";
}
