// The details of a selected event or state: its thread's nearby events and, for a wait for a CPU,
// the threads that held that CPU.

import { button, element, section, swatch, table } from 'viewer/dom.js';
import { timeValue } from 'viewer/figures.js';
import { duration } from 'viewer/format.js';
import { rowSelection } from 'viewer/selection.js';
import { runsWithin } from 'viewer/sums.js';
import { taskLabel } from 'viewer/tasks.js';

/**
 * @typedef {import('viewer/store.js').Store} Store
 * @typedef {import('viewer/selection.js').Selection} Selection
 */

const NEIGHBOURS = 4;

/**
 * @param {Store} store
 * @param {Selection} target
 */
function linkTo(store, target, text = target.title) {
    const link = button('link', text, () => store.follow(target));

    link.prepend(swatch(target.colour));
    return link;
}

/**
 * @param {Store} store
 * @param {Selection} selection
 */
function eventsAround(store, { kind, row, from, thread }) {
    const { trace } = store;
    const { start } = trace.events;
    const near = (thread ? [thread.probes, thread.kernelEvents] : []).flatMap((track) => {
        const first = Math.max(0, track.seek(from) - NEIGHBOURS);
        const length = Math.min(2 * NEIGHBOURS + 1, track.length - first);

        return Array.from({ length }, (_, i) => track.rows[first + i]);
    });
    const middle = near.sort((a, b) => a - b).filter((it) => start[it] < from).length;
    const shown = near.slice(Math.max(0, middle - NEIGHBOURS + 1), middle + NEIGHBOURS + 1);
    const list = table([], shown, (it) => [
        start[it] === from
            ? '0'
            : `${start[it] < from ? '−' : '+'}${duration(Math.abs(start[it] - from))}`,
        kind === 'event' && it === row
            ? element(
                  'b',
                  '',
                  swatch(rowSelection(trace, kind, it).colour),
                  trace.about.classes[trace.events.class[it]].name,
              )
            : linkTo(store, rowSelection(trace, 'event', it)),
        trace.descriptions.of(it),
    ]);
    const made = section(
        `Its thread’s events around ${kind === 'event' ? 'it' : 'its start'}`,
        list,
    );

    made.className = 'around';
    return shown.length > 0 && made;
}

/**
 * Returns the CPUs that a wait was for, and why: the one that the thread was taken off, and the one
 * that it got next. They differ if the thread was moved.
 * @param {import('viewer/trace.js').Trace} trace
 * @param {Selection} wait
 * @returns {[number, string][]}
 */
function cpusWaitedFor({ intervals }, { thread, from, to }) {
    const states = thread?.states;

    if (!states) return [];

    // Only a state on a CPU has a CPU.
    const at = states.nearest((from + to) / 2, 0);
    const [lost, got] = [at - 1, at + 1].map((i) => (intervals.cpu[states.rows[i]] ?? 0) - 1);
    /** @type {[number, string][]} */
    const cpus = [
        [lost === got ? -1 : lost, 'which it was taken off'],
        [got, 'where it ran next'],
    ];
    return cpus.filter(([cpu]) => cpu >= 0);
}

/**
 * @param {Store} store
 * @param {Selection} wait
 * @param {number} cpu
 */
function holders(store, wait, cpu) {
    const { trace } = store;
    const tallies = runsWithin(trace, wait, cpu);
    const rest = wait.to - wait.from - tallies.reduce((sum, { total }) => sum + total, 0);
    /** @type {[import('viewer/dom.js').Child, number][]} */
    const rows = tallies.map(({ key, longest, total }) => [
        linkTo(store, rowSelection(trace, 'run', longest), taskLabel(trace.threads[key])),
        total,
    ]);

    if (rest > 0) rows.push(['idle, or a thread that this page lacks', rest]);
    return [
        table(
            [],
            rows.sort((a, b) => b[1] - a[1]),
            ([name, time]) => [name, timeValue(time)],
        ),
        rest > 0 &&
            trace.report.kernel?.scope !== 'all' &&
            element('p', 'muted', 'Other processes were not traced; record --all shows them too.'),
    ];
}

/**
 * @param {Store} store
 * @param {Selection} selection
 */
function rivals(store, selection) {
    const { trace } = store;
    const { kind, row } = selection;

    if (kind !== 'interval' || trace.about.states[trace.intervals.state[row]].key !== 'cpu_wait')
        return [];

    const cpus = cpusWaitedFor(trace, selection);
    if (!cpus.length)
        return [
            section(
                'Who held the CPU',
                element('p', 'muted', 'This page does not say which CPU it waited for.'),
            ),
        ];
    return cpus.map(([cpu, reason]) =>
        section(`Who held CPU ${cpu}, ${reason}`, ...holders(store, selection, cpu)),
    );
}

/**
 * @param {Store} store
 * @param {Selection} selection
 */
export const surroundings = (store, selection) => [
    ...rivals(store, selection),
    eventsAround(store, selection),
];
