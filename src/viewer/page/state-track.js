// A thread's intervals, with running totals so that any stretch is summed in a few steps.

import { Track } from 'viewer/track.js';

const STRIDE = 16;

export class StateTrack extends Track {
    /** @type {Float64Array | undefined} each state's total time before every STRIDE-th interval */
    #totals;
    #states;
    #stateCount;

    /**
     * @param {import('viewer/tables.js').Tables['intervals']} table
     * @param {Uint32Array} rows
     * @param {number} stateCount
     */
    constructor(table, rows, stateCount) {
        super(table, rows);
        this.#states = new Uint8Array(rows.length);
        for (let i = 0; i < rows.length; i++) this.#states[i] = table.state[rows[i]];
        this.#stateCount = stateCount;
    }

    /** @param {number} index */
    state(index) {
        return this.#states[index];
    }

    #sum() {
        const running = new Float64Array(this.#stateCount);
        const totals = new Float64Array((Math.floor(this.length / STRIDE) + 1) * running.length);

        for (let i = 0; i < this.length; i++) {
            running[this.state(i)] += this.end(i) - this.start(i);
            if ((i + 1) % STRIDE === 0) totals.set(running, ((i + 1) / STRIDE) * running.length);
        }
        return totals;
    }

    /**
     * Adds the time in each state between two times.
     * @param {Float64Array} sums
     * @param {number} from
     * @param {number} to
     * @param {number} index where to start looking
     */
    addTimes(sums, from, to, index = 0) {
        const last = Math.min(this.seek(to, index), this.length - 1);
        const count = this.#stateCount;

        for (let i = this.seek(from, index); i <= last; i++) {
            if (i % STRIDE === 0 && last - i > STRIDE && this.start(i) >= from) {
                const totals = (this.#totals ??= this.#sum());
                const low = i / STRIDE;
                const high = Math.floor(last / STRIDE);

                for (let state = 0; state < count; state++)
                    sums[state] += totals[high * count + state] - totals[low * count + state];
                i = high * STRIDE;
            }

            const time = Math.min(this.end(i), to) - Math.max(this.start(i), from);
            if (time > 0) sums[this.state(i)] += time;
        }
    }
}
