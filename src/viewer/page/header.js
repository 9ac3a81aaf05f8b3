// The header above every view: the trace's name and size, the tabs, and notices of missing data.

import { button, byId, element, fill } from 'viewer/dom.js';
import { counted, duration } from 'viewer/format.js';
import { rowSelection } from 'viewer/selection.js';
import { offerWindow, windowNotice } from 'viewer/window-offer.js';

/** @typedef {import('viewer/store.js').Store} Store */

/** @param {string} text */
const sentence = (text) => text[0].toUpperCase() + text.slice(1) + (text.endsWith('.') ? '' : '.');

/** @param {Store} store */
function makeNotices(store) {
    const { trace } = store;
    const { about, report, losses } = trace;
    const showFirstLoss = () => store.zoomTo(rowSelection(trace, 'event', losses.rows[0]));
    const lost = BigInt(about.lost);
    const { missing, notes = [] } = report.kernel ?? {};
    const filters = about.arguments.filter((word) => /^--(pid|tid|process|event)=/.test(word));
    const isNews = missing && !about.warnings.some((text) => text.includes(missing));
    const gaps = [...(isNews ? [missing] : []), ...notes].map(sentence).join(' ');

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
        gaps && element('div', 'notice', element('b', '', 'Limits of this recording. '), gaps),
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
        byId({ analysis: 'tree', raw: 'events' }[store.tab] ?? 'graph-rows').focus();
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
    if (about.is_cut) offerWindow(store.trace, about.detail_to);
    startTabs(store);
}
