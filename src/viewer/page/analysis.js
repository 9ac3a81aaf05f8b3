// The process analysis: the tree of processes and threads, beside the figures of the chosen one.

import { systemPane, taskPane } from 'viewer/analysis-pane.js';
import { byId, element, fill, oncePerFrame, swatch } from 'viewer/dom.js';
import { splitBar } from 'viewer/figures.js';
import { counted, duration } from 'viewer/format.js';
import { taskSelection } from 'viewer/selection.js';
import { eventCountOf, listedTask, neverRan } from 'viewer/tasks.js';
import { processColour } from 'viewer/theme.js';
import { VirtualList } from 'viewer/virtual-list.js';

/** @typedef {import('viewer/tasks.js').Thread | import('viewer/tasks.js').Process} Task */

const MAX_INDENT = 8;

/**
 * @param {import('viewer/trace.js').Trace} trace
 * @param {Task | undefined} task
 */
function makeRow(trace, task) {
    if (!task) return element('div', '', element('b', '', 'Whole trace'));

    const isThread = 'tid' in task;
    const threads = isThread ? [task] : task.threads;
    const time = task.figures?.time;
    const name = element(
        'span',
        isThread ? 'thread' : 'process',
        swatch(isThread ? 'none' : processColour(task)),
        task.name,
        element('span', 'muted', ` ${isThread ? task.tid : task.pid}`),
    );
    const depth = isThread ? task.process.depth + 0.5 : task.depth;
    const figure =
        typeof time?.scheduled === 'number'
            ? duration(time.scheduled)
            : counted(eventCountOf(threads), 'event');

    name.style.paddingLeft = `${12 * Math.min(depth, MAX_INDENT)}px`;
    return element(
        'div',
        neverRan(task) ? 'muted' : '',
        name,
        element('span', 'muted', figure),
        time && splitBar(trace, time),
    );
}

/** @param {import('viewer/store.js').Store} store */
export function startAnalysis(store) {
    const { trace } = store;
    const pane = byId('analysis-pane');
    /** @type {(Task | undefined)[]} by row; the first row is for the whole trace */
    const tasks = [
        undefined,
        ...trace.processes.flatMap((it) => [it, ...(it.threads.length > 1 ? it.threads : [])]),
    ];
    const list = new VirtualList(
        byId('tree'),
        (index) => makeRow(trace, tasks[index]),
        (index) => store.reveal(tasks[index] && taskSelection(trace, tasks[index])),
        () => store.zoomToSelection(),
    );
    let shown = -1;

    const draw = oncePerFrame(() => {
        const task = listedTask(store.selection ?? {});
        const index = tasks.indexOf(task);

        if (store.tab !== 'analysis') return;
        list.reveal(index);
        if (index === shown) return;
        shown = index;
        fill(pane, ...(task ? taskPane(store, task) : systemPane(store)));
        pane.scrollTop = 0;
    });

    byId('tree-figure').textContent = trace.report.kernel ? 'Scheduled' : '';
    list.reset(tasks.length);
    store.on(['selection', 'tab'], draw);
}
