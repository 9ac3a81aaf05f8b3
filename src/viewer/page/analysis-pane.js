// The pane of the process analysis that shows the figures of the trace, a process or a thread.

import { describe } from 'viewer/describe.js';
import { linker } from 'viewer/details.js';
import { button, element, facts, section, swatch, table } from 'viewer/dom.js';
import { splitBar, splitFigures, timeValue } from 'viewer/figures.js';
import { count, date } from 'viewer/format.js';
import { histograms } from 'viewer/histograms.js';
import { labelsOfTask, labelsOfTrace } from 'viewer/label-tables.js';
import { taskSelection, threadsOf } from 'viewer/selection.js';
import { taskLabel } from 'viewer/tasks.js';
import { spanColour } from 'viewer/theme.js';

/**
 * @typedef {import('viewer/store.js').Store} Store
 * @typedef {import('viewer/trace.js').Trace} Trace
 * @typedef {import('viewer/tasks.js').Thread} Thread
 */

/** @param {[string, import('viewer/dom.js').Child][]} pairs */
const tiles = (pairs) =>
    element(
        'div',
        'tiles wide',
        ...pairs.map(([name, value]) =>
            element('div', '', element('span', '', name), element('b', '', value)),
        ),
    );

/**
 * @param {Split} time
 * @returns {[string, Node][]}
 */
const headlineTimes = (time) => [
    ['Scheduled', timeValue(time.scheduled)],
    ['In its own code', timeValue(time.own_code)],
    ['In the kernel', timeValue(time.kernel)],
    ['Waiting for a CPU', timeValue(time.cpu_wait)],
    ['Waiting for I/O', timeValue(time.io_wait)],
    ['Asleep', timeValue(time.asleep)],
];

/** @param {CallFigures[] | null | undefined} calls */
function callSection(calls) {
    if (calls === null) return section('System calls', element('p', 'muted', 'Not recorded.'));
    if (!calls?.length) return undefined;
    return section(
        'System calls',
        table(['', 'Count', 'Errors', 'Time', 'Scheduled'], calls, (call) => [
            call.name,
            count(call.count),
            count(call.errors),
            timeValue(call.total),
            timeValue(call.scheduled),
        ]),
    );
}

/**
 * @param {Trace} trace
 * @param {{figures: SpanFigures, thread?: Thread}[]} rows
 */
function spanSection(trace, rows) {
    const pairs = new Map(trace.about.pairs.map(({ name }, pair) => [name, pair]));
    const headings = ['', 'Count', 'Total', 'Self', 'Median', '99%', 'Longest', 'Unmatched'];
    const hasSplits = rows.some(({ figures }) => figures.time);
    const made = section(
        'Spans',
        element(
            'div',
            'scrolls',
            table(hasSplits ? [...headings, 'By state'] : headings, rows, ({ figures, thread }) => [
                element(
                    'span',
                    '',
                    swatch(spanColour(pairs.get(figures.name) ?? 0)),
                    figures.name,
                    thread && element('span', 'muted', ` in ${taskLabel(thread)}`),
                ),
                count(figures.count),
                ...[figures.total, figures.self, figures.p50, figures.p99, figures.max].map(
                    (time) => (figures.count ? timeValue(time) : '–'),
                ),
                count(figures.unended + figures.unbegun),
                ...(figures.time ? [splitBar(trace, figures.time)] : []),
            ]),
        ),
    );

    made.className = 'wide';
    return rows.length > 0 && made;
}

/** @param {Store} store */
export function systemPane(store) {
    const { trace } = store;
    const { about, report } = trace;
    const { kernel } = report;
    const start = BigInt(about.start);
    /** @type {Parameters<typeof tiles>[0]} */
    const headlines = [
        ['Duration', timeValue(report.duration)],
        ['Events', count(report.count)],
        ['Lost events', count(BigInt(about.lost))],
        ['Processes', count(trace.processes.length)],
        ['Threads', count(trace.allThreads.length)],
    ];

    if (kernel) headlines.push(['CPUs idle', timeValue(kernel.idle)]);
    return [
        element('h2', 'wide', 'Whole trace'),
        tiles(headlines),
        spanSection(
            trace,
            report.spans.map((figures) => ({ figures })),
        ),
        ...labelsOfTrace(store),
        section(
            'Recording',
            facts([
                ['Command', report.command],
                ['Start', date(start + BigInt(about.from))],
                ['End', date(start + BigInt(about.to))],
                ['Host', report.hostname],
                ['Kernel', kernel?.release],
                ['CPUs', kernel?.cpus ? count(kernel.cpus) : ''],
                ['Kernel events', kernel?.groups.join(', ') ?? 'none'],
                [
                    'Scope',
                    kernel &&
                        (kernel.scope === 'all' ? 'the whole system' : 'one tree of processes'),
                ],
            ]),
        ),
        kernel?.time &&
            section('Where all threads’ time went', ...splitFigures(trace, kernel.time)),
        callSection(kernel?.syscalls),
        report.events.length > 0 &&
            section(
                'Events',
                table(['', 'Count', 'A second'], report.events, (it) => [
                    it.name,
                    count(it.count),
                    count(it.rate),
                ]),
            ),
        histograms(store, trace.allThreads, report.spans, kernel?.syscalls ?? []),
    ];
}

/**
 * @param {Store} store
 * @param {Thread | import('viewer/tasks.js').Process} task
 */
export function taskPane(store, task) {
    const { trace } = store;
    const selection = taskSelection(trace, task);
    const threads = threadsOf(trace, selection);
    const isAlone = threads.length === 1;
    const { time, syscalls } = task.figures ?? {};
    const spans = threads.flatMap((thread) =>
        (thread.figures?.spans ?? []).map((figures) => ({
            figures,
            thread: isAlone ? undefined : thread,
        })),
    );

    return [
        element('h2', 'wide', swatch(selection.colour), selection.title),
        time && tiles(headlineTimes(time)),
        section(
            selection.thread ? 'Thread' : 'Process',
            facts(describe(trace, selection, linker(store))),
            element(
                'div',
                'actions',
                button('', 'Show in graph', () => store.zoomTo(selection)),
            ),
        ),
        time &&
            section(
                `Where ${isAlone ? 'its' : 'its threads’'} time went`,
                ...splitFigures(trace, time),
            ),
        spanSection(trace, spans),
        labelsOfTask(store, selection),
        callSection(syscalls),
        histograms(store, threads, isAlone ? threads[0].figures?.spans : undefined, syscalls ?? []),
    ];
}
