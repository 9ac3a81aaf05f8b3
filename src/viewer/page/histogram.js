// Draws one histogram of durations. Its buckets are powers of two, the same as the report's.

import { button, element } from 'viewer/dom.js';
import { counted, duration } from 'viewer/format.js';

/** @typedef {{from: number, count: number}} Bucket */

/** @param {number} time */
export function bucketOf(time) {
    return time < 2 ** 32 ? 32 - Math.clz32(time) : 64 - Math.clz32(time / 2 ** 32);
}

/**
 * @param {ArrayLike<number>} counts by bucket
 * @returns {Bucket[]} from the first that is not empty to the last
 */
export function toBuckets(counts) {
    const all = Array.from(counts, (count, i) => ({ from: i && 2 ** (i - 1), count }));

    return all.slice(
        all.findIndex(({ count }) => count),
        all.findLastIndex(({ count }) => count) + 1,
    );
}

/**
 * @param {import('viewer/dom.js').Child[]} title
 * @param {string} colour
 * @param {Bucket[]} buckets
 * @param {(bucket: number) => void} choose
 */
export function histogram(title, colour, buckets, choose) {
    const peak = Math.max(...buckets.map(({ count }) => count));
    const total = buckets.reduce((sum, { count }) => sum + count, 0);
    const labelEvery = Math.ceil(buckets.length / 4);
    const columns = buckets.map(({ from, count }, i) => {
        const fillPart = element('i', '');
        const column = button('', fillPart, () => choose(bucketOf(from)));

        fillPart.style.height = count ? `max(2px, ${(100 * count) / peak}%)` : '0';
        fillPart.style.background = colour;
        column.title = `${duration(from)} to ${duration(2 * from || 1)}: ${counted(count, 'time')}`;
        column.disabled = !count;
        if (i % labelEvery === 0 && i < 0.84 * buckets.length)
            column.append(element('span', '', duration(from)));
        return column;
    });

    return element(
        'figure',
        'histogram',
        element('figcaption', '', ...title, element('span', 'muted', ` ${counted(total, 'time')}`)),
        element('div', '', ...columns),
    );
}
