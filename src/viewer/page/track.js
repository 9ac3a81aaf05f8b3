// Track, a sequence of a table's rows in order of time, with helpers to group and search rows.

/**
 * The first index from `low` at which `isPast` holds, or `high`.
 * @param {number} low
 * @param {number} high
 * @param {(index: number) => boolean} isPast
 */
export function bisect(low, high, isPast) {
    while (low < high) {
        const middle = (low + high) >>> 1;

        if (isPast(middle)) high = middle;
        else low = middle + 1;
    }
    return low;
}

/**
 * Sorts the rows of a table into groups, keeping their order.
 * @param {number} rowCount
 * @param {number} groupCount
 * @param {(row: number) => number} groupOf
 */
export function groupRows(rowCount, groupCount, groupOf) {
    const next = new Uint32Array(groupCount + 1);
    const rows = new Uint32Array(rowCount);

    for (let row = 0; row < rowCount; row++) next[groupOf(row) + 1]++;
    for (let group = 0; group < groupCount; group++) next[group + 1] += next[group];

    const groups = Array.from({ length: groupCount }, (_, g) =>
        rows.subarray(next[g], next[g + 1]),
    );
    for (let row = 0; row < rowCount; row++) rows[next[groupOf(row)]++] = row;
    return groups;
}

/**
 * @param {ArrayLike<number>} column
 * @param {ArrayLike<number>} rows
 */
function gather(column, rows) {
    const values = new Float64Array(rows.length);

    for (let i = 0; i < values.length; i++) values[i] = column[rows[i]];
    return values;
}

/** Rows of a table that follow one another in time without overlap. An event has no length. */
export class Track {
    /** @type {Float64Array | undefined} for each item, the total duration of those before it */
    #before;
    #starts;
    #ends;

    /**
     * @param {{start: ArrayLike<number>, end: ArrayLike<number>}} table
     * @param {ArrayLike<number>} rows
     */
    constructor(table, rows) {
        // A table interleaves all threads' rows, so a contiguous copy is several times as fast.
        this.#starts = gather(table.start, rows);
        this.#ends = table.end === table.start ? this.#starts : gather(table.end, rows);
        this.rows = rows;
        this.length = rows.length;
    }

    /** @param {number} index */
    start(index) {
        return this.#starts[index];
    }

    /** @param {number} index */
    end(index) {
        return this.#ends[index];
    }

    /**
     * The first index from `low` whose item has not ended before `time`. Drawing calls this for
     * each pixel in turn, so the answer is usually near `low` and the first steps are short.
     * @param {number} time
     */
    seek(time, low = 0) {
        const { length } = this;
        const ends = this.#ends;
        let high = low;

        for (let step = 1; high < length && ends[high] < time; step *= 4) {
            low = high + 1;
            high += step;
        }
        for (high = Math.min(high, length); low < high;) {
            const middle = (low + high) >>> 1;

            if (ends[middle] < time) low = middle + 1;
            else high = middle;
        }
        return low;
    }

    /**
     * The total duration of the items from index `first` to just before `end`.
     * @param {number} first
     * @param {number} end
     */
    timeOf(first, end) {
        if (!this.#before) {
            this.#before = new Float64Array(this.length + 1);
            for (let i = 0; i < this.length; i++)
                this.#before[i + 1] = this.#before[i] + this.end(i) - this.start(i);
        }
        return this.#before[end] - this.#before[first];
    }

    /**
     * The index of the item at `time`, or of the nearest within `reach`, or -1.
     * @param {number} time
     * @param {number} reach
     */
    nearest(time, reach) {
        const next = this.seek(time);
        const ahead = next < this.length ? this.start(next) - time : Infinity;
        const behind = next > 0 ? time - this.end(next - 1) : Infinity;

        if (Math.min(ahead, behind) > reach || !this.length) return -1;
        return ahead <= behind ? next : next - 1;
    }
}
