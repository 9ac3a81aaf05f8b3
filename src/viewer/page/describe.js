// Lists a selection's facts, such as its duration and thread, for the tooltip and the details.

import { spansOfEvent } from 'viewer/event-spans.js';
import { count, counted, duration, percent, seconds } from 'viewer/format.js';
import { isTask, rowSelection, taskSelection, threadsOf } from 'viewer/selection.js';
import { probeShareOf } from 'viewer/sums.js';
import { eventCountOf, taskLabel } from 'viewer/tasks.js';

/**
 * @typedef {import('viewer/trace.js').Trace} Trace
 * @typedef {import('viewer/selection.js').Selection} Selection
 * @typedef {import('viewer/dom.js').Child} Child
 * @typedef {[string, Child][]} Facts
 * @typedef {(text: string, target: Selection) => Child} Link
 */

/**
 * Returns the description of the track's event at exactly this time whose name `passes`, or ''.
 * @param {Trace} trace
 * @param {import('viewer/track.js').Track} track
 * @param {number} time
 * @param {(name: string) => boolean} passes
 */
function describedAt({ about, events, descriptions }, track, time, passes) {
    for (let i = track.seek(time); i < track.length && track.start(i) === time; i++)
        if (passes(about.classes[events.class[track.rows[i]]].name))
            return descriptions.of(track.rows[i]);
    return '';
}

/**
 * A link to a span, with its duration. That comes first, since a label may be too long to show.
 * @param {Trace} trace
 * @param {Selection} span
 * @param {Link} link
 */
function linkToSpan({ spans }, span, link) {
    const time = duration(span.to - span.from);

    return link(`${spans.hasEnd[span.row] ? time : `no end within ${time}`} · ${span.title}`, span);
}

/**
 * @param {Trace} trace
 * @param {Selection} selection
 * @param {Link} link
 * @returns {Facts}
 */
function ofEvent(trace, selection, link) {
    const { events, descriptions } = trace;
    const { row } = selection;
    /** @type {Facts} */
    const spans = spansOfEvent(trace, selection).map(({ role, span }) => [
        role,
        linkToSpan(trace, span, link),
    ]);

    return [
        ...spans,
        ['Fields', descriptions.of(row)],
        ['CPU', events.cpu[row] > 0 && `${events.cpu[row] - 1}`],
    ];
}

/**
 * Compares a labelled span with the others of its family.
 * @param {Trace} trace
 * @param {number} row
 * @param {Link} link
 */
function compareWithFamily(trace, row, link) {
    const { start, end, hasEnd, length } = trace.spans;
    const { familyOfSpan } = trace.groups;
    let longest = row;
    let others = 0;

    for (let other = 0; other < length; other++) {
        if (familyOfSpan[other] !== familyOfSpan[row] || other === row || !hasEnd[other]) continue;
        others++;
        if (end[other] - start[other] > end[longest] - start[longest]) longest = other;
    }

    const all = counted(others, 'other') + (trace.about.is_cut ? ' in this page' : '');
    if (!others) return undefined;
    if (longest === row) return `${all}, none longer`;
    return link(
        `${all}, up to ${duration(end[longest] - start[longest])}`,
        rowSelection(trace, 'span', longest),
    );
}

/**
 * @param {Trace} trace
 * @param {Selection} selection
 * @param {Link} link
 * @returns {Facts}
 */
function ofSpan(trace, selection, link) {
    const { row, from, to, thread } = selection;
    const probeShare = probeShareOf(trace, selection);
    const { name, begin, ends } = trace.about.pairs[trace.spans.pair[row]];
    const parent =
        trace.spanParents[row] >= 0 && rowSelection(trace, 'span', trace.spanParents[row]);

    const endThread = trace.threads[trace.spans.endThread[row]];
    const hasLabel = trace.spans.label[row] > 0;

    if (!thread) return [];
    return [
        ['Recording', probeShare > 0 && `may have taken ${percent(probeShare, 1)} of it`],
        ['Span', hasLabel && name],
        ['Like it', hasLabel && compareWithFamily(trace, row, link)],
        ['Inside', parent && link(parent.title, parent)],
        ['Began with', describedAt(trace, thread.probes, from, (probe) => probe === begin)],
        [
            'Ended with',
            trace.spans.hasEnd[row]
                ? describedAt(trace, endThread.probes, to, (probe) => ends.includes(probe))
                : 'no end was seen, so its true length is unknown',
        ],
        [
            'Ended in',
            endThread !== thread && link(taskLabel(endThread), taskSelection(trace, endThread)),
        ],
    ];
}

