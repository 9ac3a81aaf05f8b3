// Looks up the span that an event belongs to, in the table of spans that spans.c matched.

import { rowSelection } from 'viewer/selection.js';

/**
 * @typedef {import('viewer/trace.js').Trace} Trace
 * @typedef {import('viewer/selection.js').Selection} Selection
 * @typedef {{role: 'Begins' | 'Ends' | 'Inside', span: Selection}} Membership
 */

/**
 * @param {Float64Array} times
 * @param {number} time
 * @param {(row: number) => boolean} passes
 */
function findAt(times, time, passes) {
    let row = times.indexOf(time);

    while (row >= 0 && !passes(row)) row = times.indexOf(time, row + 1);
    return row;
}

/**
 * Returns the row of the thread's span that began last of those open at this time, or -1.
 * @param {Trace} trace
 * @param {import('viewer/tasks.js').Thread} thread
 * @param {number} time
 */
function findInnermost({ spans }, { lanes }, time) {
    let found = -1;

    for (const lane of lanes) {
        const row = lane.rows[lane.nearest(time, 0)] ?? -1;

        if (row >= 0 && (found < 0 || spans.start[row] >= spans.start[found])) found = row;
    }
    return found;
}

/**
 * Returns the spans that a selected event begins and ends, or else the one that it is inside.
 * @param {Trace} trace
 * @param {Selection | undefined} selection
 * @returns {Membership[]}
 */
export function spansOfEvent(trace, selection) {
    if (selection?.kind !== 'event' || !selection.thread) return [];

    const { about, events, spans } = trace;
    const { thread, from: time } = selection;
    const { name } = about.classes[events.class[selection.row]];
    /** @param {number} row */
    const begins = (row) =>
        spans.thread[row] === thread.index && about.pairs[spans.pair[row]].begin === name;
    /** @param {number} row */
    const ends = (row) =>
        spans.hasEnd[row] > 0 &&
        spans.endThread[row] === thread.index &&
        about.pairs[spans.pair[row]].ends.includes(name);
    /** @type {[Membership['role'], number][]} */
    const found = [
        ['Begins', findAt(spans.start, time, begins)],
        ['Ends', findAt(spans.end, time, ends)],
    ];

    if (found.every(([, row]) => row < 0))
        found.push(['Inside', findInnermost(trace, thread, time)]);
    return found
        .filter(([, row]) => row >= 0)
        .map(([role, row]) => ({ role, span: rowSelection(trace, 'span', row) }));
}
