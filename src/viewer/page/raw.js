// The raw trace: every event, with a search and filters.

import {
    byId,
    element,
    fill,
    menu,
    oncePerFrame,
    setControl,
    swatch,
    typedById,
} from 'viewer/dom.js';
import { count, counted, seconds } from 'viewer/format.js';
import { originLabel, search, termSplitter } from 'viewer/search.js';
import { eventColour, rowSelection, threadsOf } from 'viewer/selection.js';
import { taskLabel } from 'viewer/tasks.js';
import { bisect } from 'viewer/track.js';
import { VirtualList } from 'viewer/virtual-list.js';

/** A row shows this many characters of a text. The details panel shows all of it. */
const MAX_SHOWN_LENGTH = 400;

/** @param {import('viewer/trace.js').Trace} trace */
function makeMenus({ about, events, processes }) {
    const isUsed = new Uint8Array(about.classes.length);
    /** @type {boolean[]} */
    const cpus = [];

    for (let row = 0; row < events.length; row++) {
        isUsed[events.class[row]] = 1;
        cpus[events.cpu[row]] = true;
    }

    const names = new Set(about.classes.filter((_, id) => isUsed[id]).map(({ name }) => name));
    /** @type {[string, import('viewer/search.js').Query['passesClass']][]} */
    const types = [
        ['All types', () => true],
        ['Probes', ({ kind }) => kind === 'probe'],
        ['Kernel events', ({ kind }) => kind === 'kernel'],
    ];
    /** @type {[string, import('viewer/tasks.js').Process | undefined][]} */
    const owners = [['All processes', undefined]];
    /** @type {[string, number][]} */
    const places = [['All CPUs', 0]];

    for (const name of [...names].sort()) types.push([name, (it) => it.name === name]);
    for (const process of processes) owners.push([taskLabel(process), process]);
    for (const cpu of Object.keys(cpus).map(Number)) if (cpu) places.push([`CPU ${cpu - 1}`, cpu]);
    byId('cpu-filter').hidden = places.length === 1;
    return {
        type: menu('type-filter', types),
        process: menu('process-filter', owners),
        cpu: menu('cpu-filter', places),
    };
}

export class RawView {
    /** @type {Uint32Array} */
    #rows = new Uint32Array(0);
    #menus;
    /** @type {import('viewer/selection.js').Selection | undefined} the list was filtered for it */
    #scope;
    #isStale = true;
    #terms = termSplitter('');
    #text = typedById('search', HTMLInputElement);
    #within = typedById('within', HTMLInputElement);
    #update = oncePerFrame(() => this.#refresh());
    #list = new VirtualList(
        byId('events'),
        (index) => this.#makeRow(this.#rows[index]),
        (index) => this.#choose(index),
        () => this.store.zoomToSelection(),
    );

    /** @param {import('viewer/store.js').Store} store */
    constructor(store) {
        this.store = store;
        this.#menus = makeMenus(store.trace);
        store.on(['selection'], () => this.#followSelection());
        store.on(['list'], () => this.#listSelection());
        store.on(['tab'], this.#update);
        byId('raw-tools').addEventListener('input', () => {
            this.#isStale = true;
            this.#update();
        });
        this.#text.addEventListener('keydown', ({ key, shiftKey }) => {
            const { current, length } = this.#list;

            if (key === 'Enter' && length)
                this.#choose(
                    shiftKey ? (current > 0 ? current : length) - 1 : (current + 1) % length,
                );
        });
    }

    /** @param {number} index */
    #choose(index) {
        this.#list.reveal(index);
        this.store.reveal(rowSelection(this.store.trace, 'event', this.#rows[index]));
    }

    /** Selecting an event leaves the scope alone, or the list would shrink to that one event. */
    #followSelection() {
        const { scope } = this.store;

        this.#isStale ||= this.#within.checked && scope !== this.#scope;
        this.#within.checked &&= Boolean(scope);
        this.#scope = scope;
        this.#update();
    }

    /** Shows the selection's events, which an earlier search or filter might hide. */
    #listSelection() {
        setControl(this.#text, '');
        for (const select of byId('raw-tools').querySelectorAll('select')) setControl(select, '');
        setControl(this.#within, this.store.selection?.kind !== 'event');
    }

    /** @param {string} text */
    #marked(text) {
        const pieces = text.slice(0, MAX_SHOWN_LENGTH).split(this.#terms);

        return pieces.map((piece, i) => (i % 2 ? element('mark', '', piece) : piece));
    }

    /** @param {number} row */
    #makeRow(row) {
        const { about, events, descriptions, threads } = this.store.trace;
        const eventClass = about.classes[events.class[row]];
        const origin = about.origins[events.origin[row]];
        const time = events.start[row];
        const scope = this.#scope;
        const thread = threads[origin.thread ?? -1];
        const isInScope =
            scope &&
            time >= scope.from &&
            time <= scope.to &&
            (scope.thread
                ? scope.thread === thread
                : !scope.process || scope.process === thread?.process);

        return element(
            'div',
            `${eventClass.kind} ${isInScope ? 'in-scope' : ''}`,
            element('span', '', seconds(time)),
            element('span', '', events.cpu[row] ? `${events.cpu[row] - 1}` : '–'),
            element('span', '', ...this.#marked(originLabel(origin))),
            element('span', '', swatch(eventColour(eventClass)), ...this.#marked(eventClass.name)),
            element('span', '', `${events.size[row]}`),
            element('span', '', ...this.#marked(descriptions.of(row))),
        );
    }

    #filter() {
        const { trace } = this.store;
        const menus = this.#menus;
        const scope = this.#within.checked ? this.#scope : undefined;
        const allowed = scope?.process && new Set(threadsOf(trace, scope));
        const process = menus.process();

        if (allowed && scope.kind === 'span')
            allowed.add(trace.threads[trace.spans.endThread[scope.row]]);
        this.#rows = search(trace, {
            text: this.#text.value,
            passesClass: menus.type(),
            passesOrigin: (origin) => {
                const thread = trace.threads[origin.thread ?? -1];

                return (
                    (!process || thread?.process === process) && (!allowed || allowed.has(thread))
                );
            },
            cpu: menus.cpu(),
            from: scope?.from ?? 0,
            to: scope?.to ?? Infinity,
        });
        this.#terms = termSplitter(this.#text.value);
        this.#isStale = false;
        this.#list.reset(this.#rows.length);

        const all =
            counted(trace.events.length, 'event') + (trace.about.is_cut ? ' in this page' : '');
        const isAll = this.#rows.length === trace.events.length;
        fill(byId('match-count'), isAll ? all : `${count(this.#rows.length)} of ${all}`);
        fill(
            byId('raw-empty'),
            !this.#rows.length && (isAll ? 'There are no events.' : 'No event matches.'),
        );
    }

    #refresh() {
        const { selection, trace, tab } = this.store;

        if (tab !== 'raw') return;
        if (this.#isStale) this.#filter();
        this.#within.disabled = !this.#scope;
        fill(byId('within-label'), `Only within ${this.#scope?.title ?? 'the selection'}`);

        const rows = this.#rows;
        if (selection?.kind === 'event') {
            const index = bisect(0, rows.length, (i) => rows[i] >= selection.row);

            this.#list.reveal(index, rows[index] === selection.row);
        } else if (selection) {
            this.#list.reveal(
                bisect(0, rows.length, (i) => trace.events.start[rows[i]] >= selection.from),
                false,
            );
        } else {
            this.#list.unmark();
        }
    }
}
