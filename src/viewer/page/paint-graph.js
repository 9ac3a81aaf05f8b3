// Paints one frame of the graph: the ruler, names, rows, wake-ups, marks and the selection.

import { counted, duration, seconds, tick } from 'viewer/format.js';
import { TrackPainter } from 'viewer/paint-tracks.js';
import { MAX_LANES } from 'viewer/rows.js';
import { isTask } from 'viewer/selection.js';
import { processColour } from 'viewer/theme.js';

/**
 * @typedef {import('viewer/rows.js').Row} Row
 * @typedef {import('viewer/rows.js').Block} Block
 * @typedef {import('viewer/selection.js').Selection} Selection
 *
 * @typedef {object} Frame
 * @property {import('viewer/store.js').Store} store
 * @property {import('viewer/surface.js').Surface} surface
 * @property {import('viewer/surface.js').Scale} scale
 * @property {import('viewer/rows.js').Layout} layout
 * @property {number} shift add this to a y in the layout to get the y on the surface
 */

export const RULER_HEIGHT = 26;
export const INDENT = 10;
/** More arrows than this would hide the rows, so only the selection's are drawn. */
const MAX_ARROWS = 60;
const ARROW_ROOM = 10;
const TRIGGER_WIDTH = 46;

/**
 * @param {Frame} frame
 * @param {Block} block
 */
function paintBackground({ store, surface, shift }, { top, height, fold, thread, process }) {
    const { selection } = store;
    const isSelected =
        selection &&
        isTask(selection) &&
        (selection.thread ? selection.thread === thread : selection.process === process);

    if (fold || isSelected)
        surface.box(
            `var(--${isSelected ? 'chosen' : 'raised'})`,
            0,
            top + shift,
            surface.width,
            height - 1,
        );
    surface.box('var(--line)', 0, top + shift + height - 1, surface.width, 1);
}

/**
 * @param {Frame} frame
 * @param {Block} block
 */
function paintName({ surface, scale, shift }, block) {
    const top = block.top + shift;
    const y = Math.min(Math.max(top, RULER_HEIGHT) + 13, top + block.height - 12);
    const x = 24 + block.indent * INDENT;
    const room = scale.left - x - 6;
    const isProcess = block.process && (block.fold || block.process.threads.length === 1);

    if (block.fold) {
        const [dx, dy] = block.isOpen ? [0, 1] : [1, 0];

        surface.polygon('var(--muted)', [
            [x - 11 + 3 * dx, y + 3 * dy],
            [x - 11 - 2 * dx - 4 * dy, y - 2 * dy - 4 * dx],
            [x - 11 - 2 * dx + 4 * dy, y - 2 * dy + 4 * dx],
        ]);
    } else if (block.process && isProcess) {
        surface.fill(processColour(block.process), x - 14, y - 4, 8, 8);
    }

    const style = isProcess ? '600 12px' : '12px';
    const width = block.name
        ? surface.text(block.name, x, y, room - 40, 'var(--text)', style) + 6
        : 0;
    surface.text(block.note, x + width, y, room - width, 'var(--muted)');
}

/**
 * @param {Frame} frame
 * @param {Row[]} rows
 */
function paintRows({ store, surface, scale, shift }, rows) {
    const painter = new TrackPainter(store.trace, surface, scale);

    for (const { kind, tracks, block, height, top: place } of rows) {
        const { thread, process } = block;
        const top = place + shift;

        if (kind === 'event') {
            for (const track of tracks) painter.events(track, tracks, top, height);
        } else if (kind === 'span') {
            painter.spans(tracks[0], store.matches, top, height);
        } else if (kind === 'run') {
            painter.runs(tracks[0], top, height);
        } else if (kind === 'interval' && thread) {
            painter.states(thread.states, top, height);
        } else if (kind === 'heading' && process) {
            painter.activity(process, top, height);
        } else if (kind === 'more' && thread) {
            const text = `Spans nest ${counted(thread.lanes.length, 'level')} deep. Click to show all.`;

            if (store.matches)
                painter.foldedMatches(thread.lanes.slice(MAX_LANES), store.matches, top, height);
            surface.text(text, scale.left + 5, top + height / 2, 400, 'var(--accent)');
        }
    }
    painter.finish();
}

/**
 * The y at which a wake-up's arrow meets a thread, or undefined if the thread is filtered out.
 * @param {Frame} frame
 * @param {number} thread
 */
function anchorOf({ store, layout, shift }, thread) {
    const block = layout.blocks.get(store.trace.threads[thread]);

    return block && shift + block.top + block.height - (block.fold ? 12 : 28);
}

