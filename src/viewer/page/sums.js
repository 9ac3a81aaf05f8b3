// Finds where a selection's time went. For a span, thread or process, the figures come from the
// analysis in C. For a stretch that the user marks, they are added up here from the intervals.

import { isTask, threadsOf } from 'viewer/selection.js';
import { bisect } from 'viewer/track.js';

/**
 * @typedef {import('viewer/trace.js').Trace} Trace
 * @typedef {import('viewer/selection.js').Selection} Selection
 *
 * @typedef {object} Tally
 * @property {number} key
 * @property {number} count
 * @property {number} total
 * @property {number} longest a row
 * @property {number} longestTime
 * @property {boolean} [isMixed] its spans have more than one label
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

/**
 * Returns how much of a span the recording of probes may have taken, or 0 if that is little.
 * @param {Trace} trace
 * @param {Selection} selection
 */
export function probeShareOf({ about, spans }, { kind, row, from, to }) {
    const share = kind === 'span' ? spans.probeCost[row] / (to - from) : 0;

    return share >= about.large_probe_share ? share : 0;
}

/** Groups a table's rows by a key, and finds each group's count, total time and longest row. */
class Tallies {
    /** @type {Map<number, Tally>} */
    #byKey = new Map();

    /**
     * @param {{start: ArrayLike<number>, end: ArrayLike<number>, label?: Uint32Array}} table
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
        tally.isMixed ||= this.table.label?.[row] !== this.table.label?.[tally.longest];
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
 * Tallies the system calls in a selection, by their name.
 * @param {Trace} trace
 * @param {Selection} selection
 */
export function callsWithin(trace, selection) {
    const tallies = new Tallies(trace.calls, trace.calls.detail, selection);

    for (const thread of threadsOf(trace, selection)) tallies.addTrack(thread.calls);
    return tallies.largestFirst;
}

/**
 * Tallies the time that each thread ran on one CPU during a selection.
 * @param {Trace} trace
 * @param {Selection} selection
 * @param {number} cpu
 */
export function runsWithin(trace, selection, cpu) {
    const tallies = new Tallies(trace.runs, trace.runs.thread, selection);

    for (const { number, track } of trace.cpus) if (number === cpu) tallies.addTrack(track);
    return tallies.largestFirst;
}

/**
 * Tallies a span's direct children by family.
 * @param {Trace} trace
 * @param {Selection} span
 */
export function childrenOf(trace, span) {
    const { start } = trace.spans;
    const tallies = new Tallies(trace.spans, trace.groups.familyOfSpan, span);
    const rows = span.thread?.spans ?? [];

    let i = bisect(0, rows.length, (at) => start[rows[at]] >= span.from);
    for (; i < rows.length && start[rows[i]] <= span.to; i++)
        if (trace.spanParents[rows[i]] === span.row) tallies.add(rows[i]);
    return tallies.largestFirst;
}

/**
 * Tallies the spans that overlap a selection. As in the report, spans without an end are left out,
 * and the time in which those with one key nest or overlap counts once.
 * @param {Trace} trace
 * @param {Selection} selection
 * @param {'inPair' | 'inFamily'} grouping
 * @param {(row: number) => boolean} passes
 */
export function spansWithin(trace, selection, grouping, passes = () => true) {
    const { spans, groups } = trace;
    const countsFrom = trace.countsFrom[grouping];
    const tallies = new Tallies(
        spans,
        grouping === 'inPair' ? spans.pair : groups.familyOfSpan,
        selection,
    );
    /** @param {number} row */
    const add = (row) => spans.hasEnd[row] && passes(row) && tallies.add(row, countsFrom[row]);

    for (const { lanes } of threadsOf(trace, selection))
        for (const lane of lanes) tallies.addTrack(lane, add);
    return tallies.largestFirst;
}

/**
 * Tallies the labelled spans that overlap a selection, by family.
 * @param {Trace} trace
 * @param {Selection} selection
 */
export const labelsWithin = (trace, selection) =>
    trace.labels.length
        ? spansWithin(
              trace,
              selection,
              'inFamily',
              (row) =>
                  trace.spans.label[row] > 0 &&
                  !trace.about.pairs[trace.spans.pair[row]].is_in_doubt,
          )
        : [];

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
