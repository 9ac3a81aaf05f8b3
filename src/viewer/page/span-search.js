// Finds spans by their labels and names, for the event graph and the flame graph.

import { byId, fill, setControl, typedById } from 'viewer/dom.js';
import { count, counted } from 'viewer/format.js';
import { parseTerms } from 'viewer/search.js';
import { rowSelection } from 'viewer/selection.js';
import { Track } from 'viewer/track.js';

const VIEWS = ['graph', 'flame'];

export class Matches {
    /** @type {import('viewer/trace.js').Trace} */
    #trace;
    /** @type {Map<Track, Track>} */
    #lanes = new Map();
    /** @type {number[] | undefined} */
    #longestFirst;
    /** @type {number[]} */
    rows = [];

    /**
     * @param {import('viewer/trace.js').Trace} trace
     * @param {ReturnType<typeof parseTerms>} terms
     */
    constructor(trace, terms) {
        const { groups, spans, threads } = trace;
        const hasMatch = new Uint8Array(threads.length);

        this.#trace = trace;
        /** For each group, 1 if it matches. */
        this.groups = new Uint8Array(groups.length).fill(1);
        for (const { source, isWanted } of terms) {
            const pattern = new RegExp(source.replace(/ +/g, '\\s+'), 'i');
            const inPair = trace.about.pairs.map(({ name }) => pattern.test(name));

            for (let group = 0; group < groups.length; group++) {
                const hasTerm =
                    inPair[groups.pair[group]] || pattern.test(groups.label(group) ?? '');

                if (hasTerm !== isWanted) this.groups[group] = 0;
            }
        }
        for (let row = 0; row < spans.length; row++) {
            if (!this.hasSpan(row)) continue;
            this.rows.push(row);
            hasMatch[spans.thread[row]] = 1;
        }
        this.threads = new Set(trace.allThreads.filter(({ index }) => hasMatch[index]));
    }

    /** @param {number} row */
    hasSpan(row) {
        return this.groups[this.#trace.groups.ofSpan[row]] > 0;
    }

    /** @param {Track} lane */
    within(lane) {
        let track = this.#lanes.get(lane);

        if (!track) {
            const rows = Uint32Array.from(lane.rows).filter((row) => this.hasSpan(row));

            this.#lanes.set(lane, (track = new Track(this.#trace.spans, rows)));
        }
        return track;
    }

    get longestFirst() {
        const { start, end } = this.#trace.spans;

        return (this.#longestFirst ??= this.rows.toSorted(
            (a, b) => end[b] - start[b] - (end[a] - start[a]),
        ));
    }
}

/** @param {import('viewer/store.js').Store} store */
export function startSpanSearch(store) {
    const { trace } = store;
    const boxes = VIEWS.map((view) => typedById(`${view}-find`, HTMLInputElement));
    let searched = '';
    /** Where Enter has got to among the matches, from the longest. */
    let place = -1;

    function showCount() {
        const total = store.matches?.rows.length ?? 0;
        const found = counted(total, 'span') + (trace.about.is_cut ? ' in this page' : '');
        const text = place < 0 ? found : `${count(place + 1)} of ${found}, longest first`;

        for (const view of VIEWS) fill(byId(`${view}-found`), store.matches && text);
    }

    /** @param {string} text */
    function search(text) {
        const terms = parseTerms(text);

        if (text === searched) return;
        searched = text;
        for (const box of boxes) setControl(box, text);
        store.matches = terms.length ? new Matches(trace, terms) : undefined;
        place = -1;
        showCount();
        store.announce('matches');
    }

    /** @param {KeyboardEvent} event */
    function visitNext({ key, shiftKey }) {
        const rows = key === 'Enter' ? store.matches?.longestFirst : undefined;

        if (!rows?.length) return;
        place = shiftKey ? (place > 0 ? place : rows.length) - 1 : (place + 1) % rows.length;
        showCount();
        store.zoomTo(rowSelection(trace, 'span', rows[place]));
        boxes[0].focus();
    }

    for (const box of boxes) {
        box.addEventListener('input', () => search(box.value));
        box.addEventListener('keydown', visitNext);
    }
    boxes[0].hidden = !trace.spans.length;
}
