// The flame graph: the spans in the window of time, added up by their stacks, outermost at the top.

import { byId, fill, menu, oncePerFrame, typedById } from 'viewer/dom.js';
import { summariseFrame } from 'viewer/flame-details.js';
import { growTree } from 'viewer/flame-tree.js';
import { count, duration, seconds } from 'viewer/format.js';
import { caption, LEAST_LABEL_ROOM } from 'viewer/paint-tracks.js';
import { rowSelection } from 'viewer/selection.js';
import { Surface } from 'viewer/surface.js';
import { byBusyness, taskLabel } from 'viewer/tasks.js';
import { hideTooltip, showTooltip } from 'viewer/tooltip.js';

/**
 * @typedef {import('viewer/flame-tree.js').Frame} Frame
 * @typedef {import('viewer/tasks.js').Thread} Thread
 *
 * @typedef {object} Box
 * @property {Frame[]} frames one, or all those of a parent that are too narrow to tell apart
 * @property {number} x
 * @property {number} width
 */

const ROW_HEIGHT = 21;
const PADDING = 8;
const LEAST_WIDTH = 1.5;
const NO_SPANS = 'This trace has no spans, which are pairs of probes such as x_start and x_done.';

/**
 * Lays the focus out across the whole width, below its ancestors and above its descendants.
 * @param {Frame} focus
 * @param {number} width
 */
function layOut(focus, width) {
    /** @type {Box[]} */
    const boxes = [{ frames: [focus], x: PADDING, width }];
    const perTime = width / focus.width;

    // The loop also visits the boxes that it adds.
    for (const box of boxes) {
        const children = box.frames.length === 1 ? box.frames[0].children : [];
        let { x } = box;

        for (const [i, child] of children.entries()) {
            const frames = child.width * perTime < LEAST_WIDTH ? children.slice(i) : [child];
            const wide = frames.reduce((sum, frame) => sum + frame.width, 0) * perTime;

            if (wide >= 0.5) boxes.push({ frames, x, width: wide });
            if (frames.length > 1) break;
            x += wide;
        }
    }
    for (let frame = focus.parent; frame; frame = frame.parent)
        boxes.push({ frames: [frame], x: PADDING, width });
    return boxes;
}

/** @param {import('viewer/trace.js').Trace} trace */
function makeThreadMenu({ allThreads }) {
    const threads = allThreads.filter(({ spans }) => spans.length).sort(byBusyness);
    /** @type {[string, Thread[]][]} */
    const choices = [['All threads', threads]];

    for (const process of new Set(threads.map((thread) => thread.process))) {
        const own = process.threads.filter(({ spans }) => spans.length).sort(byBusyness);

        choices.push([taskLabel(process), own]);
        if (own.length > 1)
            for (const thread of own) choices.push([`· ${taskLabel(thread)}`, [thread]]);
    }
    byId('flame-threads').hidden = threads.length < 2;
    return menu('flame-threads', choices);
}

export class FlameGraph {
    #scroller = byId('flame-rows');
    #canvas = typedById('flame-canvas', HTMLCanvasElement);
    #merge = typedById('flame-merge', HTMLInputElement);
    #redraw = oncePerFrame(() => this.#draw());
    #surface = new Surface(this.#canvas, this.#redraw);
    #threads;
    /** @type {ReturnType<typeof growTree> | undefined} grown when it is needed */
    #tree;
    /** @type {Box[]} */
    #boxes = [];
    /** The row of a span in the frame that fills the width, or -1. It outlives the tree. */
    #focusRow = -1;

