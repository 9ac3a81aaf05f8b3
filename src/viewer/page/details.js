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
import { explainFrame } from 'viewer/flame-details.js';
import { count, percent } from 'viewer/format.js';
import { rangeSelection } from 'viewer/selection.js';
import {
    callsWithin,
    childrenOf,
    hasOwnSplit,
    labelsWithin,
    probeShareOf,
    probesWithin,
    sharesOf,
    spansWithin,
    splitOf,
} from 'viewer/sums.js';
import { surroundings } from 'viewer/surroundings.js';
import { ROW_LIMIT, tallyTable } from 'viewer/tally-table.js';
import { spanColour } from 'viewer/theme.js';

/**
 * @typedef {import('viewer/store.js').Store} Store
 * @typedef {import('viewer/selection.js').Selection} Selection
 */

/**
 * @param {Store} store
 * @returns {import('viewer/describe.js').Link}
 */
export const linker = (store) => (text, target) => button('link', text, () => store.follow(target));

/**
 * A section for labels, which need more room than other names.
 * @param {Parameters<typeof section>} contents
 */
function roomySection(...contents) {
    const made = section(...contents);

    made.className = 'roomy';
    return made;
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
    const isLeaf = kind === 'call' || kind === 'span';
    const spans = isLeaf ? [] : spansWithin(trace, held, 'inPair');
    const labels = isLeaf ? [] : labelsWithin(trace, held);
    const children = kind === 'span' ? childrenOf(trace, held) : [];
    const calls = kind === 'call' ? [] : callsWithin(trace, held);
    const isCrowded = [spans, labels, children, calls].filter(({ length }) => length).length > 1;
    const probes = isCrowded ? [] : probesWithin(trace, selection);
    const heading = thread || process ? 'Where its time went' : 'Where all threads’ time went';
    const isPartial = trace.about.is_cut && selection.to >= trace.to;
    const note = isPartial ? ' (in this page)' : '';

    return [
        labels.length > 0 && roomySection(`By label${note}`, tallyTable(store, 'span', labels)),
        spans.length > 0 && section(`Spans${note}`, tallyTable(store, 'span', spans)),
        split &&
            section(
                hasOwnSplit(trace, selection) ? heading : heading + note,
                ...splitFigures(trace, split, probeShareOf(trace, selection) > 0),
            ),
        !split && kind === 'span' && section(heading + note, ...splitAmongChildren(store, held)),
        calls.length > 0 && section(`System calls${note}`, tallyTable(store, 'call', calls)),
        children.length > 0 &&
            roomySection(`Spans inside it${note}`, tallyTable(store, 'span', children)),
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
    const { trace, matches } = store;
    const whole = rangeSelection(trace.from, trace.to);
    const hints = facts([
        ['Click', 'a span, a state or an event'],
        ['Double-click', 'to zoom to it'],
        ['W A S D', 'or drag and Ctrl+wheel, to move'],
        ['Shift+drag', 'to measure a stretch of time'],
    ]);

    if (matches?.rows.length && store.tab === 'graph') {
        const found = spansWithin(trace, whole, 'inFamily', (row) => matches.hasSpan(row));
        const keys = facts([
            ['Enter', 'go to the longest, then the next'],
            ['Esc', 'end the search'],
        ]);

        return [
            section('Search', keys),
            roomySection('Spans that match', tallyTable(store, 'span', found)),
        ];
    }
    if (!trace.events.length) return [];

    const introduction = section('Nothing is selected', hints);
    introduction.className = 'hints';
    return [introduction, ...explain(store, whole)];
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
        (store.tab !== 'raw' || selection.kind !== 'event') &&
            button('', 'Events', () => store.listEvents()),
        selection.process && button('', 'Analysis', () => store.showTab('analysis')),
    );

    return element(
        'section',
        'identity',
        element('h2', '', swatch(selection.colour), selection.title),
        actions,
        facts(describe(store.trace, selection, linker(store))),
    );
}

/**
 * @param {Store} store
 * @param {import('viewer/flame.js').FlameGraph} flame
 */
export function startDetails(store, flame) {
    const panel = byId('details');
    const draw = oncePerFrame(() => {
        const { selection } = store;

        if (store.tab === 'analysis') return;
        panel.scrollTop = 0;
        if (store.tab === 'flame') fill(panel, ...explainFrame(store, flame));
        else if (selection) fill(panel, identify(store, selection), ...explain(store, selection));
        else fill(panel, ...introduce(store));
    });

    store.on(['selection', 'tab', 'matches'], draw);
    store.on(['window', 'view'], () => store.tab === 'flame' && draw());
    draw();
    byId('divider').addEventListener('pointerdown', (start) => {
        const height = panel.offsetHeight;

        drag(start, ({ y }) => (panel.style.height = `${Math.max(0, height + start.y - y)}px`));
    });
}
