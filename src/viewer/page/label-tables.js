// The tables of the process analysis that group spans by their labels.

import { button, element, fill, section, table } from 'viewer/dom.js';
import { timeValue } from 'viewer/figures.js';
import { count } from 'viewer/format.js';
import { colourOf } from 'viewer/groups.js';
import { rowSelection } from 'viewer/selection.js';
import { labelsWithin } from 'viewer/sums.js';
import { nameLink, tallyTable } from 'viewer/tally-table.js';

/**
 * @typedef {import('viewer/store.js').Store} Store
 * @typedef {'count' | 'total' | 'self' | 'p50' | 'p99' | 'max'} Column
 */

const ROW_LIMIT = 10;
/** @type {[string, Column][]} */
const COLUMNS = [
    ['Count', 'count'],
    ['Total', 'total'],
    ['Self', 'self'],
    ['Median', 'p50'],
    ['99%', 'p99'],
    ['Longest', 'max'],
];

/**
 * A label that leads to its longest span.
 * @param {Store} store
 * @param {number} pair
 * @param {LabelFigures} figures
 */
function nameOf(store, pair, { label, max, max_start: from = 0 }) {
    const { spans, groups } = store.trace;

    if (label === null) return element('span', 'muted', 'others');
    return nameLink(colourOf(pair, label), label || '(empty)', () => {
        const row = spans.start.findIndex(
            (start, i) =>
                start === from &&
                spans.end[i] === from + max &&
                groups.label(groups.ofSpan[i]) === label,
        );

        if (row >= 0) store.zoomTo(rowSelection(store.trace, 'span', row));
        else store.want({ from, to: from + max });
    });
}

/**
 * The report's figures for one pair's labels. A click on a heading sorts them by that column.
 * @param {Store} store
 * @param {number} pair
 * @param {LabelFigures[]} groups
 */
function pairSection(store, pair, groups) {
    const { name, by } = store.trace.about.pairs[pair];
    const holder = element('div', 'scrolls');
    const made = section(
        `${name} by ${by}`,
        holder,
        groups.some(({ uncounted }) => uncounted) &&
            element('p', 'muted', '≥ marks a label that may have more spans among the others.'),
    );

    /** @param {Column} order */
    function draw(order) {
        const headings = COLUMNS.map(([heading, column]) => {
            const sorter = button('link', heading, () => draw(column));

            sorter.ariaPressed = String(column === order);
            return sorter;
        });
        const sorted = groups.toSorted(
            (a, b) => Number(a.label === null) - Number(b.label === null) || b[order] - a[order],
        );
        /** @param {LabelFigures} group */
        const cellsOf = (group) => [
            nameOf(store, pair, group),
            (group.uncounted ? '≥' : '') + count(group.count),
            ...COLUMNS.slice(1).map(([, column]) => timeValue(group[column])),
        ];

        fill(holder, table(['', ...headings], sorted, cellsOf, ROW_LIMIT));
    }

    draw('total');
    made.className = 'wide';
    return made;
}

/** @param {Store} store */
export function labelsOfTrace(store) {
    const { about, report } = store.trace;

    return report.spans.map(({ name, groups }) => {
        const pair = about.pairs.findIndex((it) => it.name === name);

        return groups?.length ? pairSection(store, pair, groups) : undefined;
    });
}

/**
 * The report has no labels by thread, so these are added up from the page's spans.
 * @param {Store} store
 * @param {import('viewer/selection.js').Selection} task
 */
export function labelsOfTask(store, task) {
    const { trace } = store;
    const tallies = labelsWithin(trace, { ...task, from: trace.from, to: trace.to });
    const made = section(
        `By label${trace.about.is_cut ? ' (in this page)' : ''}`,
        tallyTable(store, 'span', tallies, ROW_LIMIT),
    );

    made.className = 'wide';
    return tallies.length > 0 && made;
}
