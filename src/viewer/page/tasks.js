// Processes and threads, with their tracks and their figures from the report.

import { stackSpans } from 'viewer/lanes.js';
import { StateTrack } from 'viewer/state-track.js';
import { groupRows, Track } from 'viewer/track.js';

/**
 * @typedef {object} Process
 * @property {number} index
 * @property {number} pid
 * @property {string} name
 * @property {number} depth in the tree
 * @property {Process | undefined} parent
 * @property {Thread[]} threads
 * @property {ProcessFigures | undefined} figures
 *
 * @typedef {object} Thread
 * @property {number} index
 * @property {number} tid
 * @property {string} name
 * @property {Process} process
 * @property {Track} probes
 * @property {Track} kernelEvents
 * @property {StateTrack} states
 * @property {Track} calls
 * @property {Track} wakeups in which this thread was woken
 * @property {Uint32Array} spans by start, outermost first
 * @property {Track[]} lanes the same spans by depth
 * @property {ThreadFigures | undefined} figures
 */

/** @param {Thread | Process} task */
export const taskLabel = (task) => `${task.name} ${'tid' in task ? task.tid : task.pid}`;

/**
 * Whether a task slept through the whole trace, as most do in a trace of the whole system.
 * @param {Thread | Process} task
 */
export const neverRan = (task) =>
    task.figures?.time?.scheduled === 0 &&
    !task.figures.time.cpu_wait &&
    !task.figures.time.unknown;

/**
 * Returns the task that lists show for this owner: its thread, or its process if that has only one.
 * @param {{thread?: Thread, process?: Process}} owner
 */
export const listedTask = ({ thread, process }) =>
    thread && thread.process.threads.length > 1 ? thread : process;

/**
 * Orders threads with the busiest first: by their probes, which are what the user came to see, then
 * by their time on a CPU, and then by their other events.
 * @param {Thread} a
 * @param {Thread} b
 */
export const byBusyness = (a, b) =>
    b.probes.length - a.probes.length ||
    (b.figures?.time?.scheduled ?? 0) - (a.figures?.time?.scheduled ?? 0) ||
    b.kernelEvents.length - a.kernelEvents.length;

/** @param {Thread[]} threads */
export const eventCountOf = (threads) =>
    threads.reduce((sum, { figures }) => sum + (figures?.count ?? 0), 0);

/**
 * @param {About} about
 * @param {TraceReport} report
 * @returns {Process[]} by index, with holes
 */
function makeProcesses(about, report) {
    const figures = new Map(report.processes?.map((process) => [process.index, process]));
    /** @type {Process[]} */
    const processes = [];

    for (const { index, pid, name, depth } of about.processes)
        processes[index] = {
            index,
            pid,
            name: name || 'process',
            depth,
            parent: undefined,
            threads: [],
            figures: figures.get(index),
        };
    for (const { index, parent } of about.processes)
        if (parent !== undefined) processes[index].parent = processes[parent];
    return processes;
}

/**
 * @param {About} about
 * @param {TraceReport} report
 * @param {import('viewer/tables.js').Tables} tables
 */
export function makeTasks(about, report, { events, intervals, calls, wakeups, spans }) {
    const count = about.thread_count;
    /** @param {Uint32Array} column */
    const byThread = (column) => groupRows(column.length, count, (row) => column[row]);
    // Each thread has two groups of events: its probes, and the rest. The last two groups are for
    // events that have no thread.
    const slots = Uint32Array.from(about.origins, ({ thread }) => 2 * (thread ?? count));
    const sides = Uint8Array.from(about.classes, ({ kind }) => Number(kind !== 'probe'));
    const eventRows = groupRows(
        events.length,
        2 * count + 2,
        (row) => slots[events.origin[row]] + sides[events.class[row]],
    );
    const [intervalRows, callRows, wakeupRows, spanRows] = [
        intervals.thread,
        calls.thread,
        wakeups.woken,
        spans.thread,
    ].map(byThread);
    const figures = new Map(report.threads.map((it) => [it.index, it]));
    const processes = makeProcesses(about, report);
    const spanParents = new Int32Array(spans.length);
    /** @type {Thread[]} by index, with holes */
    const threads = [];

    for (const { index, tid, name, process: owner } of about.threads) {
        const process = processes[owner];

        threads[index] = {
            index,
            tid,
            name: name || process.name,
            process,
            probes: new Track(events, eventRows[2 * index]),
            kernelEvents: new Track(events, eventRows[2 * index + 1]),
            states: new StateTrack(intervals, intervalRows[index], about.states.length),
            calls: new Track(calls, callRows[index]),
            wakeups: new Track(wakeups, wakeupRows[index]),
            spans: spanRows[index],
            lanes: stackSpans(spans, spanRows[index], spanParents, about.pairs),
            figures: figures.get(index),
        };
        process.threads.push(threads[index]);
    }
    for (const process of processes.flat()) {
        const rank = (/** @type {Thread} */ { tid }) => (tid === process.pid ? 0 : tid);

        process.threads.sort((a, b) => rank(a) - rank(b));
    }
    return {
        threads,
        processes: about.processes.map(({ index }) => processes[index]),
        spanParents,
        /** Events on an idle CPU, or in a thread that was not traced. */
        strayEvents: eventRows.slice(2 * count).map((rows) => new Track(events, rows)),
    };
}
