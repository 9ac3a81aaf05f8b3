// Loads the page's data into one Trace object, which every view reads.

import { readJson } from 'viewer/blocks.js';
import { Groups } from 'viewer/groups.js';
import { findRuns, findUncovered } from 'viewer/lanes.js';
import { readTables } from 'viewer/tables.js';
import { makeTasks } from 'viewer/tasks.js';
import { Track } from 'viewer/track.js';

/**
 * @param {import('viewer/tables.js').Tables['events']} events
 * @param {number} id of a class
 */
function findEvents(events, id) {
    const rows = [];

    for (let row = -1; (row = events.class.indexOf(id, row + 1)) >= 0;) rows.push(row);
    return new Track(events, rows);
}

export async function loadTrace() {
    /** @type {[About, TraceReport, import('viewer/tables.js').Tables]} */
    const [about, report, tables] = await Promise.all([
        readJson('about'),
        readJson('report'),
        readTables(),
    ]);
    const tasks = makeTasks(about, report, tables);
    const allThreads = tasks.processes.flatMap((process) => process.threads);
    const stateTracks = allThreads.map((thread) => thread.states);
    const { spans, labels } = tables;
    const spanRows = allThreads.map((thread) => thread.spans);
    const groups = new Groups(about, tables);
    const inPair = findUncovered(spans, spanRows, spans.pair, about.pairs.length);

    return {
        about,
        report,
        ...tables,
        ...tasks,
        ...findRuns(tables.intervals, stateTracks, about.states),
        allThreads,
        groups,
        /** For each span, when it starts to add to the total of its pair, and of its family. */
        countsFrom: {
            inPair,
            inFamily: labels.length
                ? findUncovered(spans, spanRows, groups.familyOfSpan, groups.length)
                : inPair,
        },
        losses: findEvents(
            tables.events,
            about.classes.findIndex(({ kind }) => kind === 'loss'),
        ),
        /** The flight recorder's: why it kept events, and where it kept none. */
        triggers: findEvents(
            tables.events,
            about.classes.findIndex(({ name }) => name === 'sdtkit:trigger'),
        ),
        gaps: (report.gaps ?? []).map(({ start, duration }) => ({
            from: start,
            to: start + duration,
        })),
        /** The window for which the page holds events. It ends early if the page is cut. */
        from: about.from,
        to: Math.max(about.detail_to, about.from + 1),
    };
}

/** @typedef {Awaited<ReturnType<typeof loadTrace>>} Trace */
