// The event graph's controller: it finds what is under the pointer, and handles the mouse.

import {
    byId,
    drag,
    element,
    fill,
    menu,
    oncePerFrame,
    setControl,
    swatch,
    typedById,
} from 'viewer/dom.js';
import { duration } from 'viewer/format.js';
import { INDENT, paintGraph, RULER_HEIGHT } from 'viewer/paint-graph.js';
import { lanesFold, Layout } from 'viewer/rows.js';
import { rangeSelection, rowSelection, taskSelection } from 'viewer/selection.js';
import { Scale, Surface } from 'viewer/surface.js';
import { listedTask } from 'viewer/tasks.js';
import { stateColour } from 'viewer/theme.js';
import { hideTooltip, showTooltip, summarise } from 'viewer/tooltip.js';

/** A thin item can be picked from this many pixels away. */
const REACH = 4;

/** @param {import('viewer/trace.js').Trace} trace */
function makeLegend({ about, intervals, allThreads, losses }) {
    const isUsed = new Uint8Array(about.states.length);

    for (let i = 0; i < intervals.length; i++) isUsed[intervals.state[i]] = 1;

    const keys = about.states
        .filter((_, state) => isUsed[state])
        .map(({ key, label }) => [stateColour(key), label.replace(/^in (its )?/, '')]);
    if (allThreads.some(({ probes }) => probes.length)) keys.push(['var(--probe-event)', 'probe']);
    if (losses.length) keys.push(['var(--loss-event)', 'lost events']);
    return keys.map(([colour, label]) => element('span', '', swatch(colour), label));
}

