// Chooses what the page shows first, if its address does not say.

import { rowSelection } from 'viewer/selection.js';

/** @typedef {import('viewer/store.js').Store} Store */

/**
 * `sdtkit report` gives a command for each slow span, whose window is exactly that span.
 * @param {Store} store
 */
function selectFillingSpan(store) {
    const { about, spans } = store.trace;
    const row = spans.start.findIndex(
        (start, i) => start === about.from && spans.end[i] === about.to && spans.hasEnd[i] > 0,
    );

    if (about.from > 0 && row >= 0) store.reveal(rowSelection(store.trace, 'span', row));
}

/**
 * A flight recorder's trace may be nearly all gaps. This shows the events around its first trigger,
 * or else its last events.
 * @param {Store} store
 */
function skipGaps(store) {
    const { trace } = store;
    const { gaps, triggers } = trace;
    const stretches = [{ to: trace.from }, ...gaps]
        .map(({ to: from }, i) => ({ from, to: Math.min(gaps[i]?.from ?? Infinity, trace.to) }))
        .filter(({ from, to }) => from < to);
    const shown = stretches.find(({ to }) => triggers.start(0) <= to) ?? stretches.at(-1);

    if (shown) store.setWindow(shown.from, shown.to - shown.from);
    if (triggers.length) store.select(rowSelection(trace, 'event', triggers.rows[0]));
}

/** @param {Store} store */
export function chooseOpening(store) {
    skipGaps(store);
    selectFillingSpan(store);
}
