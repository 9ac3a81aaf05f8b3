// Handles the keyboard. page.html has the list of keys that the user sees.

import { byId, setControl, typedById } from 'viewer/dom.js';
import { rangeSelection } from 'viewer/selection.js';
import { Stepper } from 'viewer/stepper.js';

/** @typedef {import('viewer/store.js').Store} Store */
/** @typedef {import('viewer/graph.js').Graph} Graph */

/**
 * Handles W, A, S and D, which move the graph for as long as they are held. They are matched by
 * their position on the keyboard, so that they work with any layout.
 * @param {Store} store
 * @param {Graph} graph
 */
function makeMover(store, graph) {
    /** @type {Record<string, (seconds: number) => void>} */
    const moves = {
        KeyW: (seconds) => store.zoom(24 ** -seconds, graph.pivot),
        KeyS: (seconds) => store.zoom(24 ** seconds, graph.pivot),
        KeyA: (seconds) => store.pan(-seconds),
        KeyD: (seconds) => store.pan(seconds),
    };
    /** @type {Set<string>} */
    const held = new Set();
    let last = 0;
    let frame = 0;

    function advance() {
        const now = performance.now();

        for (const code of held) moves[code](Math.min(now - last, 100) / 1000);
        last = now;
        frame = held.size ? requestAnimationFrame(advance) : 0;
    }

    addEventListener('keyup', ({ code }) => held.delete(code));
    addEventListener('blur', () => held.clear());
    return (/** @type {string} */ code) => {
        if (!(code in moves)) return false;
        if (!held.has(code)) moves[code](0.06);
        held.add(code);
        last = frame ? last : performance.now();
        frame ||= requestAnimationFrame(advance);
        return true;
    };
}

/**
 * Empties a search box, and gives the keys back to the view. Browsers differ in whether they would
 * empty it themselves, and in whether they would tell the page.
 * @param {KeyboardEvent} event
 * @param {HTMLElement} control
 */
function leaveControl(event, control) {
    /** @type {HTMLElement | null | undefined} */
    const view = control.closest('main')?.querySelector('[tabindex]');

    event.preventDefault();
    if (control instanceof HTMLInputElement) setControl(control, '');
    view?.focus();
}

/**
 * @param {Store} store
 * @param {Graph} graph
 * @param {import('viewer/flame.js').FlameGraph} flame
 */
export function startKeys(store, graph, flame) {
    const help = typedById('help', HTMLDialogElement);
    const move = makeMover(store, graph);
    const stepper = new Stepper(store, graph.layout);
    /** @type {Record<string, ((event: KeyboardEvent) => void) | undefined>} */
    const anywhere = {
        1: () => store.showTab('graph'),
        2: () => store.showTab('analysis'),
        3: () => store.showTab('raw'),
        4: () => store.showTab('flame'),
        l: () => {
            if (store.tab !== 'flame') store.showTab('graph');
            byId(`${store.tab}-find`).focus();
        },
        '?': () => help.showModal(),
        '/': () => {
            store.showTab('raw');
            byId('search').focus();
        },
        f: () => store.zoomToSelection(),
        Escape: () => store.select(undefined),
    };
    /** @type {typeof anywhere} */
    const inGraph = {
        '+': () => store.zoom(0.5),
        '=': () => store.zoom(0.5),
        '-': () => store.zoom(2),
        0: () => store.showAll(),
        m: () => store.select(rangeSelection(store.from, store.to)),
        ArrowLeft: (event) => stepper.step(-1, event.shiftKey),
        ArrowRight: (event) => stepper.step(1, event.shiftKey),
        ArrowUp: () => stepper.climb(-1),
        ArrowDown: () => stepper.climb(1),
    };
    /** @type {typeof anywhere} */
    const inFlame = {
        0: () => flame.zoomTo(flame.tree.root),
        ArrowLeft: () => flame.step(-1),
        ArrowRight: () => flame.step(1),
        ArrowUp: () => flame.zoomTo(flame.focus.parent),
        ArrowDown: () => flame.zoomTo(flame.focus.children[0]),
        f: () => flame.showLongest(),
    };

    byId('show-help').addEventListener('click', () => help.showModal());
    help.addEventListener('click', ({ target }) => target === help && help.close());
    addEventListener('keydown', (event) => {
        const { target, code } = event;
        const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
        const isGraph = store.tab === 'graph';
        const action = { graph: inGraph, flame: inFlame }[store.tab]?.[key] ?? anywhere[key];

        if (help.open || event.ctrlKey || event.metaKey || event.altKey) return;
        if (target instanceof HTMLElement && target.matches('[type=search], select')) {
            if (key === 'Escape') leaveControl(event, target);
        } else if (action || (isGraph && move(code))) {
            event.preventDefault();
            action?.(event);
        }
    });
}
