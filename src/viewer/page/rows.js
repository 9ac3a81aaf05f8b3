// Lays out the graph: a block of rows for each CPU and thread, under headings that fold.

import { counted } from 'viewer/format.js';
import { byBusyness, neverRan, taskLabel } from 'viewer/tasks.js';
import { bisect } from 'viewer/track.js';

/**
 * @typedef {import('viewer/tasks.js').Thread} Thread
 * @typedef {import('viewer/tasks.js').Process} Process
 * @typedef {import('viewer/track.js').Track} Track
 *
 * @typedef {object} Row
 * @property {'run' | 'interval' | 'span' | 'event' | 'heading' | 'more'} kind
 * @property {Track[]} tracks later ones are painted over earlier ones
 * @property {number} top
 * @property {number} height
 * @property {Block} block
 *
 * @typedef {object} Block
 * @property {string} name
 * @property {string} note
 * @property {number} indent
 * @property {number} top
 * @property {number} height
 * @property {Thread} [thread]
 * @property {Process} [process]
 * @property {string} [fold] for a heading that folds, its key in Layout.toggled
 * @property {boolean} [isOpen]
 */

const HEIGHTS = { run: 18, interval: 22, span: 19, event: 16, heading: 24, more: 19 };
const PADDING = 4;
const MAX_INDENT = 6;
/** Lanes beyond MAX_LANES start folded, and so do all CPUs if there are more than MAX_CPUS. */
export const MAX_LANES = 12;
const MAX_CPUS = 8;
const DORMANT = 'dormant';

/** @param {Thread | undefined} thread */
export const lanesFold = (thread) => `lanes-${thread?.index}`;
/** @param {Process} process */
const processFold = (process) => `process-${process.index}`;

export class Layout {
    /** @type {Row[]} */
    rows = [];
    /** @type {Map<Thread | Process, Block>} the threads of a folded process have its block */
    blocks = new Map();
    /** @type {Set<string>} the keys of the folds that the user has opened or closed */
    toggled = new Set();
    filter = '';
    /** @type {import('viewer/span-search.js').Matches | undefined} only their threads are shown */
    matches;
    isBusiestFirst = true;
    height = 0;

    /** @param {import('viewer/trace.js').Trace} trace */
    constructor(trace) {
        this.trace = trace;
        this.arrange();
    }

    /**
     * @param {Omit<Block, 'top' | 'height'>} about
     * @param {[Row['kind'], Track[]][]} contents
     */
    #add(about, contents, padding = PADDING) {
        const block = { ...about, top: this.height, height: 0 };

