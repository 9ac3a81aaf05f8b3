// If the page holds only part of the trace, offers the command that writes a page for another part.

import { button, byId, element, fill } from 'viewer/dom.js';
import { count, counted, duration, seconds } from 'viewer/format.js';

/** @typedef {import('viewer/trace.js').Trace} Trace */

/** @param {string} word */
const quoteForShell = (word) =>
    /^[\w%+,./:=@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/**
 * @param {About['overview']} overview
 * @param {number} from
 * @param {number} to
 */
function estimateEvents({ probe, kernel, bin_width }, from, to) {
    return probe.reduce((sum, probeCount, bin) => {
        const overlap = Math.min(to / bin_width, bin + 1) - Math.max(from / bin_width, bin);

        return sum + Math.max(0, overlap) * (probeCount + kernel[bin]);
    }, 0);
}

/**
 * @param {Trace} trace
 * @param {number} from
 * @param {number} [to] else as far as a page holds
 */
function offerWindow({ about }, from, to) {
    const window = [
        `--from=${seconds(from)}`,
        ...(to === undefined ? [] : [`--to=${seconds(to)}`]),
    ];
    const command = ['sdtkit', 'view', ...window, ...about.arguments].map(quoteForShell).join(' ');
    const code = element('code', '', command);
    const copy = button('', 'Copy', () => {
        getSelection()?.selectAllChildren(code);
        navigator.clipboard.writeText(command).then(
            () => fill(copy, 'Copied'),
            () => fill(copy, 'Press Ctrl+C'),
        );
    });
    let lead = 'For what follows:';

    if (to !== undefined) {
        const estimate = estimateEvents(about.overview, from, to);
        const excess = estimate > about.max_events ? ', more than a page holds' : '';

        lead = `For these ${duration(to - from)} from ${seconds(from)} s (about ${counted(Number(estimate.toPrecision(2)), 'event')}${excess}):`;
    }
    fill(byId('offer'), lead, code, copy);
}

/** @param {import('viewer/store.js').Store} store */
export function startOffers(store) {
    const { trace } = store;

    if (trace.about.is_cut) offerWindow(trace, trace.about.detail_to);
    store.on(['wanted'], () => {
        const offer = document.getElementById('offer');

        if (!offer || !store.wanted) return;
        offerWindow(trace, store.wanted.from, store.wanted.to);
        offer.prepend(element('b', '', 'This page does not reach that far. '));
        offer.scrollIntoView({ block: 'nearest' });
        offer.animate({ backgroundColor: ['var(--flash)', 'transparent'] }, 1500);
    });
}

/**
 * Says which part of the trace the page holds, unless that is all of it.
 * @param {Trace} trace
 */
export function windowNotice({ about, report, events }) {
    const { from, to, detail_to, is_cut, overview } = about;
    const offer = element('div', '');
    const held = `${seconds(from)} s to ${seconds(detail_to)} s`;

    if (!is_cut && from === 0 && to >= overview.end) return undefined;
    offer.id = 'offer';
    offer.role = 'status';
    return element(
        'div',
        'notice',
        element(
            'b',
            '',
            is_cut ? 'This trace is larger than a page. ' : 'This is a part of the trace. ',
        ),
        is_cut
            ? `The graph and the raw trace hold the first ${count(events.length)} of ${count(report.count)} events, from ${held}; the process analysis covers them all. `
            : `It runs from ${held}, of ${duration(overview.end)}. `,
        'Drag across the overview to choose another window.',
        offer,
    );
}