/**
 * @param {Frame} frame
 * @param {number} row of a wake-up
 * @param {string} colour
 */
function paintWakeup(frame, row, colour) {
    const { wakeups } = frame.store.trace;
    const x = Math.round(frame.scale.x(wakeups.start[row]));
    const tip = anchorOf(frame, wakeups.woken[row]);
    const waker = wakeups.isFromInterrupt[row]
        ? undefined
        : anchorOf(frame, wakeups.waker[row] - 1);

    if (tip === undefined) return;

    const tail = waker === undefined || waker === tip ? tip - 12 : waker;
    const back = tail < tip ? -6 : 6;
    frame.surface.box(colour, x, Math.min(tail, tip + back), 1, Math.abs(tip + back - tail));
    if (tail === waker) frame.surface.box(colour, x - 1, tail - 1, 3, 3);
    frame.surface.polygon(colour, [
        [x + 0.5, tip],
        [x - 2.5, tip + back],
        [x + 3.5, tip + back],
    ]);
}

/**
 * @param {Frame} frame
 * @param {Block[]} blocks in sight
 */
function paintWakeups(frame, blocks) {
    const { scale, store } = frame;
    const { selection } = store;

    /**
     * @param {import('viewer/track.js').Track} track
     * @param {number} from
     * @param {number} to
     */
    function within(track, from, to) {
        const first = track.seek(Math.max(from, scale.from));
        const length = track.seek(Math.min(to, scale.to) + 0.5, first) - first;

        /** @param {number} index */
        const standsApart = (index) =>
            index === 0 ||
            track.start(index) - track.start(index - 1) > ARROW_ROOM * scale.perPixel;

        if (length > 10 * MAX_ARROWS) return [];
        return Array.from({ length }, (_, i) => first + i)
            .filter((index) => from === to || standsApart(index))
            .map((index) => track.rows[index]);
    }

    const all = blocks.flatMap(({ thread }) => (thread ? within(thread.wakeups, 0, Infinity) : []));
    for (const row of all.length > MAX_ARROWS ? [] : all) paintWakeup(frame, row, 'var(--arrow)');
    if (selection?.kind === 'interval' && selection.thread)
        for (const time of [selection.from, selection.to])
            for (const row of within(selection.thread.wakeups, time, time))
                paintWakeup(frame, row, 'var(--text)');
}

/** @param {Frame} frame */
function paintGaps({ store, surface, scale }) {
    for (const { from, to } of store.trace.gaps) {
        const [left, right] = [scale.x(from), scale.x(to)];
        const text = `No events were kept for ${duration(to - from)}`;

        surface.hatch(left, right);
        if (right - left > 200)
            surface.text(text, left + 6, surface.height - 12, 200, 'var(--muted)');
    }
    surface.flush();
}

/** @param {Frame} frame */
function paintTriggers({ store, surface, scale }) {
    const { triggers } = store.trace;

    for (let i = triggers.seek(scale.from); i < triggers.length && triggers.start(i) <= scale.to;) {
        const x = Math.min(scale.x(triggers.start(i)), scale.right - 1);
        const left = Math.min(x, scale.right - TRIGGER_WIDTH);

        surface.box('var(--trigger)', x, RULER_HEIGHT, 1, surface.height);
        surface.box('var(--trigger)', left, surface.height - 16, TRIGGER_WIDTH, 16);
        surface.text('trigger', left + 5, surface.height - 8, TRIGGER_WIDTH, 'var(--surface)');
        i = triggers.seek(triggers.start(i) + 8 * scale.perPixel, i + 1);
    }
}

/** @param {Frame} frame */
function paintLosses({ store, surface, scale }) {
    const { losses } = store.trace;

    for (let i = losses.seek(scale.from); i < losses.length && losses.start(i) <= scale.to;) {
        const x = Math.min(scale.x(losses.start(i)), scale.right - 1);

        for (let y = RULER_HEIGHT; y < surface.height; y += 12)
            surface.box('var(--loss-event)', x, y, 1, 7);
        surface.polygon('var(--loss-event)', [
            [x - 4.5, RULER_HEIGHT],
            [x + 5.5, RULER_HEIGHT],
            [x + 0.5, RULER_HEIGHT + 8],
        ]);
        i = losses.seek(losses.start(i) + 8 * scale.perPixel, i + 1);
    }
    surface.flush();
}

/**
 * @param {Frame} frame
 * @param {Selection} selection
 */
