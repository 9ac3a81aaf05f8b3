// Finds where a selection's time went. For a span, thread or process, the figures come from the
// analysis in C. For a stretch that the user marks, they are added up here from the intervals.

import { isTask, threadsOf } from 'viewer/selection.js';
import { bisect } from 'viewer/track.js';

/**
 * @typedef {import('viewer/trace.js').Trace} Trace
 * @typedef {import('viewer/selection.js').Selection} Selection
 * @typedef {{key: number, count: number, total: number, longest: number, longestTime: number}} Tally
 */

/**
 * Whether the analysis in C gave this selection's time by state. If so, that covers the whole
 * selection, even if the page ends in the middle of it.
 * @param {Trace} trace
 * @param {Selection} selection
 */
export const hasOwnSplit = (trace, selection) =>
    isTask(selection) || (selection.kind === 'span' && trace.spans.hasEnd[selection.row] > 0);

/**
 * @param {Trace} trace
 * @param {Selection} selection
 * @returns {Split | undefined} the time by state; undefined without kernel events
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

/** Groups a table's rows by a key, and finds each group's count, total time and longest row. */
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
     * @param {number} countsFrom other rows have already added its time before this
     */
    add(row, countsFrom = this.table.start[row]) {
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
        tally.total += Math.max(0, Math.min(this.table.end[row], to) - Math.max(countsFrom, from));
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

            // An item that only touches an edge is outside the selection. An event on an edge is
            // inside, unless the selection is a span: then it is the span's own probe.
            if (!isAtEdge || (kind !== 'span' && track.start(i) === track.end(i)))
                add(track.rows[i]);
        }
    }

    get largestFirst() {
        return [...this.#byKey.values()].sort((a, b) => b.total - a.total);
    }
}

/**
 * Tallies the system calls in a selection, by the label of their name.
 * @param {Trace} trace
 * @param {Selection} selection
 */
export function callsWithin(trace, selection) {
    const tallies = new Tallies(trace.calls, trace.calls.label, selection);

    for (const thread of threadsOf(trace, selection)) tallies.addTrack(thread.calls);
    return tallies.largestFirst;
}

/**
 * Tallies the time that each thread ran on any CPU during a selection.
 * @param {Trace} trace
 * @param {Selection} selection
 */
export function runsWithin(trace, selection) {
    const tallies = new Tallies(trace.runs, trace.runs.thread, selection);

    for (const { track } of trace.cpus) tallies.addTrack(track);
    return tallies.largestFirst;
}

/**
 * Tallies spans by pair. If a span is selected, these are its direct children. Otherwise they are
 * all that overlap the selection; as in the report, spans without an end are then left out, and the
 * time in which they nest or overlap counts once.
 * @param {Trace} trace
 * @param {Selection} selection
 */
export function spansWithin(trace, selection) {
    const { start, pair, hasEnd } = trace.spans;
    const tallies = new Tallies(trace.spans, pair, selection);
    /** @param {number} row */
    const addIfEnded = (row) => hasEnd[row] && tallies.add(row, trace.countsFrom[row]);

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
 * Looks up where a span's time went, as spans.c worked it out: its self time, and the time in the
 * spans inside it, by pair and largest first.
 * @param {Trace} trace
 * @param {Selection} span
 */
export function sharesOf({ shares }, { row, from, to }) {
    const first = bisect(0, shares.span.length, (i) => shares.span[i] >= row);
    /** @type {{pair: number, time: number}[]} */
    const inner = [];
    let self = 0;

    // A span with nothing inside it has no rows.
    if (shares.span[first] !== row) return { self: to - from, inner };
    for (let i = first; shares.span[i] === row; i++) {
        if (shares.inner[i]) inner.push({ pair: shares.inner[i] - 1, time: shares.time[i] });
        else self = shares.time[i];
    }
    return { self, inner: inner.sort((a, b) => b.time - a.time) };
}

/**
 * Counts the probes in a selection by class, most frequent first.
 * @param {Trace} trace
 * @param {Selection} selection
 */
export function probesWithin(trace, selection) {
    const tallies = new Tallies(trace.events, trace.events.class, selection);

    for (const thread of threadsOf(trace, selection)) tallies.addTrack(thread.probes);
    return tallies.largestFirst.sort((a, b) => b.count - a.count);
}
