// The panel at the bottom, which describes the selection and says where its time went.

import { describe } from 'viewer/describe.js';
import {
    button,
    byId,
    drag,
    element,
    facts,
    fill,
    oncePerFrame,
    section,
    swatch,
    table,
} from 'viewer/dom.js';
import { bar, splitFigures, timeValue } from 'viewer/figures.js';
import { count, percent } from 'viewer/format.js';
import { rangeSelection, rowSelection } from 'viewer/selection.js';
import {
    callsWithin,
    hasOwnSplit,
    probesWithin,
    sharesOf,
    spansWithin,
    splitOf,
} from 'viewer/sums.js';
import { surroundings } from 'viewer/surroundings.js';
import { spanColour } from 'viewer/theme.js';

/**
 * @typedef {import('viewer/store.js').Store} Store
 * @typedef {import('viewer/selection.js').Selection} Selection
 * @typedef {import('viewer/sums.js').Tally} Tally
 */

const ROW_LIMIT = 6;

/**
 * @param {Store} store
 * @returns {import('viewer/describe.js').Link}
 */
export const linker = (store) => (text, target) => button('link', text, () => store.reveal(target));

/**
 * A table of spans or system calls, in which a click on a name zooms to the longest with that name.
 * @param {Store} store
 * @param {'span' | 'call'} kind
 * @param {Tally[]} tallies
 */
function tallyTable(store, kind, tallies) {
    /** @param {Tally} tally */
    function cellsOf(tally) {
        const longest = rowSelection(store.trace, kind, tally.longest);
        const link = button('link', longest.title, () => store.zoomTo(longest));

        link.title = `Go to the longest ${longest.title}`;
        if (kind === 'span') link.prepend(swatch(longest.colour));
        return [link, count(tally.count), timeValue(tally.total), timeValue(tally.longestTime)];
    }

    return table(['', 'Count', 'Time', 'Longest'], tallies, cellsOf, ROW_LIMIT);
}

/**
 * Without kernel events, a span's time can be split only among the spans inside it.
 * @param {Store} store
 * @param {Selection} span
 */
function splitAmongChildren({ trace }, span) {
    const whole = span.to - span.from;
    const { self, inner } = sharesOf(trace, span);
    /** @type {[string, number, string][]} */
    const parts = inner.map(({ pair, time }) => [
        spanColour(pair),
        time,
        trace.about.pairs[pair].name,
    ]);

    parts.push([span.colour, self, 'in no span inside it']);
    return [
        bar(parts, whole),
        table([], parts, ([colour, time, name]) => [
            element('span', '', swatch(colour), name),
            timeValue(time),
            percent(time, whole),
        ]),
    ];
}

/**
 * @param {Store} store
 * @param {Selection} selection
 */
function explain(store, selection) {
    const { trace } = store;
    const { kind, thread, process } = selection;

    if (kind === 'event' || kind === 'interval') return surroundings(store, selection);

    const held = { ...selection, to: Math.min(selection.to, trace.to) };
    const split = splitOf(trace, held);
    const spans = kind === 'call' ? [] : spansWithin(trace, held);
    const calls = kind === 'call' ? [] : callsWithin(trace, held);
    const probes = spans.length && calls.length ? [] : probesWithin(trace, selection);
    const heading = thread || process ? 'Where its time went' : 'Where all threads’ time went';
    const isPartial = trace.about.is_cut && selection.to >= trace.to;
    const note = isPartial ? ' (in this page)' : '';

    return [
        split &&
            section(
                hasOwnSplit(trace, selection) ? heading : heading + note,
                ...splitFigures(trace, split),
            ),
        !split && kind === 'span' && section(heading + note, ...splitAmongChildren(store, held)),
        calls.length > 0 && section(`System calls${note}`, tallyTable(store, 'call', calls)),
        spans.length > 0 &&
            section(
                (kind === 'span' ? 'Spans inside it' : 'Spans') + note,
                tallyTable(store, 'span', spans),
            ),
        probes.length > 0 &&
            section(
                `Probes${note}`,
                table(
                    ['', 'Count'],
                    probes,
                    (it) => [trace.about.classes[it.key].name, count(it.count)],
                    ROW_LIMIT,
                ),
            ),
    ];
}

/**
 * With nothing selected, the panel sums up all that the page holds.
 * @param {Store} store
 */
function introduce(store) {
    const { from, to, events } = store.trace;
    const hints = facts([
        ['Click', 'a span, a state or an event'],
        ['Double-click', 'to zoom to it'],
        ['W A S D', 'or drag and Ctrl+wheel, to move'],
        ['Shift+drag', 'to measure a stretch of time'],
    ]);

    return events.length
        ? [section('Nothing is selected', hints), ...explain(store, rangeSelection(from, to))]
        : [];
}

/**
 * @param {Store} store
 * @param {Selection} selection
 */
function identify(store, selection) {
    const actions = element(
        'div',
        'actions',
        button('', store.tab === 'graph' ? 'Zoom to it' : 'Show in graph', () =>
            store.zoomTo(selection),
        ),
        store.tab !== 'raw' && button('', 'Events', () => store.showTab('raw')),
        selection.process && button('', 'Analysis', () => store.showTab('analysis')),
    );

    return element(
        'section',
        '',
        element('h2', '', swatch(selection.colour), selection.title),
        facts(describe(store.trace, selection, linker(store))),
        actions,
    );
}

/** @param {Store} store */
export function startDetails(store) {
    const panel = byId('details');
    const draw = oncePerFrame(() => {
        const { selection } = store;

        if (store.tab === 'analysis') return;
        if (selection) fill(panel, identify(store, selection), ...explain(store, selection));
        else fill(panel, ...introduce(store));
    });

    store.on(['selection', 'tab'], draw);
    draw();
    byId('divider').addEventListener('pointerdown', (start) => {
        const height = panel.offsetHeight;

        drag(start, ({ y }) => (panel.style.height = `${Math.max(0, height + start.y - y)}px`));
    });
}