        this.height += padding;
        for (const [kind, tracks] of contents) {
            this.rows.push({ kind, tracks, block, top: this.height, height: HEIGHTS[kind] });
            this.height += HEIGHTS[kind];
        }
        this.height += padding;
        block.height = this.height - block.top;
        return block;
    }

    #addCpus() {
        const { cpus } = this.trace;
        const isOpen = cpus.length <= MAX_CPUS !== this.toggled.has('cpus');

        if (cpus.length > MAX_CPUS) {
            const heading = {
                name: 'CPUs',
                note: `${cpus.length}`,
                indent: 0,
                fold: 'cpus',
                isOpen,
            };

            this.#add(heading, [['heading', []]], 0);
        }
        for (const { number, track } of isOpen ? cpus : [])
            this.#add({ name: `CPU ${number}`, note: '', indent: 0 }, [['run', [track]]], 3);
    }

    /**
     * @param {Thread} thread
     * @param {number} indent
     */
    #addThread(thread, indent) {
        const { lanes, process } = thread;
        const shown = this.toggled.has(lanesFold(thread)) ? lanes : lanes.slice(0, MAX_LANES);
        const name = process.threads.length > 1 ? thread.name : process.name;
        /** @type {[Row['kind'], Track[]][]} */
        const contents = shown.map((lane) => ['span', [lane]]);

        if (shown.length < lanes.length) contents.push(['more', []]);
        if (thread.states.length) contents.push(['interval', [thread.states]]);
        contents.push(['event', [thread.kernelEvents, thread.probes]]);

        const block = this.#add({ name, note: `${thread.tid}`, indent, thread, process }, contents);
        this.blocks.set(thread, block);
        if (!this.blocks.has(process)) this.blocks.set(process, block);
    }

    /** @param {Process} process */
    #addProcess(process) {
        /** @param {Thread | Process} task */
        const isNamed = (task) => taskLabel(task).toLowerCase().includes(this.filter);
        const named = isNamed(process) ? process.threads : process.threads.filter(isNamed);
        const threads = named.filter((thread) => this.matches?.threads.has(thread) ?? true);
        const indent = this.isBusiestFirst ? 0 : Math.min(process.depth, MAX_INDENT);
        const fold = processFold(process);
        const isOpen = !this.toggled.has(fold);

        if (!threads.length) return;
        if (process.threads.length === 1) return this.#addThread(threads[0], indent);

        const note = `${process.pid} · ${counted(process.threads.length, 'thread')}`;
        const heading = { name: process.name, note, indent, process, fold, isOpen };
        const block = this.#add(heading, [['heading', []]], 0);
        this.blocks.set(process, block);
        if (this.isBusiestFirst) threads.sort(byBusyness);
        for (const thread of threads) {
            if (isOpen) this.#addThread(thread, indent + 1);
            else this.blocks.set(thread, block);
        }
    }

    /** @param {Process[]} processes */
    #addDormant(processes) {
        const isOpen = this.toggled.has(DORMANT);
        const note = counted(processes.length, 'process', 'processes');

        if (!processes.length) return;
        this.#add(
            { name: 'Never ran', note, indent: 0, fold: DORMANT, isOpen },
            [['heading', []]],
            0,
        );
        for (const process of isOpen ? processes : []) this.#addProcess(process);
    }

    /**
     * Opens the folds that hide a selection.
     * @param {import('viewer/selection.js').Selection} selection
     */
    unfold(selection) {
        const { kind, thread, process } = selection;

        if (process && neverRan(process) && !this.blocks.has(process)) this.toggle(DORMANT);
        if (!thread || !['span', 'interval', 'call', 'event'].includes(kind)) return;
        if (this.toggled.has(processFold(thread.process))) this.toggle(processFold(thread.process));
        if (kind === 'span' && !this.find(selection)?.track) this.toggle(lanesFold(thread));
    }

    get #processes() {
        const { processes, allThreads } = this.trace;

        if (!this.isBusiestFirst) return processes;
        return [...new Set(allThreads.toSorted(byBusyness).map(({ process }) => process))];
    }

    arrange() {
        const { strayEvents } = this.trace;
        const processes = this.#processes;
        const isNarrowed = this.filter || this.matches;

        this.rows = [];
        this.blocks.clear();
        this.height = 0;
        this.#addCpus();
        for (const process of processes)
            if (isNarrowed || !neverRan(process)) this.#addProcess(process);
        if (!isNarrowed) this.#addDormant(processes.filter(neverRan));
        if (strayEvents.some((track) => track.length))
            this.#add({ name: '', note: 'Outside these threads', indent: 0 }, [
                ['event', strayEvents],
            ]);
    }

    /** @param {string} fold */
    toggle(fold) {
        if (!this.toggled.delete(fold)) this.toggled.add(fold);
        this.arrange();
    }

    /**
     * Returns the rows between two y coordinates of the layout.
     * @param {number} top
     * @param {number} bottom
     */
    between(top, bottom) {
        const { rows } = this;
        const first = bisect(0, rows.length, (i) => rows[i].top + rows[i].height + PADDING > top);
        const end = bisect(first, rows.length, (i) => rows[i].top - PADDING > bottom);

        return rows.slice(first, end);
    }

    /** @param {number} y */
    at(y) {
        const near = this.between(y, y);

        return (
            near.find(({ top, height }) => y >= top && y < top + height) ??
            near.find(({ block }) => y >= block.top && y < block.top + block.height)
        );
    }

    /**
     * Finds the row that shows a selection, or else the first row of its thread or process.
     * @param {import('viewer/selection.js').Selection} selection
     */
    find({ kind, row: wanted, from, to, thread, process }) {
        const task = thread ?? process;
        const block = kind === 'run' || !task ? undefined : this.blocks.get(task);
        const rows = block
            ? this.between(block.top, block.top + block.height).filter((it) => it.block === block)
            : this.rows.filter((it) => !it.block.process);

        for (const row of rows) {
            for (const track of row.kind === kind ? row.tracks : [])
                for (let i = track.seek(to); i < track.length && track.start(i) <= from; i++)
                    if (track.rows[i] === wanted) return { row, track, index: i };
        }

        const row = rows.find((it) => kind === 'call' && it.kind === 'interval') ?? rows[0];
        return block ? { row, track: undefined, index: -1 } : undefined;
    }
}
