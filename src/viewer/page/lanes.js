// Sorts items into lanes in which nothing overlaps: a thread's spans by depth, and runs by CPU.

import { groupRows, Track } from 'viewer/track.js';

/** @typedef {import('viewer/tables.js').Tables} Tables */

/** A span that ends after its parent may take a free lane this many lanes further up. */
const REACH = 32;

/**
 * Puts each span in a lane below its parent, the span that it began in. Fills in `parents`.
 * @param {Tables['spans']} spans
 * @param {Uint32Array} rows of one thread; this sorts them by start, outermost first
 * @param {Int32Array} parents by row
 * @param {About['pairs']} pairs
 */
export function stackSpans(spans, rows, parents, pairs) {
    const { start, end } = spans;
    const laneOf = new Uint32Array(rows.length);
    /** @type {number[]} */
    const laneEnds = [];
    /** @type {number[]} */
    const open = [];
    let nextToTry = 0;

    /**
     * Tries a few lanes, in turn, so that a stream of overlapping requests goes round the same ones.
     * @param {number} time
     */
    function findFreeLane(time) {
        for (let tries = Math.min(REACH, laneEnds.length); tries > 0; tries--) {
            nextToTry = (nextToTry + 1) % laneEnds.length;
            if (laneEnds[nextToTry] <= time) return nextToTry;
        }
        return laneEnds.length;
    }

    rows.sort((a, b) => start[a] - start[b] || end[b] - end[a] || b - a);
    for (let i = 0; i < rows.length; i++) {
        const row = rows[i];
        let lane = 0;

        while (open.length && end[rows[open[open.length - 1]]] <= start[row]) open.pop();
        parents[row] = -1;
        if (open.length) {
            const parent = open[open.length - 1];

            parents[row] = rows[parent];
            lane = laneOf[parent] + 1;

            const outlasts = end[row] > end[rows[parent]];
            const isNamesake = spans.pair[row] === spans.pair[rows[parent]];
            // Two requests that overlap are side by side, and neither is the other's parent.
            if (isNamesake && (outlasts || pairs[spans.pair[row]].has_key))
                parents[row] = parents[rows[parent]];
            if (outlasts) lane = isNamesake ? findFreeLane(start[row]) : Math.max(0, lane - REACH);
        }
        while (lane < laneEnds.length && laneEnds[lane] > start[row]) lane++;
        laneEnds[lane] = end[row];
        laneOf[i] = lane;
        open.push(i);
    }
    return groupRows(rows.length, laneEnds.length, (i) => laneOf[i]).map((lane) => {
        for (let i = 0; i < lane.length; i++) lane[i] = rows[lane[i]];
        return new Track(spans, lane);
    });
}

/**
 * Finds where each span starts to add to its key's total, which counts time once where a thread's
 * spans with that key nest or overlap. For a span inside another, that is at or after its end.
 * @param {Tables['spans']} spans
 * @param {Uint32Array[]} threads the rows of each, as stackSpans() leaves them
 * @param {Uint32Array} keys by row: each span's pair, or its family
 * @param {number} keyCount
 */
export function findUncovered({ start, end, hasEnd }, threads, keys, keyCount) {
    const countsFrom = new Float64Array(keys.length);
    const coveredUntil = new Float64Array(keyCount);

    for (const rows of threads) {
        for (const row of rows) {
            countsFrom[row] = Math.max(start[row], coveredUntil[keys[row]]);
            if (hasEnd[row]) coveredUntil[keys[row]] = Math.max(countsFrom[row], end[row]);
        }
        for (const row of rows) coveredUntil[keys[row]] = 0;
    }
    return countsFrom;
}

/**
 * Finds the runs: a run is consecutive intervals in which one thread stayed on one CPU.
 * @param {Tables['intervals']} intervals
 * @param {import('viewer/state-track.js').StateTrack[]} tracks of every thread
 * @param {About['states']} states
 */
export function findRuns(intervals, tracks, states) {
    /** @type {Record<'start' | 'end' | 'thread' | 'cpu', number[]>} */
    const runs = { start: [], end: [], thread: [], cpu: [] };
    /** @type {Map<number, number[]>} */
    const byCpu = new Map();

    for (const { rows } of tracks) {
        for (let i = 0, lastCpu = 0; i < rows.length; i++) {
            const row = rows[i];
            const cpu = states[intervals.state[row]].is_on_cpu ? intervals.cpu[row] : 0;

            if (cpu && cpu === lastCpu) {
                runs.end[runs.end.length - 1] = intervals.end[row];
            } else if (cpu) {
                if (!byCpu.has(cpu)) byCpu.set(cpu, []);
                byCpu.get(cpu)?.push(runs.start.length);
                runs.start.push(intervals.start[row]);
                runs.end.push(intervals.end[row]);
                runs.thread.push(intervals.thread[row]);
                runs.cpu.push(cpu);
            }
            lastCpu = cpu;
        }
    }

    const cpus = [...byCpu].map(([cpu, rows]) => ({
        number: cpu - 1,
        track: new Track(
            runs,
            rows.sort((a, b) => runs.end[a] - runs.end[b]),
        ),
    }));
    return { runs, cpus: cpus.sort((a, b) => a.number - b.number) };
}
