// Loads the tables that tables.c writes, into typed arrays. Columns must be read in its order.

import { readJson, readText, TableReader } from 'viewer/blocks.js';

/**
 * Reads the columns that intervals, calls and spans all start with: end, length and thread.
 * @param {TableReader} reader
 */
function readStretches(reader) {
    const end = reader.times();
    const start = reader.lengths();

    for (let i = 0; i < start.length; i++) start[i] = end[i] - start[i];
    return { length: reader.length, start, end, thread: reader.numbers() };
}

/** @param {TableReader} reader */
function readMoments(reader) {
    const start = reader.times();

    return { length: reader.length, start, end: start };
}

/** One line of text for each event, kept as one string so that a search is one scan. */
export class Descriptions {
    /**
     * @param {string} text
     * @param {number} count
     */
    constructor(text, count) {
        this.text = text;
        this.offsets = new Uint32Array(count + 1);
        for (let i = 0; i < count; i++)
            this.offsets[i + 1] = text.indexOf('\n', this.offsets[i]) + 1;
    }

    /** @param {number} event */
    of(event) {
        return this.text.slice(this.offsets[event], this.offsets[event + 1] - 1);
    }
}

/** In the columns `cpu`, `detail`, `label`, `waker` and `inner`, 0 means none and N means number N - 1. */
export async function readTables() {
    const names = ['events', 'intervals', 'calls', 'wakeups', 'spans', 'splits', 'shares', 'late'];
    const [text, labels, events, intervals, calls, wakeups, spans, splits, shares, late] =
        await Promise.all([
            readText('descriptions'),
            readJson('labels'),
            ...names.map(TableReader.open),
        ]);

    return {
        descriptions: new Descriptions(text, events.length),
        /** @type {string[]} */
        labels,
        events: {
            ...readMoments(events),
            origin: events.numbers(),
            class: events.numbers(),
            cpu: events.numbers(),
            size: events.numbers(),
        },
        intervals: {
            ...readStretches(intervals),
            state: intervals.numbers(),
            cpu: intervals.numbers(),
            detail: intervals.numbers(),
        },
        calls: { ...readStretches(calls), detail: calls.numbers() },
        wakeups: {
            ...readMoments(wakeups),
            woken: wakeups.numbers(),
            waker: wakeups.numbers(),
            isFromInterrupt: wakeups.numbers(),
        },
        spans: {
            ...readStretches(spans),
            pair: spans.numbers(),
            hasEnd: spans.numbers(),
            endThread: spans.numbers(),
            label: spans.numbers(),
            probeCost: spans.lengths(),
        },
        /** Of the spans past the cut, the longest for each thread and bar of a histogram. */
        lateSpans: { ...readStretches(late), pair: late.numbers() },
        splits: { span: splits.times(), state: splits.numbers(), time: splits.lengths() },
        shares: { span: shares.times(), inner: shares.numbers(), time: shares.lengths() },
    };
}

/** @typedef {Awaited<ReturnType<typeof readTables>>} Tables */
