// The header above every view: the trace's name and size, the tabs, and notices of missing data.

import { button, byId, element, fill } from 'viewer/dom.js';
import { counted, duration } from 'viewer/format.js';
import { rowSelection } from 'viewer/selection.js';
import { startOffers, windowNotice } from 'viewer/window-offer.js';

/** @typedef {import('viewer/store.js').Store} Store */

const MAX_COSTLY_PAIRS = 3;

/** @param {string} text */
const sentence = (text) => text[0].toUpperCase() + text.slice(1) + (text.endsWith('.') ? '' : '.');

/** @param {import('viewer/trace.js').Trace} trace */
function probeCostNotice({ about, report }) {
    const costly = report.spans.filter((it) => (it.probe_share ?? 0) >= about.large_probe_share);
    const shares = costly
        .slice(0, MAX_COSTLY_PAIRS)
        .map(({ name, probe_share }) => `${Math.round(100 * (probe_share ?? 0))}% of ${name}`);
    const rest = costly.length - shares.length;

    if (rest) shares.push(`and much of ${counted(rest, 'other span')}`);
    return (
        costly.length > 0 &&
        element(
            'div',
            'notice',
            `Recording the probes may have taken ${shares.join(', ')}. Record fewer for truer times.`,
        )
    );
}

/** @param {Store} store */
function makeNotices(store) {
    const { trace } = store;
    const { about, report, losses } = trace;
    const showFirstLoss = () => store.zoomTo(rowSelection(trace, 'event', losses.rows[0]));
    const lost = BigInt(about.lost);
    const { missing, notes = [] } = report.kernel ?? {};
    const filters = about.arguments.filter((word) => /^--(pid|tid|process|event)=/.test(word));
    const isNews = missing && !about.warnings.some((text) => text.includes(missing));
    const limits = [...(isNews ? [missing] : []), ...notes].map(sentence).join(' ');

    return [
        lost > 0n &&
            element(
                'div',
                'notice severe',
                element(
                    'b',
                    '',
                    `${counted(lost, 'event was', 'events were')} lost while recording. `,
                ),
                'Red marks show where. Counts are too low, and times near them are uncertain. ',
                losses.length > 0 && button('link', 'Show the first', showFirstLoss),
            ),
        ...about.warnings.map((text) => element('div', 'notice', sentence(text))),
        limits && element('div', 'notice', element('b', '', 'Limits of this recording. '), limits),
        probeCostNotice(trace),
        filters.length > 0 &&
            element('div', 'notice', `This page has only the events of ${filters.join(' ')}.`),
        windowNotice(trace),
    ];
}

/** @param {Store} store */
function startTabs(store) {
    const tabs = [...byId('tabs').querySelectorAll('button')];

    for (const tab of tabs) tab.addEventListener('click', () => store.showTab(tab.value));
    store.on(['tab'], () => {
        document.body.dataset.tab = store.tab;
        for (const tab of tabs) tab.ariaSelected = String(tab.value === store.tab);
        byId(
            { analysis: 'tree', raw: 'events', flame: 'flame-rows' }[store.tab] ?? 'graph-rows',
        ).focus();
    });
}

/** @param {Store} store */
export function startHeader(store) {
    const { about, report, allThreads } = store.trace;
    const title = report.command || about.name;
    const scope = report.kernel
        ? `kernel events: ${report.kernel.groups.join(', ')}`
        : 'no kernel events';
    const recorded = element('span', 'chip', report.kernel ? 'with kernel events' : 'probes only');

    recorded.title = report.kernel
        ? sentence(scope)
        : 'To see waits and system calls too, use sdtkit record --kernel.';
    document.title = `${title} – sdtkit`;
    byId('title').title = title;
    fill(byId('title'), title);
    fill(
        byId('totals'),
        [
            duration(report.duration),
            counted(report.count, 'event'),
            counted(allThreads.length, 'thread'),
        ].join(' · '),
        recorded,
    );
    fill(byId('notices'), ...makeNotices(store));
    startOffers(store);
    startTabs(store);
}