export class Graph {
    /** @type {number | undefined} where the pointer is, from 0 (left) to 1 (right), for W and S */
    pivot;
    scroller = byId('graph-rows');
    #canvas = typedById('graph-canvas', HTMLCanvasElement);
    #filter = typedById('graph-filter', HTMLInputElement);
    #isBusiestFirst = menu('graph-order', [
        ['Busiest first', true],
        ['Process tree', false],
    ]);
    #redraw = oncePerFrame(() => this.draw());
    #surface = new Surface(this.#canvas, this.#redraw);

    /** @param {import('viewer/store.js').Store} store */
    constructor(store) {
        const canvas = this.#canvas;

        this.store = store;
        this.layout = new Layout(store.trace);
        fill(byId('legend'), ...makeLegend(store.trace));
        this.#fitRows();
        store.on(['selection', 'window', 'tab', 'theme'], this.#redraw);
        store.on(['window', 'tab'], hideTooltip);
        store.on(['reveal', 'tab'], () => this.#reveal());
        store.on(['matches'], () => this.#applyTools());
        this.scroller.addEventListener('scroll', () => {
            this.#redraw();
            store.announce('view');
        });
        for (const control of [this.#filter, byId('graph-order')])
            control.addEventListener('input', () => this.#applyTools());
        this.#filter.addEventListener(
            'keydown',
            ({ key }) => key === 'Enter' && this.scroller.focus(),
        );
        canvas.addEventListener('wheel', (event) => this.#turn(event), { passive: false });
        canvas.addEventListener('pointerdown', (event) => this.#press(event));
        canvas.addEventListener('pointermove', (event) => this.#hover(event));
        canvas.addEventListener('pointerleave', () => {
            this.pivot = undefined;
            hideTooltip();
        });
        canvas.addEventListener('dblclick', (event) => {
            const found = this.#pick(event);

            if (found) store.zoomTo(found);
        });
        byId('zoom-in').addEventListener('click', () => store.zoom(0.5));
        byId('zoom-out').addEventListener('click', () => store.zoom(2));
        byId('zoom-all').addEventListener('click', () => store.showAll());
    }

    /** @returns {import('viewer/address.js').Part[]} */
    get addressParts() {
        const { layout, scroller } = this;

        return [
            {
                name: 'folds',
                get: () => [...layout.toggled].join('_'),
                set: (text) => {
                    layout.toggled = new Set(text ? text.split('_') : []);
                    this.#applyTools();
                },
            },
            {
                name: 'top',
                get: () => `${Math.round(scroller.scrollTop) || ''}`,
                set: (text) => (scroller.scrollTop = Number(text)),
            },
        ];
    }

    get #scale() {
        const width = this.#canvas.clientWidth;

        return new Scale(this.store.from, this.store.to, width < 700 ? 130 : 200, width);
    }

    draw() {
        const { store, layout } = this;
        const shift = RULER_HEIGHT - this.scroller.scrollTop;

        if (!this.#surface.begin()) return;
        paintGraph({ store, surface: this.#surface, scale: this.#scale, layout, shift });
        byId('window-length').textContent = duration(store.to - store.from);
    }

    #fitRows() {
        const { height, rows, filter, matches } = this.layout;
        const hasThreads = rows.some((row) => row.block.process);
        let note = !rows.length && 'There are no events.';

        if (filter && !hasThreads) note = 'No process or thread has such a name or id.';
        if (matches && !hasThreads) note = `No span ${filter ? 'of these threads ' : ''}matches.`;
        byId('graph-spacer').style.height = `${height + RULER_HEIGHT}px`;
        fill(byId('graph-empty'), note);
        this.#redraw();
    }

    #applyTools() {
        const { layout } = this;

        layout.filter = this.#filter.value.trim().toLowerCase();
        layout.matches = this.store.matches;
        layout.isBusiestFirst = this.#isBusiestFirst();
        layout.arrange();
        this.#fitRows();
    }

    /**
     * Undoes the filter, search or fold that hides a selection.
     * @param {import('viewer/selection.js').Selection} selection
     */
    #unhide(selection) {
        const { layout } = this;
        const { thread, process } = selection;
        const isHidden = () => process && !layout.blocks.has(thread ?? process);

        if (isHidden()) setControl(this.#filter, '');
        if (isHidden()) setControl(typedById('graph-find', HTMLInputElement), '');
        layout.unfold(selection);
    }

    /** Scrolls to the selection. An event's span comes into sight too, if there is room for both. */
    #reveal() {
        const { selection, membership, tab } = this.store;
        const { scroller, layout } = this;

        if (!selection || tab !== 'graph') return;

        const targets = membership ? [membership.span, selection] : [selection];
        for (const target of targets) this.#unhide(target);
        this.#fitRows();

        const rows = targets.flatMap((target) => layout.find(target)?.row ?? []);
        if (!rows.length) return;

        const room = scroller.clientHeight - RULER_HEIGHT;
        const top = Math.min(...rows.map((row) => row.top));
        const bottom = Math.max(...rows.map((row) => row.top + row.height));
        if (top >= scroller.scrollTop && bottom <= scroller.scrollTop + room) return;

        // The whole thread if it fits, or else the rows that were asked for, or else the first.
        const { block } = rows[0];
        const [from, to] = [
            [Math.min(block.top, top), Math.max(block.top + block.height, bottom)],
            [top, bottom],
        ].find(([above, below]) => below - above <= room) ?? [rows[0].top, rows[0].top];
        scroller.scrollTop = from - (room - (to - from)) / 3;
    }

    /** @param {MouseEvent} event */
    #locate(event) {
        const bounds = this.#canvas.getBoundingClientRect();
        const x = event.clientX - bounds.left;
        const y = event.clientY - bounds.top - RULER_HEIGHT;
        const row = y < 0 ? undefined : this.layout.at(y + this.scroller.scrollTop);
        const scale = this.#scale;

        return { x, row, scale, time: scale.time(x), isOnRuler: y < 0, isOnName: x < scale.left };
    }

    /** @param {MouseEvent} event */
    #pick(event) {
        const { trace } = this.store;
        const { row, time, scale, isOnName } = this.#locate(event);

        if (!row || row.kind === 'more') return undefined;
        if (isOnName || row.kind === 'heading') {
            const task = listedTask(row.block);

            return task && taskSelection(trace, task);
        }

        const [nearest] = row.tracks
            .map((track) => ({ track, index: track.nearest(time, REACH * scale.perPixel) }))
            .filter(({ index }) => index >= 0)
            .map(({ track, index }) => ({ at: track.rows[index], off: track.start(index) - time }))
            .sort((a, b) => Math.abs(a.off) - Math.abs(b.off));
        return nearest && rowSelection(trace, row.kind, nearest.at);
    }

    /** @param {PointerEvent} event */
    #hover(event) {
        const { time, row, isOnRuler } = this.#locate(event);
        const found = event.buttons ? undefined : this.#pick(event);
        const { from, to, trace } = this.store;
        const isLive = found || row?.kind === 'more' || row?.block.fold;

        this.pivot = (time - from) / (to - from);
        this.#canvas.style.cursor = isOnRuler ? 'col-resize' : isLive ? 'pointer' : 'grab';
        if (found) showTooltip(summarise(trace, found), event);
        else hideTooltip();
    }

    /** @param {PointerEvent} event */
    #click(event) {
        const { row, x } = this.#locate(event);
        const block = row?.block;

        if (row?.kind === 'more') this.layout.toggle(lanesFold(block?.thread));
        else if (block?.fold && (!block.process || x < 24 + block.indent * INDENT))
            this.layout.toggle(block.fold);
        else this.store.select(this.#pick(event));
        this.#fitRows();
        this.store.announce('view');
    }

    /** @param {PointerEvent} start */
    #press(start) {
        const { store, scroller } = this;
        const { time, scale, row, isOnRuler } = this.#locate(start);
        const { scrollTop } = scroller;

        /** @param {PointerEvent} event */
        const mark = (event) =>
            store.select(rangeSelection(time, this.#locate(event).time, row?.block.thread));
        /** @param {PointerEvent} event */
        const pan = (event) => {
            store.setWindow(
                scale.from - (event.x - start.x) * scale.perPixel,
                scale.to - scale.from,
            );
            scroller.scrollTop = scrollTop - (event.y - start.y);
        };

        if (start.button === 0)
            drag(start, isOnRuler || start.shiftKey ? mark : pan, () => this.#click(start));
    }

    /** @param {WheelEvent} event */
    #turn(event) {
        const { store, scroller } = this;
        const { time, scale, isOnRuler } = this.#locate(event);
        const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 32;
        const isSideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
        const canScroll = scroller.scrollHeight > scroller.clientHeight && !isOnRuler;

        if (isSideways)
            store.pan(((event.deltaX || event.deltaY) * unit) / (scale.right - scale.left));
        else if (event.ctrlKey || event.metaKey || !canScroll)
            store.zoom(
                1.004 ** (event.deltaY * unit),
                (time - store.from) / (store.to - store.from),
            );
        else return hideTooltip();
        event.preventDefault();
    }
}
