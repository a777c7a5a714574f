// The view, which lives in the part of the page's address after the #.

/** What is left out of the address has these values. */
const DEFAULTS = {
    view: "flame",
    time: "",
    span: "",
    tracks: "",
    state: "",
    group: "thread",
    frames: "all",
    shape: "after",
    zoom: "",
    box: "",
    fn: "",
    find: "",
    as: "text",
    sort: "",
};

/**
 * @typedef {typeof DEFAULTS} View
 * @typedef {(change: Partial<View>) => void} Change
 */

function viewInAddress() {
    const given = new URLSearchParams(location.hash.slice(1));
    return /** @type {View} */ (Object.fromEntries(
        Object.entries(DEFAULTS).map(([key, usual]) => [key, given.get(key) ?? usual])));
}

/** @param {View} view */
function fragmentFor(view) {
    const unusual = Object.entries(view).filter(
        ([key, value]) => value !== DEFAULTS[/** @type {keyof View} */ (key)]);
    return `#${new URLSearchParams(unusual).toString().replaceAll("%2C", ",")}`;
}

/** In milliseconds. Browsers refuse changes to the history that come as fast as a held key's. */
const REST = 150;

export class Address {
    /** @param {() => void} show is called whenever the view changes */
    constructor(show) {
        this.view = viewInAddress();
        this.show = show;
        this.isResting = false;
        addEventListener("popstate", () => {
            this.view = viewInAddress();
            show();
        });
    }

    /** A step that Back undoes. @type {Change} */
    go = (change) => {
        const view = { ...this.view, ...change };
        if (fragmentFor(view) === fragmentFor(this.view)) return;
        this.#catchUp();
        this.view = view;
        history.pushState(null, "", fragmentFor(view));
        this.show();
    };

    /** A step too small for the history, such as a letter typed. @type {Change} */
    adjust = (change) => {
        this.view = { ...this.view, ...change };
        if (!this.isResting) this.#catchUpAndRest();
        this.show();
    };

    /** Says whether the address was behind. */
    #catchUp() {
        const isBehind = fragmentFor(viewInAddress()) !== fragmentFor(this.view);
        if (isBehind) history.replaceState(null, "", fragmentFor(this.view));
        return isBehind;
    }

    #catchUpAndRest() {
        this.isResting = this.#catchUp();
        if (this.isResting) setTimeout(() => this.#catchUpAndRest(), REST);
    }
}
