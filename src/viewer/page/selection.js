// Makes Selection objects, which describe anything that the user can select, for every view.

import { taskLabel } from 'viewer/tasks.js';
import { processColour, stateColour } from 'viewer/theme.js';

/**
 * @typedef {import('viewer/trace.js').Trace} Trace
 * @typedef {import('viewer/tasks.js').Thread} Thread
 * @typedef {import('viewer/tasks.js').Process} Process
 * @typedef {'event' | 'span' | 'interval' | 'run' | 'call'} RowKind
 *
 * @typedef {object} Selection
 * @property {RowKind | 'thread' | 'process' | 'range'} kind
 * @property {number} row in the table of its kind, or -1
 * @property {string} title
 * @property {string} colour
 * @property {number} from
 * @property {number} to
 * @property {Thread} [thread]
 * @property {Process} [process]
 */

/**
 * @param {About['classes'][number]} eventClass
 */
export function eventColour({ kind, cause }) {
    return cause ? stateColour(cause) : `var(--${kind}-event)`;
}

/**
 * @param {Trace} trace
 * @param {RowKind} kind
 * @param {number} row
 * @returns {[string, string, Thread | undefined]} title, colour and thread
 */
function identify(trace, kind, row) {
    const { about, threads, groups, events, spans, intervals, runs, calls } = trace;

    switch (kind) {
        case 'event': {
            const eventClass = about.classes[events.class[row]];
            const { thread } = about.origins[events.origin[row]];

            return [eventClass.name, eventColour(eventClass), threads[thread ?? -1]];
        }
        case 'span': {
            const group = groups.ofSpan[row];

            return [groups.title(group), groups.colour(group), threads[spans.thread[row]]];
        }
        case 'interval': {
            const { key, label } = about.states[intervals.state[row]];
            const detail = about.details[intervals.detail[row] - 1];
            const title = detail ? `${label}: ${detail}` : label;

            return [title, stateColour(key), threads[intervals.thread[row]]];
        }
        case 'run': {
            const thread = threads[runs.thread[row]];
            const title = `${thread.name} on CPU ${runs.cpu[row] - 1}`;

            return [title, processColour(thread.process), thread];
        }
        case 'call': {
            const title = `${about.details[calls.detail[row] - 1]}()`;

            return [title, stateColour('syscall'), threads[calls.thread[row]]];
        }
    }
}

/**
 * @param {Trace} trace
 * @param {RowKind} kind
 * @param {number} row
 * @returns {Selection}
 */
export function rowSelection(trace, kind, row) {
    const { start, end } = trace[`${kind}s`];
    const [title, colour, thread] = identify(trace, kind, row);
    const process = thread?.process;

    return { kind, row, title, colour, from: start[row], to: end[row], thread, process };
}

/**
 * @param {Trace} trace
 * @param {Thread | Process} task
 * @returns {Selection}
 */
export function taskSelection(trace, task) {
    const thread = 'tid' in task ? task : undefined;
    const process = 'tid' in task ? task.process : task;

    return {
        kind: thread ? 'thread' : 'process',
        row: -1,
        title: taskLabel(task),
        colour: processColour(process),
        from: task.figures?.start ?? trace.about.from,
        to: task.figures?.end ?? trace.about.to,
        thread,
        process,
    };
}

/**
 * @param {number} one end
 * @param {number} other
 * @param {Thread} [thread] if absent, the stretch covers all threads
 * @returns {Selection}
 */
export function rangeSelection(one, other, thread) {
    return {
        kind: 'range',
        row: -1,
        title: 'Selected time',
        colour: 'var(--accent)',
        from: Math.round(Math.min(one, other)),
        to: Math.round(Math.max(one, other)),
        thread,
        process: thread?.process,
    };
}

/**
 * @param {Trace} trace
 * @param {Selection} selection
 */
export const threadsOf = (trace, { thread, process }) =>
    thread ? [thread] : (process?.threads ?? trace.allThreads);

/** @param {Selection} selection */
export const isTask = ({ kind }) => kind === 'thread' || kind === 'process';
