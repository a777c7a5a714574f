// Puts the parts together. The build joins the modules into one script, with this one last.
import { Address } from "./address.js";
import { Analysis } from "./analysis.js";
import { Controls } from "./controls.js";
import { Details } from "./details.js";
import { byId, hideTip } from "./dom.js";
import { Finder } from "./finder.js";
import { Graph } from "./graph.js";
import { findOwners } from "./owners.js";
import { readProfiles } from "./profile.js";
import { Scene } from "./scene.js";
import { StretchChooser } from "./stretch.js";
import { Table } from "./table.js";
import { Timeline } from "./timeline.js";

/** Undoes one thing, the smallest first. @param {Scene} scene */
function backOut({ view, address, hasGraph }) {
    if (document.activeElement === byId("search")) {
        address.adjust({ find: "" });
        const row = byId("table-rows").querySelector("[tabindex='0']");
        (!hasGraph && row instanceof HTMLElement ? row : byId(hasGraph ? "graph" : "details")).focus();
    } else if (view.zoom) address.go({ zoom: "" });
    else if (view.box || view.fn) address.adjust({ box: "", fn: "" });
    else if (view.find) address.adjust({ find: "" });
    else address.go({ time: "", span: "", tracks: "" });
}

function start() {
    const address = new Address(show);
    const profiles = findOwners(readProfiles());
    const scene = new Scene(profiles.map((profile) => new Analysis(profile, address.view)), address);
    scene.follow();
    const graph = new Graph(scene);
    const timeline = scene.isComparison ? null : new Timeline(scene);
    const chooser = timeline && new StretchChooser(scene, timeline);
    // Those that change the room for others come first.
    const parts = [new Controls(scene), new Finder(scene), new Details(scene), timeline, chooser, graph,
        new Table(scene)];

    function show() {
        scene.follow();
        hideTip();
        for (const part of parts) part?.show();
    }

    addEventListener("keydown", (event) => {
        const { key, target, ctrlKey, metaKey } = event;
        if (byId("help").hasAttribute("open")) return;
        // The browser's own search sees neither the graph nor most of the table.
        const asksToSearch = ctrlKey || metaKey ? key === "f" : key === "/";
        if (key === "Escape") chooser?.cancel() || backOut(scene);
        else if (asksToSearch && target !== byId("search")) byId("search").focus();
        else return;
        event.preventDefault();
    });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
        timeline?.repaint();
        graph.draw();
    });
    show();
    // This is the longest of the steps that a reader may ask for next.
    for (const analysis of scene.analyses) globalThis.requestIdleCallback?.(() => analysis.jitCalls);
}

start();