    /** @param {import('viewer/store.js').Store} store */
    constructor(store) {
        const canvas = this.#canvas;
        const regrow = () => {
            this.#tree = undefined;
            this.#redraw();
        };

        this.store = store;
        this.#threads = makeThreadMenu(store.trace);
        byId('flame-merge-label').hidden = store.trace.groups.family.every(
            (it, group) => it === group,
        );
        store.on(['window'], regrow);
        store.on(['selection', 'tab', 'theme', 'matches', 'view'], this.#redraw);
        for (const control of [this.#merge, byId('flame-threads')]) {
            control.addEventListener('input', () => {
                regrow();
                store.announce('view');
            });
        }
        byId('flame-all').addEventListener('click', () => {
            this.zoomTo(this.tree.root);
            store.showAll();
        });
        this.#scroller.addEventListener('scroll', this.#redraw);
        canvas.addEventListener('pointermove', (event) => this.#hover(event));
        canvas.addEventListener('pointerleave', hideTooltip);
        canvas.addEventListener('click', (event) => this.zoomTo(this.#pick(event)?.[0]));
    }

    get tree() {
        const { trace, from, to } = this.store;
        const window = { from: Math.round(from), to: Math.round(to) };
        const keys = this.#merge.checked ? trace.groups.familyOfSpan : trace.groups.ofSpan;

        return (this.#tree ??= growTree(trace, this.#threads(), window, keys));
    }

    get focus() {
        return this.tree.frameOf[this.#focusRow] ?? this.tree.root;
    }

    /** @returns {import('viewer/address.js').Part} */
    get addressPart() {
        return {
            name: 'frame',
            get: () => (this.#focusRow < 0 ? '' : `${this.#focusRow}`),
            set: (text) => {
                this.#focusRow = /^\d+$/.test(text) ? Number(text) : -1;
                this.store.announce('view');
            },
        };
    }

    /** @param {Frame | undefined} frame */
    zoomTo(frame) {
        if (!frame) return;
        this.store.announce('leave');
        this.#focusRow = frame.parent ? frame.longest : -1;
        hideTooltip();
        this.store.announce('view');
    }

    /** @param {number} direction 1 for the next narrower frame beside the focus, or -1 */
    step(direction) {
        const siblings = this.focus.parent?.children ?? [];

        this.zoomTo(siblings[siblings.indexOf(this.focus) + direction]);
    }

    showLongest() {
        const { store, focus } = this;

        if (focus.count) store.zoomTo(rowSelection(store.trace, 'span', focus.longest));
    }

    /** @param {MouseEvent} event */
    #pick({ offsetX, offsetY }) {
        const depth = Math.floor((offsetY + this.#scroller.scrollTop - PADDING) / ROW_HEIGHT);

        return this.#boxes.find(
            ({ frames, x, width }) =>
                frames[0].depth === depth && offsetX >= x && offsetX < x + width,
        )?.frames;
    }

    /** @param {PointerEvent} event */
    #hover(event) {
        const frames = this.#pick(event);

        this.#canvas.style.cursor = frames ? 'pointer' : '';
        if (!frames) hideTooltip();
        else if (frames.length > 1)
            showTooltip([`${count(frames.length)} frames, too narrow to draw`], event);
        else showTooltip(summariseFrame(this.store.trace, frames[0], this.tree.root), event);
    }

    /** Returns the frames that hold a span which matches the search, if there is a search. */
    #findMatches() {
        const { frameOf } = this.tree;

        return this.store.matches && new Set(this.store.matches.rows.map((row) => frameOf[row]));
    }

    /**
     * @param {Box} box
     * @param {number} top
     * @param {Set<Frame | undefined> | undefined} matches
     */
    #paint({ frames, x, width }, top, matches) {
        const { trace } = this.store;
        const [frame] = frames;
        const isCrowd = frames.length > 1;
        const isMatch = matches && frames.some((it) => matches.has(it));
        const isFaded = !isMatch && (matches || isCrowd || frame.depth < this.focus.depth);
        let colour = frame.colour(trace);

        if (isMatch) colour = 'var(--match)';
        if (isFaded) colour = 'var(--faded)';
        this.#surface.box(colour, x, top, Math.max(1, width - (width > 3 ? 1 : 0)), ROW_HEIGHT - 1);
        if (width <= LEAST_LABEL_ROOM) return;

        const text = isCrowd
            ? `${count(frames.length)} others`
            : caption(frame.title(trace), duration(frame.total), width);
        const ink = isFaded ? 'var(--muted)' : 'var(--text)';
        this.#surface.text(text, x + 5, top + (ROW_HEIGHT - 1) / 2, width - 9, ink);
    }

    #draw() {
        const surface = this.#surface;
        const { from, to, selection, trace } = this.store;

        if (!surface.begin()) return;

        const { root, frameOf } = this.tree;
        const matches = this.#findMatches();
        const selected = selection?.kind === 'span' ? frameOf[selection.row] : undefined;
        const note = trace.spans.length ? 'No span with an end is in this window.' : NO_SPANS;
        this.#boxes = root.count ? layOut(this.focus, surface.width - 2 * PADDING) : [];

        const depth = this.#boxes.reduce((most, { frames }) => Math.max(most, frames[0].depth), 0);
        byId('flame-spacer').style.height = `${(depth + 1) * ROW_HEIGHT + 2 * PADDING}px`;
        fill(byId('flame-empty'), !root.count && note);
        fill(
            byId('flame-window'),
            `${duration(to - from)} from ${seconds(from).replace(/\.?0+$/, '')} s`,
        );
        for (const box of this.#boxes) {
            const top = PADDING + box.frames[0].depth * ROW_HEIGHT - this.#scroller.scrollTop;

            if (top < -ROW_HEIGHT || top > surface.height) continue;
            this.#paint(box, top, matches);
            if (box.frames[0] === selected)
                surface.outline(
                    'var(--accent)',
                    box.x,
                    top,
                    Math.max(box.width - 1, 4),
                    ROW_HEIGHT - 1,
                    2,
                );
        }
        surface.flush();
    }
}
