// Describes a frame of the flame graph, for the tooltip and the panel at the bottom.

import { button, element, facts, section, swatch, table } from 'viewer/dom.js';
import { timeValue } from 'viewer/figures.js';
import { count, counted, duration, percent } from 'viewer/format.js';
import { nameLink, ROW_LIMIT } from 'viewer/tally-table.js';

/** @typedef {import('viewer/flame-tree.js').Frame} Frame */

/**
 * @param {import('viewer/trace.js').Trace} trace
 * @param {Frame} frame
 * @param {Frame} root
 */
export function summariseFrame(trace, frame, root) {
    const { groups } = trace;

    return [
        element('h2', '', swatch(frame.colour(trace)), frame.title(trace)),
        facts([
            ['Span', frame.parent && groups.pairName(frame.group)],
            ['Time', `${duration(frame.total)}, ${percent(frame.total, root.total)} of all`],
            ['Count', count(frame.count)],
            ['Mean', frame.count > 1 && duration(frame.total / frame.count)],
            ['Longest', frame.count > 1 && duration(frame.longestTime)],
        ]),
    ];
}

/**
 * @param {import('viewer/store.js').Store} store
 * @param {import('viewer/flame.js').FlameGraph} flame
 */
export function explainFrame(store, flame) {
    const { trace } = store;
    const { root, unended } = flame.tree;
    const { focus } = flame;
    const { parent, children } = focus;

    if (!root.count) return [];

    const [heading, figures] = summariseFrame(trace, focus, root);
    const actions = element(
        'div',
        'actions',
        button('', 'Show the longest', () => flame.showLongest()),
        parent && button('', 'Up', () => flame.zoomTo(parent)),
    );
    const leftOut =
        unended > 0 && element('p', 'muted', `Left out: ${counted(unended, 'span')} with no end.`);
    /** @param {Frame} child */
    const cellsOf = (child) => [
        nameLink(child.colour(trace), child.title(trace), () => flame.zoomTo(child)),
        count(child.count),
        timeValue(child.total),
        percent(child.total, focus.total),
    ];
    const inside = section(
        'Inside it',
        table(['', 'Count', 'Time', 'Share'], children, cellsOf, ROW_LIMIT),
    );

    inside.className = 'roomy';
    return [
        element('section', 'identity', heading, actions, figures, leftOut),
        children.length > 0 && inside,
    ];
}
