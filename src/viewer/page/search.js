// Finds the events that pass the raw trace's search and filters.

import { bisect } from 'viewer/track.js';

/**
 * @typedef {import('viewer/trace.js').Trace} Trace
 *
 * @typedef {object} Query
 * @property {string} text words and "phrases" that must all occur; a minus excludes one
 * @property {(eventClass: About['classes'][number]) => boolean} passesClass
 * @property {(origin: About['origins'][number]) => boolean} passesOrigin
 * @property {number} cpu the CPU's number plus 1, or 0 for any CPU
 * @property {number} from
 * @property {number} to
 */

/** @param {string} text */
export function parseTerms(text) {
    return [...text.matchAll(/(-(?=\S))?(?:"([^"]+)"?|([^\s"]+))/g)].map(
        ([, minus, phrase, word]) => ({
            isWanted: !minus,
            source: (phrase ?? word).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'),
        }),
    );
}

/**
 * Returns a pattern for split(), which makes every second piece a search term to highlight.
 * @param {string} text
 */
export function termSplitter(text) {
    const sources = parseTerms(text)
        .filter(({ isWanted }) => isWanted)
        .map(({ source }) => source);

    return new RegExp(`(${sources.join('|') || '(?!)'})`, 'i');
}

/**
 * Marks each event whose type, process or description has the term.
 * @param {Trace} trace
 * @param {string} source of a regular expression
 */
function findTerm({ about, events, descriptions }, source) {
    const { text, offsets } = descriptions;
    const once = new RegExp(source, 'i');
    const everywhere = new RegExp(source, 'gi');
    const inClass = Uint8Array.from(about.classes, ({ name }) => Number(once.test(name)));
    const inOrigin = Uint8Array.from(about.origins, (origin) =>
        Number(once.test(originLabel(origin))),
    );
    const hits = new Uint8Array(events.length);

    for (let row = 0; everywhere.test(text); everywhere.lastIndex = offsets[++row]) {
        while (offsets[row + 1] < everywhere.lastIndex) row++;
        hits[row] = 1;
    }
    for (let row = 0; row < hits.length; row++)
        hits[row] |= inClass[events.class[row]] | inOrigin[events.origin[row]];
    return hits;
}

/** @param {About['origins'][number]} origin */
export function originLabel({ name, pid, tid }) {
    if (tid === 2 ** 32 - 1) return 'not traced';
    if (tid === 0) return name || '–';
    return `${name} ${pid === tid ? pid : `${pid}/${tid}`}`;
}

/**
 * @param {Trace} trace
 * @param {Query} query
 * @returns {Uint32Array} rows of events
 */
export function search(trace, { text, passesClass, passesOrigin, cpu, from, to }) {
    const { about, events } = trace;
    const classPasses = Uint8Array.from(about.classes, (it) => Number(passesClass(it)));
    const originPasses = Uint8Array.from(about.origins, (it) => Number(passesOrigin(it)));
    const first = bisect(0, events.length, (row) => events.start[row] >= from);
    const end = bisect(first, events.length, (row) => events.start[row] > to);
    const rows = new Uint32Array(end - first);
    let count = 0;

    for (let row = first; row < end; row++)
        if (classPasses[events.class[row]] && originPasses[events.origin[row]])
            if (!cpu || events.cpu[row] === cpu) rows[count++] = row;
    for (const { source, isWanted } of parseTerms(text)) {
        const hits = findTerm(trace, source);
        const before = count;

        count = 0;
        for (let i = 0; i < before; i++)
            if (hits[rows[i]] === Number(isWanted)) rows[count++] = rows[i];
    }
    return rows.subarray(0, count);
}
