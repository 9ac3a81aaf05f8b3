// Loads the page's data into one Trace object, which every view reads.

import { readJson } from 'viewer/blocks.js';
import { findRuns } from 'viewer/lanes.js';
import { readTables } from 'viewer/tables.js';
import { makeTasks } from 'viewer/tasks.js';
import { Track } from 'viewer/track.js';

/**
 * @param {About} about
 * @param {import('viewer/tables.js').Tables['events']} events
 */
function findLosses(about, events) {
    const loss = about.classes.findIndex(({ kind }) => kind === 'loss');
    const rows = [];

    for (let row = -1; (row = events.class.indexOf(loss, row + 1)) >= 0;) rows.push(row);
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

    return {
        about,
        report,
        ...tables,
        ...tasks,
        ...findRuns(tables.intervals, stateTracks, about.states),
        allThreads,
        losses: findLosses(about, tables.events),
        /** The window for which the page holds events. It ends early if the page is cut. */
        from: about.from,
        to: Math.max(about.detail_to, about.from + 1),
    };
}

/** @typedef {Awaited<ReturnType<typeof loadTrace>>} Trace */
