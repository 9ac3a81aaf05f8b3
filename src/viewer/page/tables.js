// The tables that tables.c writes, as typed columns. Their order is the same there.

import { readText, TableReader } from 'viewer/blocks.js';

/**
 * Every table of stretches of time starts with these columns.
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

/** In the columns `cpu`, `label` and `waker`, 0 is none and any other number is one too high. */
export async function readTables() {
    const names = ['events', 'intervals', 'calls', 'wakeups', 'spans', 'splits'];
    const [text, events, intervals, calls, wakeups, spans, splits] = await Promise.all([
        readText('descriptions'),
        ...names.map(TableReader.open),
    ]);

    return {
        descriptions: new Descriptions(text, events.length),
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
            label: intervals.numbers(),
        },
        calls: { ...readStretches(calls), label: calls.numbers() },
        wakeups: {
            ...readMoments(wakeups),
            woken: wakeups.numbers(),
            waker: wakeups.numbers(),
            isFromInterrupt: wakeups.numbers(),
        },
        spans: { ...readStretches(spans), pair: spans.numbers(), hasEnd: spans.numbers() },
        splits: { span: splits.times(), state: splits.numbers(), time: splits.lengths() },
    };
}

/** @typedef {Awaited<ReturnType<typeof readTables>>} Tables */
