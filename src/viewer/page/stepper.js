// Moves the selection through the graph's rows, for the arrow keys.

import { rangeSelection, rowSelection } from 'viewer/selection.js';

/** @typedef {import('viewer/selection.js').Selection} Selection */

export class Stepper {
    /** @type {{range: Selection, anchor: Selection, tip: Selection} | undefined} made with Shift */
    #stretch;

    /**
     * @param {import('viewer/store.js').Store} store
     * @param {import('viewer/rows.js').Layout} layout
     */
    constructor(store, layout) {
        this.store = store;
        this.layout = layout;
    }

    /**
     * Returns the next or previous item in the row of `item`, or else the first item in sight.
     * @param {Selection | undefined} item
     * @param {number} direction 1 or -1
     */
    #neighbour(item, direction) {
        const { store, layout } = this;
        const found = item && layout.find(item);
        const rows = found?.track
            ? [found.row]
            : layout.rows.slice(found ? layout.rows.indexOf(found.row) : 0);

        for (const { kind, tracks, block } of rows) {
            if (kind === 'heading' || kind === 'more' || !(found || block.thread)) continue;
            for (const track of found?.track ? [found.track] : tracks) {
                const index = found?.track ? found.index + direction : track.seek(store.from);

                if (index >= 0 && index < track.length)
                    return rowSelection(store.trace, kind, track.rows[index]);
            }
        }
        return undefined;
    }

    /**
     * Selects a neighbour, or the whole stretch up to it.
     * @param {number} direction 1 or -1
     * @param {boolean} stretches
     */
    step(direction, stretches) {
        const { store } = this;
        const { selection } = store;
        const goesOn =
            this.#stretch && this.#stretch.range === selection ? this.#stretch : undefined;
        const anchor = goesOn?.anchor ?? selection;
        const tip = this.#neighbour(goesOn?.tip ?? selection, direction);

        if (!tip) return;
        store.reveal(tip);
        if (!stretches || !anchor || anchor.row < 0) return;

        const from = Math.min(anchor.from, tip.from);
        const to = Math.max(anchor.to, tip.to);
        const range = rangeSelection(from, to, tip.kind === 'run' ? undefined : tip.thread);
        this.#stretch = { range, anchor, tip };
        store.select(range);
    }

    /**
     * Selects what is nearest to the selection in the row above or below.
     * @param {number} direction 1 or -1
     */
    climb(direction) {
        const { store, layout } = this;
        const { selection } = store;
        const found = selection && layout.find(selection);

        if (!selection || !found) return this.step(1, false);
        for (
            let at = layout.rows.indexOf(found.row), row;
            (row = layout.rows[(at += direction)]);
        ) {
            const track = row.tracks.findLast(({ length }) => length);

            if (!track || row.kind === 'heading' || row.kind === 'more') continue;

            const index = track.nearest(selection.from + 0.5, Infinity);
            return store.reveal(rowSelection(store.trace, row.kind, track.rows[index]));
        }
    }
}
