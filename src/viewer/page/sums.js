// Where a selection's time went. The analysis in C gives the figures of spans, threads and
// processes; for any other stretch of time, this adds up the intervals that it found.

import { isTask, threadsOf } from 'viewer/selection.js';
import { bisect } from 'viewer/track.js';

/**
 * @typedef {import('viewer/trace.js').Trace} Trace
 * @typedef {import('viewer/selection.js').Selection} Selection
 * @typedef {{key: number, count: number, total: number, longest: number, longestTime: number}} Tally
 */

/**
 * Whether the analysis gave its split, which is then whole even if the page ends before it does.
 * @param {Trace} trace
 * @param {Selection} selection
 */
export const hasOwnSplit = (trace, selection) =>
    isTask(selection) || (selection.kind === 'span' && trace.spans.hasEnd[selection.row] > 0);

/**
 * @param {Trace} trace
 * @param {Selection} selection
 * @returns {Split | undefined} nothing without kernel events
 */
export function splitOf(trace, selection) {
    const { about, splits } = trace;
    const { row, from, to, thread, process } = selection;
    const sums = new Float64Array(about.states.length);

    if (isTask(selection)) return (thread ?? process)?.figures?.time;
    if (hasOwnSplit(trace, selection)) {
        const first = bisect(0, splits.span.length, (i) => splits.span[i] >= row);

        for (let i = first; splits.span[i] === row; i++) sums[splits.state[i]] = splits.time[i];
    } else {
        for (const { states } of threadsOf(trace, selection)) states.addTimes(sums, from, to);
    }

    const total = sums.reduce((sum, time) => sum + time, 0);
    const known = trace.report.kernel?.time;
    const parts = about.states.map(({ key }, i) => [
        key,
        sums[i] || (known?.[key] === null ? null : 0),
    ]);
    return total ? { ...Object.fromEntries(parts), total } : undefined;
}

/** Counts stretches of time by a key. */
class Tallies {
    /** @type {Map<number, Tally>} */
    #byKey = new Map();

    /**
     * @param {{start: ArrayLike<number>, end: ArrayLike<number>}} table
     * @param {ArrayLike<number>} keys
     * @param {Selection} selection only the time within it counts
     */
    constructor(table, keys, selection) {
        this.table = table;
        this.keys = keys;
        this.selection = selection;
    }

    /**
     * @param {number} row
     * @param {boolean} isInTotal whether another row has brought its time already
     */
    add(row, isInTotal = false) {
        const { from, to } = this.selection;
        const time = Math.min(this.table.end[row], to) - Math.max(this.table.start[row], from);
        const key = this.keys[row];
        let tally = this.#byKey.get(key);

        if (!tally)
            this.#byKey.set(
                key,
                (tally = { key, count: 0, total: 0, longest: row, longestTime: 0 }),
            );
        tally.count++;
        if (!isInTotal) tally.total += time;
        if (time > tally.longestTime) [tally.longest, tally.longestTime] = [row, time];
    }

    /**
     * @param {import('viewer/track.js').Track} track
     * @param {(row: number) => void} add
     */
    addTrack(track, add = (row) => this.add(row)) {
        const { kind, from, to } = this.selection;

        for (let i = track.seek(from); i < track.length && track.start(i) <= to; i++) {
            const isAtEdge = track.end(i) === from || track.start(i) === to;

            // What only touches the selection is outside it, and so are a span's own two probes.
            if (!isAtEdge || (kind !== 'span' && track.start(i) === track.end(i)))
                add(track.rows[i]);
        }
    }

    get largestFirst() {
        return [...this.#byKey.values()].sort((a, b) => b.total - a.total);
    }
}

/**
 * By label.
 * @param {Trace} trace
 * @param {Selection} selection
 */
export function callsWithin(trace, selection) {
    const tallies = new Tallies(trace.calls, trace.calls.label, selection);

    for (const thread of threadsOf(trace, selection)) tallies.addTrack(thread.calls);
    return tallies.largestFirst;
}

/**
 * By thread, on all CPUs.
 * @param {Trace} trace
 * @param {Selection} selection
 */
export function runsWithin(trace, selection) {
    const tallies = new Tallies(trace.runs, trace.runs.thread, selection);

    for (const { track } of trace.cpus) tallies.addTrack(track);
    return tallies.largestFirst;
}

/**
 * By pair: the spans that began directly in a span, or all that overlap any other selection. As
 * in the report, those leave out a span without an end, and count the time of a recursion once.
 * @param {Trace} trace
 * @param {Selection} selection
 */
export function spansWithin(trace, selection) {
    const { start, pair, hasEnd } = trace.spans;
    const tallies = new Tallies(trace.spans, pair, selection);
    /** @param {number} row */
    const addIfEnded = (row) => hasEnd[row] && tallies.add(row, trace.isRecursion[row] > 0);

    for (const { spans, lanes } of threadsOf(trace, selection)) {
        if (selection.kind !== 'span') {
            for (const lane of lanes) tallies.addTrack(lane, addIfEnded);
            continue;
        }

        let i = bisect(0, spans.length, (at) => start[spans[at]] >= selection.from);
        for (; i < spans.length && start[spans[i]] <= selection.to; i++)
            if (trace.spanParents[spans[i]] === selection.row) tallies.add(spans[i]);
    }
    return tallies.largestFirst;
}

/**
 * By pair, largest first: the time of a span that went to the spans that began in it. Each moment
 * counts for the earliest of them that is open, so what is left is the report's self time.
 * @param {Trace} trace
 * @param {Selection} span
 */
export function sharesWithin(trace, span) {
    const { start, end, pair } = trace.spans;
    /** @type {Map<number, number>} */
    const shares = new Map();
    let reached = span.from;

    for (const { spans } of threadsOf(trace, span)) {
        const first = bisect(0, spans.length, (at) => start[spans[at]] >= span.from);

        for (const row of spans.subarray(spans.indexOf(span.row, first) + 1)) {
            if (start[row] >= span.to) break;

            const time = Math.min(end[row], span.to) - Math.max(start[row], reached);
            if (time > 0) shares.set(pair[row], (shares.get(pair[row]) ?? 0) + time);
            reached = Math.max(reached, end[row]);
        }
    }
    return [...shares].sort((a, b) => b[1] - a[1]);
}

/**
 * By class, most frequent first.
 * @param {Trace} trace
 * @param {Selection} selection
 */
export function probesWithin(trace, selection) {
    const tallies = new Tallies(trace.events, trace.events.class, selection);

    for (const thread of threadsOf(trace, selection)) tallies.addTrack(thread.probes);
    return tallies.largestFirst.sort((a, b) => b.count - a.count);
}