/**
 * @param {Trace} trace
 * @param {Selection} selection
 * @returns {Facts}
 */
function ofCall(trace, { from, to, thread }) {
    if (!thread) return [];

    const track = thread.kernelEvents;
    return [
        [
            'Entered with',
            describedAt(trace, track, from, (name) => name.includes(':syscall_entry')),
        ],
        ['Returned', describedAt(trace, track, to, (name) => name.includes(':syscall_exit'))],
    ];
}

/**
 * @param {Trace} trace
 * @param {number} row of a wake-up
 * @param {Link} link
 */
function nameWaker(trace, row, link) {
    const { waker, isFromInterrupt, start } = trace.wakeups;
    const thread = trace.threads[waker[row] - 1];

    if (isFromInterrupt[row]) return 'an interrupt';
    if (!thread) return 'something that was not traced';

    const at = thread.states.nearest(start[row], 0);
    const target =
        at < 0
            ? taskSelection(trace, thread)
            : rowSelection(trace, 'interval', thread.states.rows[at]);
    return link(taskLabel(thread), target);
}

/**
 * @param {Trace} trace
 * @param {Selection} selection
 * @param {Link} link
 * @returns {Facts}
 */
function ofInterval(trace, { row, from, to, thread }, link) {
    if (!thread) return [];

    const { cpu, state } = trace.intervals;
    const { key, is_on_cpu } = trace.about.states[state[row]];
    const inCall = thread.calls.nearest((from + to) / 2, 0);
    const call = inCall >= 0 && rowSelection(trace, 'call', thread.calls.rows[inCall]);
    const wakeup = is_on_cpu ? -1 : thread.wakeups.nearest(key === 'cpu_wait' ? from : to, 0);

    return [
        ['CPU', is_on_cpu && cpu[row] > 0 && `${cpu[row] - 1}`],
        ['Woken by', wakeup >= 0 && nameWaker(trace, thread.wakeups.rows[wakeup], link)],
        ['Part of', call && link(`${call.title}, ${duration(call.to - call.from)}`, call)],
        ...(call ? ofCall(trace, call) : []),
    ];
}

/** @param {number} status as from wait() */
const endingOf = (status) =>
    status & 127 ? `by signal ${status & 127}` : `with status ${(status >> 8) & 255}`;

/**
 * @param {Trace} trace
 * @param {Selection} selection
 * @param {Link} link
 * @returns {Facts}
 */
function ofTask(trace, selection, link) {
    const { thread, process, from, to } = selection;
    const threads = threadsOf(trace, selection);
    const owner = thread ? process : process?.parent;
    const own = thread ? undefined : process?.figures;
    const { start, faults, major_faults, waits, preemptions } = (thread ?? process)?.figures ?? {};

    return [
        ['Command', own?.command],
        [
            thread ? 'Process' : 'Parent',
            owner && link(taskLabel(owner), taskSelection(trace, owner)),
        ],
        ['Seen for', start !== undefined && `${duration(to - from)}, from ${seconds(from)} s`],
        ['Ended', typeof own?.status === 'number' && endingOf(own.status)],
        [
            'Recorded',
            `${counted(eventCountOf(threads), 'event')} in ${counted(threads.length, 'thread')}`,
        ],
        [
            'Page faults',
            typeof faults === 'number' &&
                count(faults) +
                    (typeof major_faults === 'number'
                        ? `, of which ${count(major_faults)} major`
                        : ''),
        ],
        [
            'Left the CPU',
            typeof waits === 'number' &&
                `${counted(waits, 'wait')}, ${counted(preemptions ?? 0, 'preemption')}`,
        ],
    ];
}

/**
 * @param {Trace} trace
 * @param {Selection} selection
 * @param {Link} link makes a link to another selection; by default, plain text
 * @returns {Facts}
 */
export function describe(trace, selection, link = (text) => text) {
    const { kind, from, to, thread } = selection;

    if (isTask(selection)) return ofTask(trace, selection, link);

    /** @type {Partial<Record<typeof kind, typeof ofSpan>>} */
    const particulars = { event: ofEvent, span: ofSpan, interval: ofInterval, call: ofCall };
    return [
        ['Duration', kind !== 'event' && duration(to - from)],
        [kind === 'event' ? 'Time' : 'Start', `${seconds(from)} s`],
        ['Thread', thread && link(taskLabel(thread), taskSelection(trace, thread))],
        ...(particulars[kind]?.(trace, selection, link) ?? []),
    ];
}