function paintWash({ surface, scale, layout, shift }, selection) {
    const left = scale.x(selection.from);
    const width = scale.x(selection.to) - left;
    const block = selection.thread && layout.blocks.get(selection.thread);

    surface.fill('var(--wash)', left, 0, Math.max(width, 1), surface.height);
    for (const x of [left, left + width]) surface.box('var(--edge)', x, 0, 1, surface.height);
    if (selection.kind === 'range' && block)
        surface.fill('var(--wash)', left, block.top + shift, width, block.height);
    surface.flush();
}

/**
 * @param {Frame} frame
 * @param {Selection} selection
 */
function paintOutline({ surface, scale, layout, shift }, selection, thickness = 2) {
    const left = scale.x(selection.from);
    const width = scale.x(selection.to) - left;
    const row = selection.kind === 'range' ? undefined : layout.find(selection)?.row;

    if (!row || selection.to < scale.from || selection.from > scale.to) return;
    surface.outline(
        'var(--accent)',
        left - 1,
        row.top + shift - 1,
        Math.max(width + 2, 5),
        row.height + 1,
        thickness,
    );
}

/**
 * When zoomed far in, full times would be too long for labels. The ticks then count from a round
 * time, which is shown in the corner.
 * @param {Frame} frame
 * @param {{step: number, times: number[]}} ticks
 * @param {{x: number, room: number}} taken where the selection's duration is, so no label goes there
 */
function paintRuler({ surface, scale }, { step, times }, taken) {
    const unit = 1000 ** Math.ceil(Math.log10(step * 20) / 3);
    const base = scale.to / step > 10000 ? Math.floor(scale.from / unit) * unit : 0;
    const middle = RULER_HEIGHT / 2;
    const corner = base ? `${seconds(base).replace(/\.?0+$/, '')} s +` : 'Time since the start';

    surface.fill('var(--raised)', 0, 0, surface.width, RULER_HEIGHT);
    surface.fill('var(--line)', 0, RULER_HEIGHT - 1, surface.width, 1);
    surface.text(corner, 10, middle, scale.left - 20, 'var(--muted)');
    for (const time of times) {
        const x = scale.x(time);

        surface.fill('var(--edge-of-tick)', x, 7, 1, RULER_HEIGHT - 8);
        if (x + 50 < surface.width && (x + 56 < taken.x || x + 4 > taken.x + taken.room))
            surface.text(
                tick(time - base, step, scale.to - base),
                x + 5,
                middle,
                90,
                'var(--muted)',
            );
    }
}

/**
 * @param {Frame} frame
 * @param {Selection} selection
 */
function placeMeasure({ scale }, { from, to }) {
    const text = duration(to - from);
    const room = from === to ? 0 : 7 * text.length + 8;
    const middle = (scale.x(from) + scale.x(to)) / 2;

    return {
        text,
        room,
        x: room && Math.max(scale.left, Math.min(middle - room / 2, scale.right - room)),
    };
}

/**
 * @param {Frame} frame
 * @param {Selection} selection
 */
function paintMeasure(frame, selection) {
    const { surface, scale } = frame;
    const { text, room, x } = placeMeasure(frame, selection);
    const left = scale.x(selection.from);

    surface.fill(
        'var(--accent)',
        left,
        RULER_HEIGHT - 3,
        Math.max(scale.x(selection.to) - left, 2),
        3,
    );
    surface.fill('var(--accent)', x, 5, room, RULER_HEIGHT - 6);
    surface.text(text, x + 7, RULER_HEIGHT / 2 + 1, room, 'var(--surface)', '600 11px');
}

/** @param {Frame} frame */
export function paintGraph(frame) {
    const { store, surface, scale, layout, shift } = frame;
    const rows = layout.between(RULER_HEIGHT - shift, surface.height - shift);
    const blocks = [...new Set(rows.map((row) => row.block))];
    const ticks = scale.ticks(100);
    const { selection } = store;
    const marked =
        selection && !isTask(selection) && selection.to >= scale.from && selection.from <= scale.to;

    for (const block of blocks) paintBackground(frame, block);
    surface.flush();
    for (const time of ticks.times) surface.box('var(--grid)', scale.x(time), 0, 1, surface.height);
    surface.fill('var(--line)', scale.left - 1, 0, 1, surface.height);
    for (const block of blocks) paintName(frame, block);
    paintGaps(frame);
    if (marked) paintWash(frame, selection);
    paintRows(frame, rows);
    paintWakeups(frame, blocks);
    paintLosses(frame);
    paintTriggers(frame);
    if (marked) paintOutline(frame, selection);
    if (store.membership) paintOutline(frame, store.membership.span, 1);
    paintRuler(frame, ticks, marked ? placeMeasure(frame, selection) : { x: 0, room: 0 });
    if (marked) paintMeasure(frame, selection);
}
