// The histograms of a process, a thread or the whole trace. A click on a bar shows an example.

import { element, section } from 'viewer/dom.js';
import { bucketOf, histogram, toBuckets } from 'viewer/histogram.js';
import { rowSelection } from 'viewer/selection.js';
import { spanColour, stateColour } from 'viewer/theme.js';

/**
 * @typedef {import('viewer/store.js').Store} Store
 * @typedef {import('viewer/tasks.js').Thread} Thread
 * @typedef {{counts: Uint32Array, examples: Int32Array}} Survey by bucket
 */

const BUCKET_COUNT = 65;
const MAX_OF_A_KIND = 12;
const WAITS = ['cpu_wait', 'io_wait', 'asleep', 'blocked', 'waiting'];

/**
 * Counts rows by key and by bucket of duration, and keeps each bucket's longest as its example.
 * @param {{start: Float64Array, end: Float64Array}} table
 * @param {ArrayLike<number>[]} rowLists
 * @param {(row: number) => number} keyOf negative for a row that does not count
 */
function survey({ start, end }, rowLists, keyOf) {
    /** @type {Survey[]} by key, with holes */
    const surveys = [];

    for (const rows of rowLists) {
        for (let i = 0; i < rows.length; i++) {
            const row = rows[i];
            const key = keyOf(row);

            if (key < 0) continue;

            const { counts, examples } = (surveys[key] ??= {
                counts: new Uint32Array(BUCKET_COUNT),
                examples: new Int32Array(BUCKET_COUNT).fill(-1),
            });
            const bucket = bucketOf(end[row] - start[row]);
            const best = examples[bucket];
            if (!counts[bucket]++ || end[row] - start[row] > end[best] - start[best])
                examples[bucket] = row;
        }
    }
    return surveys;
}

/**
 * @param {Store} store
 * @param {Thread[]} threads
 * @param {SpanFigures[] | undefined} spanFigures from the report, if it has them for these threads
 * @param {CallFigures[]} callFigures
 */
export function histograms(store, threads, spanFigures, callFigures) {
    const { about, spans, lateSpans, calls, intervals } = store.trace;
    const isWait = about.states.map(({ key }) => WAITS.includes(key));
    const byPair = survey(
        spans,
        threads.map((it) => it.spans),
        (row) => (spans.hasEnd[row] ? spans.pair[row] : -1),
    );
    const indexes = new Set(threads.map(({ index }) => index));
    const pastCut = survey(lateSpans, [lateSpans.pair.map((_, row) => row)], (row) =>
        indexes.has(lateSpans.thread[row]) ? lateSpans.pair[row] : -1,
    );
    const byCall = survey(
        calls,
        threads.map((it) => it.calls.rows),
        (row) => calls.detail[row] - 1,
    );
    const byState = survey(
        intervals,
        threads.map((it) => it.states.rows),
        (row) => (isWait[intervals.state[row]] ? intervals.state[row] : -1),
    );

    /**
     * @param {import('viewer/selection.js').RowKind} kind
     * @param {string} name
     * @param {string} colour
     * @param {Survey | undefined} found
     * @param {import('viewer/histogram.js').Bucket[]} [ofWhole]
     * @param {Survey} [late] where the page lacks an example
     */
    function draw(kind, name, colour, found, ofWhole, late) {
        const buckets = ofWhole ?? toBuckets(found?.counts ?? []);
        const note = about.is_cut && !ofWhole && ' (in this page)';

        if (buckets.reduce((sum, { count }) => sum + count, 0) < 2) return [];
        return histogram([name, note], colour, buckets, (bucket) => {
            const row = found?.examples[bucket] ?? -1;
            const lateRow = late?.examples[bucket] ?? -1;

            if (row >= 0) store.zoomTo(rowSelection(store.trace, kind, row));
            else if (lateRow >= 0)
                store.want({ from: lateSpans.start[lateRow], to: lateSpans.end[lateRow] });
        });
    }

    const drawn = [
        ...about.pairs.flatMap(({ name, is_in_doubt }, pair) => {
            const ofWhole = spanFigures?.find((it) => it.name === name)?.histogram;

            if (is_in_doubt) return [];
            return draw('span', name, spanColour(pair), byPair[pair], ofWhole, pastCut[pair]);
        }),
        ...about.states.flatMap(({ key, label }, state) =>
            draw('interval', label, stateColour(key), byState[state]),
        ),
        ...callFigures
            .flatMap(({ name }) =>
                draw(
                    'call',
                    `${name}()`,
                    stateColour('syscall'),
                    byCall[about.details.indexOf(name)],
                ),
            )
            .slice(0, MAX_OF_A_KIND),
    ];
    const made = section('Histograms', element('div', 'histograms', ...drawn));

    made.className = 'wide';
    return drawn.length > 0 && made;
}
