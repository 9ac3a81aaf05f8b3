// The state that the views share: the selection, the visible window of time and the current tab.

/** @typedef {import('viewer/selection.js').Selection} Selection */
/** @typedef {'selection' | 'window' | 'tab' | 'theme' | 'reveal'} Topic */

const SHORTEST_WINDOW = 20;

export class Store {
    /** @type {Selection | undefined} */
    selection;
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
        this.tab = tab;
        this.announce('tab');
    }

    /** @param {Selection | undefined} selection */
    select(selection) {
        this.selection = selection;
        this.announce('selection');
    }

    /**
     * Selects something, and pans to it if it is out of sight. The zoom stays as it is.
     * @param {Selection | undefined} selection
     */
    reveal(selection) {
        const length = this.to - this.from;

        this.select(selection);
        if (selection && (selection.to < this.from || selection.from > this.to))
            this.setWindow(selection.from - length / 3, length);
        this.announce('reveal');
    }

    /**
     * Selects something, and zooms so that it fills the graph.
     * @param {Selection} selection
     */
    zoomTo(selection) {
        const wanted = (selection.to - selection.from) * 1.25 || (this.to - this.from) / 8;
        const length = Math.max(wanted, SHORTEST_WINDOW);

        this.select(selection);
        this.showTab('graph');
        this.setWindow((selection.from + selection.to - length) / 2, length);
        this.announce('reveal');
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
        this.setWindow(this.trace.from, Infinity);
    }

    /** @param {number} share of the window */
    pan(share) {
        const length = this.to - this.from;

        this.setWindow(this.from + share * length, length);
    }

    /**
     * @param {number} factor above 1 shows more time
     * @param {number} pivot the point that stays in place, from 0 (left) to 1 (right)
     */
    zoom(factor, pivot) {
        const length = this.to - this.from;
        const wanted = Math.max(length * factor, SHORTEST_WINDOW);

        this.setWindow(this.from + pivot * (length - wanted), wanted);
    }
}
