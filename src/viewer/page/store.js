// The state that the views share: the selection, the visible window of time and the current tab.

import { spansOfEvent } from 'viewer/event-spans.js';
import { isTask } from 'viewer/selection.js';

/**
 * @typedef {import('viewer/selection.js').Selection} Selection
 * @typedef {'selection' | 'window' | 'tab' | 'theme' | 'matches' | 'wanted' | Request} Topic
 *
 * 'reveal' asks the graph to scroll to the selection, and 'list' asks the raw trace for its events.
 * 'leave' comes before a jump that Back should undo. 'view' says that a view's own state changed.
 * @typedef {'reveal' | 'list' | 'leave' | 'view'} Request
 */

const SHORTEST_WINDOW = 20;
/** Zooming to something shows this many times its length. */
const MARGIN = 1.25;

export class Store {
    /** @type {Selection | undefined} */
    selection;
    /** @type {Selection | undefined} the latest selection that was not an event */
    scope;
    /** @type {import('viewer/event-spans.js').Membership | undefined} of the selected event */
    membership;
    /** @type {import('viewer/span-search.js').Matches | undefined} of the search for spans */
    matches;
    /** @type {{from: number, to: number} | undefined} a window whose events the page lacks */
    wanted;
    tab = 'graph';
    #listeners = new EventTarget();

    /** @param {import('viewer/trace.js').Trace} trace */
    constructor(trace) {
        this.trace = trace;
        this.from = trace.from;
        this.to = trace.to;
    }

    /**
     * @param {Topic[]} topics
     * @param {() => void} listener
     */
    on(topics, listener) {
        for (const topic of topics) this.#listeners.addEventListener(topic, listener);
    }

    /** @param {Topic} topic */
    announce(topic) {
        this.#listeners.dispatchEvent(new Event(topic));
    }

    /** @param {string} tab */
    showTab(tab) {
        this.announce('leave');
        this.tab = tab;
        this.announce('tab');
    }

    /** @param {Selection | undefined} selection */
    select(selection) {
        this.selection = selection;
        [this.membership] = spansOfEvent(this.trace, selection);
        if (selection?.kind !== 'event') this.scope = selection;
        this.announce('selection');
    }

    /**
     * Asks for the command that writes a page for a window.
     * @param {Store['wanted']} window
     */
    want(window) {
        this.wanted = window;
        this.announce('wanted');
    }

    /** @param {{from: number}} stretch */
    isPastCut({ from }) {
        return this.trace.about.is_cut && from >= this.trace.to;
    }

    /**
     * Selects something, and pans to it if it is out of sight. The zoom stays as it is.
     * @param {Selection | undefined} selection
     */
    reveal(selection) {
        const length = this.to - this.from;

        this.select(selection);
        if (selection && this.isPastCut(selection)) this.want(selection);
        else if (selection && (selection.to < this.from || selection.from > this.to))
            this.setWindow(selection.from - length / 3, length);
        this.announce('reveal');
    }

    /**
     * As reveal(), for a link: Back undoes it.
     * @param {Selection} selection
     */
    follow(selection) {
        this.announce('leave');
        this.reveal(selection);
    }

    /**
     * Returns the stretch to show for the selection. For a probe that begins or ends a span, that is
     * the span, until the graph shows no more than that.
     * @param {Selection} selection
     */
    #stretchFor(selection) {
        const { role, span } = this.membership ?? {};

        if (!span || role === 'Inside') return selection;

        const length = Math.max((span.to - span.from) * MARGIN, SHORTEST_WINDOW);
        const isClose = this.tab === 'graph' && this.to - this.from < length + 1;
        return isClose ? selection : span;
    }

    /**
     * Selects something, and zooms so that it fills the graph. If the page ends before it does, the
     * page offers the command for it.
     * @param {Selection} selection
     */
    zoomTo(selection) {
        this.announce('leave');
        this.select(selection);

        const stretch = this.#stretchFor(selection);
        const { from } = stretch;
        const to = Math.min(stretch.to, this.trace.to);
        const length = Math.max((to - from) * MARGIN || (this.to - this.from) / 8, SHORTEST_WINDOW);
        if (stretch.to > to) this.want(stretch);
        if (this.isPastCut(stretch)) return;
        this.showTab('graph');
        this.setWindow((from + to - length) / 2, length);
        this.announce('reveal');
    }

    listEvents() {
        this.showTab('raw');
        this.announce('list');
    }

    zoomToSelection() {
        if (this.selection) this.zoomTo(this.selection);
    }

    /**
     * @param {number} from
     * @param {number} length
     */
    setWindow(from, length) {
        const { trace } = this;
        const allowed = Math.min(Math.max(length, SHORTEST_WINDOW), trace.to - trace.from);

        this.from = Math.max(trace.from, Math.min(from, trace.to - allowed));
        this.to = this.from + allowed;
        this.announce('window');
    }

    showAll() {
        this.announce('leave');
        this.setWindow(this.trace.from, Infinity);
    }

    /** @param {number} share of the window */
    pan(share) {
        const length = this.to - this.from;

        this.setWindow(this.from + share * length, length);
    }

    /**
     * @param {number} factor above 1 shows more time
     * @param {number} [pivot] the point that stays in place, from 0 (left) to 1 (right). Without
     * one, what is in sight of the selection comes to the middle.
     */
    zoom(factor, pivot) {
        const length = this.to - this.from;
        const wanted = Math.max(length * factor, SHORTEST_WINDOW);

        if (pivot === undefined) this.setWindow(this.#focus - wanted / 2, wanted);
        else this.setWindow(this.from + pivot * (length - wanted), wanted);
    }

    get #focus() {
        const { from, to } = this.selection && !isTask(this.selection) ? this.selection : this;
        const left = Math.max(from, this.from);
        const right = Math.min(to, this.to);

        return left <= right ? (left + right) / 2 : (this.from + this.to) / 2;
    }
}
