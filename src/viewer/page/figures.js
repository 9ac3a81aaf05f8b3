// Elements that show times and their shares, for the details panel and the process analysis.

import { element, swatch, table } from 'viewer/dom.js';
import { duration, percent } from 'viewer/format.js';
import { stateColour } from 'viewer/theme.js';

/** @typedef {import('viewer/trace.js').Trace} Trace */

const eitherOf = new Intl.ListFormat('en-GB', { type: 'disjunction' });

/**
 * Shows a rounded duration, with the exact value as its tooltip. Shows "unknown" for no value.
 * @param {number | null | undefined} time
 */
export function timeValue(time) {
    if (typeof time !== 'number') return element('span', 'muted', 'unknown');

    const made = element('data', '', duration(time));
    made.value = `${time}`;
    made.title = `${time} ns`;
    return made;
}

/**
 * @param {[string, number, string][]} parts colour, size and name
 * @param {number} whole
 */
export function bar(parts, whole) {
    const made = element('div', 'bar');

    for (const [colour, size, name] of parts) {
        const part = element('i', '');

        part.style.background = colour;
        part.style.width = `${(100 * size) / whole}%`;
        part.title = `${name}: ${percent(size, whole)}`;
        if (size) made.append(part);
    }
    return made;
}

/**
 * @param {Trace} trace
 * @param {Split} split
 */
export const splitBar = ({ about }, split) =>
    bar(
        about.states.map(({ key, label }) => [stateColour(key), split[key] ?? 0, label]),
        split.total ?? 0,
    );

/**
 * Shows time by state: a bar, a table with the largest first, and a note that names the states
 * that this trace cannot measure.
 * @param {Trace} trace
 * @param {Split} split
 * @param {boolean} hasCostlyProbes much of the time in its own code may have gone to recording
 */
export function splitFigures(trace, split, hasCostlyProbes = false) {
    const states = trace.about.states.map(({ key, label }) => ({
        key,
        label: key === 'own_code' && hasCostlyProbes ? `${label} and probes` : label,
    }));
    const seen = states
        .filter(({ key }) => split[key])
        .sort((a, b) => Number(split[b.key]) - Number(split[a.key]));
    const unknown = states.filter(({ key }) => split[key] === null).map(({ label }) => label);

    return [
        splitBar(trace, split),
        table([], seen, ({ key, label }) => [
            element('span', '', swatch(stateColour(key)), label),
            timeValue(split[key]),
            percent(Number(split[key]), Number(split.total)),
        ]),
        unknown.length > 0 &&
            element('p', 'muted', `This trace cannot tell the time ${eitherOf.format(unknown)}.`),
    ];
}
