// A table of spans or system calls, in which a click on a name zooms to the longest with that name.

import { button, element, swatch, table } from 'viewer/dom.js';
import { timeValue } from 'viewer/figures.js';
import { count, shortName } from 'viewer/format.js';
import { rowSelection } from 'viewer/selection.js';

export const ROW_LIMIT = 6;

/**
 * A link that is named by a span's label, which may be too long to show whole.
 * @param {string} colour
 * @param {string} text
 * @param {() => void} action
 */
export function nameLink(colour, text, action) {
    const link = button('link', text, action);

    link.title = text;
    link.prepend(swatch(colour));
    return link;
}

/**
 * @param {import('viewer/store.js').Store} store
 * @param {'span' | 'call'} kind
 * @param {import('viewer/sums.js').Tally[]} tallies a span's are by family, or by pair
 */
export function tallyTable(store, kind, tallies, limit = ROW_LIMIT) {
    const { trace } = store;
    const { groups } = trace;
    const hasManyPairs = trace.about.pairs.filter(({ by }) => by).length > 1;

    /** @param {import('viewer/sums.js').Tally} tally */
    function nameOf({ key, longest: row, isMixed }) {
        const longest = rowSelection(trace, kind, row);
        const show = () => store.zoomTo(longest);

        if (kind === 'call') return button('link', longest.title, show);

        // A pair's number is also that of its group without a label.
        const hasLabel = groups.label(key) !== undefined;
        const group = hasLabel ? groups.ofSpan[row] : key;
        const link = nameLink(groups.colour(group), groups.title(group, isMixed), show);
        if (hasLabel && hasManyPairs)
            link.append(element('span', 'chip muted', shortName(groups.pairName(group))));
        return link;
    }

    return table(
        ['', 'Count', 'Time', 'Longest'],
        tallies,
        (it) => [nameOf(it), count(it.count), timeValue(it.total), timeValue(it.longestTime)],
        limit,
    );
}
