// Keeps the view in the fragment of the page's address, so that it can be reloaded or sent to
// someone, and so that Back undoes a jump.

import { setControl } from 'viewer/dom.js';
import { rangeSelection, rowSelection, taskSelection } from 'viewer/selection.js';

/**
 * @typedef {import('viewer/trace.js').Trace} Trace
 * @typedef {import('viewer/selection.js').Selection} Selection
 *
 * @typedef {object} Part one member of the fragment. Its text is '' when the page opens.
 * @property {string} name
 * @property {() => string} get
 * @property {(text: string) => void} set takes any text, since the user may edit the address
 */

/** Browsers refuse to change the address often, so panning writes it only when it pauses. */
const PAUSE_MS = 150;
const TABS = ['analysis', 'raw', 'flame'];
/** @type {import('viewer/selection.js').RowKind[]} */
const ROW_KINDS = ['event', 'span', 'interval', 'run', 'call'];

/** @param {Selection | undefined} selection */
function encodeSelection(selection) {
    if (!selection) return '';

    const { kind, row, from, to, thread, process } = selection;
    if (kind === 'range') return [kind, from, to, thread?.index ?? 'all'].join('_');
    return [kind, from, to, row >= 0 ? row : (thread ?? process)?.index].join('_');
}

/**
 * Returns nothing if the page has no such item, as when it has been written again from other events.
 * @param {Trace} trace
 * @param {string} text
 */
function decodeSelection(trace, text) {
    const [kind, ...numbers] = text.split('_');
    const [from, to, index] = numbers.map(Number);
    const rowKind = ROW_KINDS.find((it) => it === kind);
    const thread = trace.threads[index];
    const task = kind === 'thread' ? thread : trace.processes.find((it) => it.index === index);

    if (!(from >= 0 && from <= to && Number.isFinite(to))) return undefined;
    if (kind === 'range') return rangeSelection(from, to, thread);
    if (!rowKind) return task && taskSelection(trace, task);
    return trace[`${rowKind}s`].start[index] === from
        ? rowSelection(trace, rowKind, index)
        : undefined;
}

/**
 * @param {HTMLInputElement | HTMLSelectElement} control
 * @returns {Part}
 */
function controlPart(control) {
    const { name } = control;

    if (control instanceof HTMLInputElement && control.type === 'checkbox') {
        const changed = control.checked ? 'no' : 'yes';

        return {
            name,
            get: () => (control.checked === control.defaultChecked ? '' : changed),
            set: (text) => setControl(control, control.defaultChecked !== (text === changed)),
        };
    }
    return { name, get: () => control.value, set: (text) => setControl(control, text) };
}

/**
 * @param {import('viewer/store.js').Store} store
 * @returns {Part[]}
 */
function storeParts(store) {
    const { trace } = store;
    const isWhole = () => store.from === trace.from && store.to === trace.to;

    return [
        {
            name: 'tab',
            get: () => (store.tab === 'graph' ? '' : store.tab),
            set: (text) => store.showTab(TABS.includes(text) ? text : 'graph'),
        },
        {
            name: 'ns',
            get: () =>
                isWhole() ? '' : [store.from, store.to].map((it) => +it.toFixed(2)).join('-'),
            set(text) {
                const [from, to] = text.split('-').map(Number);

                if (!(from < to && Number.isFinite(to))) store.showAll();
                else if (from >= trace.to || to <= trace.from) store.want({ from, to });
                else store.setWindow(from, to - from);
            },
        },
        {
            name: 'scope',
            get: () => (store.scope === store.selection ? '' : encodeSelection(store.scope)),
            set: (text) => store.select(decodeSelection(trace, text)),
        },
        {
            name: 'select',
            get: () => encodeSelection(store.selection),
            set: (text) => store.select(decodeSelection(trace, text)),
        },
    ];
}

/**
 * @param {import('viewer/store.js').Store} store
 * @param {Part[]} viewParts the state that the views keep, other than in their toolbars
 */
export function startAddress(store, viewParts) {
    /** @type {NodeListOf<HTMLInputElement | HTMLSelectElement>} */
    const controls = document.querySelectorAll('.tools [name]');
    const parts = [...storeParts(store), ...[...controls].map(controlPart), ...viewParts];
    let isJumping = false;
    let timer = 0;

    /** @param {'pushState' | 'replaceState'} method */
    function write(method) {
        const members = parts.map(({ name, get }) => [name, get()]).filter(([, text]) => text);
        const fragment = `${new URLSearchParams(members)}`;

        clearTimeout(timer);
        if (fragment === location.hash.slice(1)) return;
        try {
            history[method](null, '', `#${fragment}`);
        } catch {
            // A key that is held down can still exceed the browser's limit.
            writeSoon();
        }
    }

    function read() {
        const members = new URLSearchParams(location.hash.slice(1));

        isJumping = true;
        for (const { name, set } of parts) set(members.get(name) ?? '');
        isJumping = false;
    }

    function writeSoon() {
        clearTimeout(timer);
        timer = setTimeout(write, PAUSE_MS, 'replaceState');
    }

    /** A jump takes several steps, which are all over when the microtask runs. */
    function leave() {
        if (isJumping) return;
        isJumping = true;
        write('replaceState');
        queueMicrotask(() => {
            isJumping = false;
            write('pushState');
        });
    }

    if (location.hash) read();
    addEventListener('popstate', read);
    addEventListener('input', writeSoon);
    store.on(['selection', 'window', 'view'], writeSoon);
    store.on(['leave'], leave);
}
