// The tooltip, which describes the item under the pointer.

import { describe } from 'viewer/describe.js';
import { byId, element, facts, fill, swatch } from 'viewer/dom.js';
import { splitBar } from 'viewer/figures.js';
import { splitOf } from 'viewer/sums.js';

const GAP = 14;

/**
 * @param {import('viewer/trace.js').Trace} trace
 * @param {import('viewer/selection.js').Selection} selection
 */
export function summarise(trace, selection) {
    const hasSplit = !['event', 'interval'].includes(selection.kind);
    const split = hasSplit ? splitOf(trace, selection) : undefined;

    return [
        element('h2', '', swatch(selection.colour), selection.title),
        facts(describe(trace, selection)),
        split && splitBar(trace, split),
    ];
}

/**
 * @param {import('viewer/dom.js').Child[]} contents
 * @param {MouseEvent} pointer
 */
export function showTooltip(contents, { clientX, clientY }) {
    const tooltip = byId('tooltip');

    fill(tooltip, ...contents);
    tooltip.hidden = false;

    const { offsetWidth: width, offsetHeight: height } = tooltip;
    const x = clientX + GAP + width < innerWidth ? clientX + GAP : clientX - GAP - width;
    const y = clientY + GAP + height < innerHeight ? clientY + GAP : clientY - GAP - height;
    tooltip.style.translate = `${Math.max(0, x)}px ${Math.max(0, y)}px`;
}

export function hideTooltip() {
    byId('tooltip').hidden = true;
}
