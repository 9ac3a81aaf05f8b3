// The event graph's controller: it finds what is under the pointer, and handles the mouse.

import { byId, drag, element, fill, oncePerFrame, swatch, typedById } from 'viewer/dom.js';
import { duration } from 'viewer/format.js';
import { INDENT, paintGraph, RULER_HEIGHT } from 'viewer/paint-graph.js';
import { lanesFold, Layout } from 'viewer/rows.js';
import { rangeSelection, rowSelection, taskSelection } from 'viewer/selection.js';
import { Scale, Surface } from 'viewer/surface.js';
import { listedTask } from 'viewer/tasks.js';
import { stateColour } from 'viewer/theme.js';
import { hideTooltip, showTooltip } from 'viewer/tooltip.js';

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
    /** Where the pointer last was, from 0 (left) to 1 (right). The W and S keys zoom on this. */
    pivot = 0.5;
    scroller = byId('graph-rows');
    #canvas = typedById('graph-canvas', HTMLCanvasElement);
    #filter = typedById('graph-filter', HTMLInputElement);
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
        this.scroller.addEventListener('scroll', this.#redraw);
        this.#filter.addEventListener('input', () => this.#applyFilter());
        canvas.addEventListener('wheel', (event) => this.#turn(event), { passive: false });
        canvas.addEventListener('pointerdown', (event) => this.#press(event));
        canvas.addEventListener('pointermove', (event) => this.#hover(event));
        canvas.addEventListener('pointerleave', hideTooltip);
        canvas.addEventListener('dblclick', (event) => {
            const found = this.#pick(event);

            if (found) store.zoomTo(found);
        });
        byId('zoom-in').addEventListener('click', () => store.zoom(0.5, 0.5));
        byId('zoom-out').addEventListener('click', () => store.zoom(2, 0.5));
        byId('zoom-all').addEventListener('click', () => store.showAll());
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
        const { height, rows, filter } = this.layout;
        const note = filter
            ? 'No process or thread has such a name or id.'
            : 'There are no events.';

        byId('graph-spacer').style.height = `${height + RULER_HEIGHT}px`;
        fill(
            byId('graph-empty'),
            (filter ? !rows.some((row) => row.block.process) : !rows.length) && note,
        );
        this.#redraw();
    }

    #applyFilter() {
        this.layout.filter = this.#filter.value.trim().toLowerCase();
        this.layout.arrange();
        this.#fitRows();
    }

    /** Scrolls to the selection, and undoes a filter or fold that hides it. */
    #reveal() {
        const { selection } = this.store;
        const { scroller, layout } = this;
        const task = selection?.thread ?? selection?.process;

        if (!selection || this.store.tab !== 'graph') return;
        if (task && selection.process && !layout.blocks.has(task)) {
            this.#filter.value = '';
            layout.admit(selection.process);
        }
        layout.unfold(selection);
        this.#fitRows();

        const row = layout.find(selection)?.row;
        const room = scroller.clientHeight - RULER_HEIGHT;
        if (
            row &&
            (row.top < scroller.scrollTop || row.top + row.height > scroller.scrollTop + room)
        )
            scroller.scrollTop = row.top - room / 3;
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
        if (found) showTooltip(trace, found, event);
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

    /**
     * Selects the next or previous item in the selection's row, or else the first item in sight.
     * @param {number} direction 1 or -1
     */
    step(direction) {
        const { store, layout } = this;
        const found = store.selection && layout.find(store.selection);
        const rows = found?.track
            ? [found.row]
            : layout.rows.slice(found ? layout.rows.indexOf(found.row) : 0);

        for (const { kind, tracks, block } of rows) {
            if (kind === 'heading' || kind === 'more' || !(found || block.thread)) continue;
            for (const track of found?.track ? [found.track] : tracks) {
                const index = found?.track ? found.index + direction : track.seek(store.from);

                if (index >= 0 && index < track.length)
                    return store.reveal(rowSelection(store.trace, kind, track.rows[index]));
            }
        }
    }

    /**
     * Selects what is nearest to the selection in the row above or below.
     * @param {number} direction 1 or -1
     */
    climb(direction) {
        const { store, layout } = this;
        const { selection } = store;
        const found = selection && layout.find(selection);

        if (!selection || !found) return this.step(1);
        for (
            let at = layout.rows.indexOf(found.row), row;
            (row = layout.rows[(at += direction)]);
        ) {
            const track = row.tracks.findLast(({ length }) => length);

            if (!track || row.kind === 'heading' || row.kind === 'more') continue;

            const index = track.nearest(selection.from + 0.5, Infinity);
            return store.reveal(rowSelection(store.trace, row.kind, track.rows[index]));
        }
    }
}
