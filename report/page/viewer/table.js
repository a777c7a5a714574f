// The table of functions. It grows as the reader scrolls.
import { remembering } from "./analysis.js";
import { comparisonColumns, profileColumns } from "./columns.js";
import { button, byId, element, fill } from "./dom.js";
import { compareText } from "./order.js";
import { NONE } from "./profile.js";

/** @typedef {import("./columns.js").Column} Column */

const ROWS_AT_A_TIME = 60;
/** A selected row that lies further down is not scrolled to. */
const MOST_ROWS_AT_ONCE = 600;

export class Table {
    /** @param {import("./scene.js").Scene} scene */
    constructor(scene) {
        this.scene = scene;
        this.scroller = byId("table-scroller");
        this.body = byId("table-rows");
        /** @type {Column[]} */
        this.columns = [];
        /** @type {number[]} */
        this.order = [];
        this.revealed = NONE;
        this.scroller.addEventListener("scroll", () => this.#grow());
        this.body.addEventListener("click", ({ target, detail }) => this.#act(target, detail === 2));
        this.body.addEventListener("keydown", (event) => this.#press(event));
    }

    #rebuildFor = remembering(/** @type {(...inputs: unknown[]) => void} */ (() => this.#rebuild()));
    show() {
        const { scene } = this;
        if (scene.hasGraph) return;
        this.#rebuildFor(scene.shown.functionCosts, scene.matches, scene.view.sort);
        const index = this.order.indexOf(scene.selectedFunction);
        const isNew = this.revealed !== (this.revealed = scene.selectedFunction);
        const missing = index + 1 - this.body.childElementCount;
        if (isNew && missing > 0 && missing <= MOST_ROWS_AT_ONCE) this.#addRows(missing);
        this.#grow();
        const rows = /** @type {HTMLElement[]} */ ([...this.body.children]);
        const selected = rows[index];
        for (const row of rows) {
            row.ariaCurrent = row === selected ? "true" : null;
            row.tabIndex = row === (selected ?? rows[0]) ? 0 : -1;
        }
        if (isNew) selected?.scrollIntoView({ block: "nearest" });
    }

    #rebuild() {
        const { scene } = this;
        const { matches, view: { sort } } = scene;
        this.columns = scene.isComparison ? comparisonColumns(scene) : profileColumns(scene);
        const column = this.columns.find(({ key }) => key === sort.replace("-", "")) ?? this.columns[0];
        const isReversed = sort.startsWith("-");
        const totals = scene.analyses.map(({ functionCosts }) => functionCosts.total.samples);
        const rows = [...scene.functions.keys()]
            .filter((fn) => totals.some((samples) => samples[fn]) && (!matches || matches.byFunction[fn]))
            .map((fn) => ({ fn, value: column.value(fn) }));
        const isText = !column.kind.startsWith("number");
        rows.sort((a, b) => (isReversed ? -1 : 1) *
            (isText ? compareText(`${a.value}`, `${b.value}`) : +b.value - +a.value) ||
            totals[0][b.fn] - totals[0][a.fn]);
        this.order = rows.map(({ fn }) => fn);
        this.#writeHeads(column, isReversed, isText);
        fill(this.body);
        this.scroller.scrollTop = 0;
        this.#addRows();
    }

    /** @param {Column} sorted @param {boolean} isReversed @param {boolean} isText */
    #writeHeads(sorted, isReversed, isText) {
        const heads = byId("table-heads");
        const hadFocus = heads.contains(document.activeElement);
        fill(heads, ...this.columns.map(({ key, title, kind }) => {
            const sort = key === sorted.key && !isReversed ? `-${key}` : key;
            const head = element("th", { class: kind, scope: "col" },
                button("", () => this.scene.address.adjust({ sort }), title));
            if (key === sorted.key) head.ariaSort = isText === isReversed ? "descending" : "ascending";
            return head;
        }));
        if (hadFocus) /** @type {HTMLElement} */ (heads.querySelector("[aria-sort] button")).focus();
    }

    #addRows(count = ROWS_AT_A_TIME) {
        const first = this.body.childElementCount;
        this.body.append(...this.order.slice(first, first + count).map((fn) =>
            element("tr", { tabindex: "-1" }, ...this.columns.map(({ cell }) => cell(fn)))));
    }

    #grow() {
        const { scrollTop, clientHeight, scrollHeight } = this.scroller;
        if (scrollTop + 1.5 * clientHeight > scrollHeight) this.#addRows();
    }

    /** @param {EventTarget | null} target @param {boolean} leadsToGraph */
    #act(target, leadsToGraph) {
        const row = target instanceof Element && target.closest("tr");
        if (!row) return;
        const fn = this.order[row.sectionRowIndex];
        this.scene.selectFunction(fn);
        if (!leadsToGraph) return row.focus();
        this.scene.revealFunction(fn);
        byId("graph").focus();
    }

    /** @param {KeyboardEvent} event */
    #press(event) {
        const row = /** @type {HTMLElement} */ (event.target);
        if (event.key === "ArrowDown") this.#act(row.nextElementSibling, false);
        else if (event.key === "ArrowUp") this.#act(row.previousElementSibling, false);
        else if (event.key === "Enter" || event.key === " ") this.#act(row, event.key === "Enter");
        else return;
        event.preventDefault();
    }
}
