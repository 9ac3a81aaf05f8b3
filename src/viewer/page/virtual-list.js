// A scrolling list of any length, which makes elements only for the rows in sight.

import { element, fill, oncePerFrame } from 'viewer/dom.js';

const ROW_HEIGHT = 24;
/** Browsers limit an element's height, so a taller list moves more rows for each pixel scrolled. */
const MAX_HEIGHT = 8e6;

export class VirtualList {
    length = 0;
    current = -1;
    #first = 0;
    #expectedScroll = 0;
    #box;
    #rows = element('div', 'list-rows');
    #spacer = element('div', '', this.#rows);
    #makeRow;

    /**
     * @param {HTMLElement} box
     * @param {(index: number) => HTMLElement} makeRow
     * @param {(index: number) => void} choose
     * @param {() => void} open opens the chosen row, on Enter or a double click
     */
    constructor(box, makeRow, choose, open) {
        this.#box = box;
        this.#makeRow = makeRow;
        this.redraw = oncePerFrame(() => this.#draw());
        box.append(this.#spacer);
        box.addEventListener('scroll', () => this.#follow());
        box.addEventListener('keydown', (event) =>
            event.key === 'Enter' ? open() : this.#move(event, choose),
        );
        // The first click replaces the row's element, so the browser never fires dblclick.
        this.#rows.addEventListener('mousedown', ({ target, detail }) => {
            const index = [...this.#rows.children].findIndex((row) =>
                row.contains(/** @type {Node} */ (target)),
            );

            if (detail === 2) open();
            else if (index >= 0) choose(this.#first + index);
        });
        new ResizeObserver(() => this.#scrollTo(this.#first)).observe(box);
    }

    get #pageLength() {
        return Math.max(1, Math.floor(this.#box.clientHeight / ROW_HEIGHT));
    }

    get #lastFirst() {
        return Math.max(0, this.length - this.#pageLength);
    }

    get #scrollRange() {
        return Math.max(1, this.#box.scrollHeight - this.#box.clientHeight);
    }

    /** @param {number} length */
    reset(length) {
        this.length = length;
        this.current = -1;
        this.#spacer.style.height = `${Math.min(length * ROW_HEIGHT, MAX_HEIGHT)}px`;
        this.#scrollTo(0);
    }

    /**
     * Scrolls a row into sight. If `isCurrent`, it is highlighted; otherwise no row is.
     * @param {number} index
     */
    reveal(index, isCurrent = true) {
        const offset = index - this.#first;
        const page = this.#pageLength;

        this.current = isCurrent ? index : -1;
        if (offset === -1) this.#scrollTo(index);
        else if (offset === page) this.#scrollTo(this.#first + 1);
        else if (offset < 0 || offset > page) this.#scrollTo(index - Math.floor(page / 3));
        this.redraw();
    }

    unmark() {
        this.current = -1;
        this.redraw();
    }

    /** @param {number} first */
    #scrollTo(first) {
        this.#first = Math.max(0, Math.min(first, this.#lastFirst));
        this.#rows.style.height = `${Math.min(this.#box.clientHeight, this.length * ROW_HEIGHT)}px`;
        this.#box.scrollTop = (this.#first / (this.#lastFirst || 1)) * this.#scrollRange;
        this.#expectedScroll = this.#box.scrollTop;
        this.redraw();
    }

    #follow() {
        if (this.#box.scrollTop === this.#expectedScroll) return;
        this.#expectedScroll = -1;
        this.#first = Math.round(
            Math.max(0, Math.min(1, this.#box.scrollTop / this.#scrollRange)) * this.#lastFirst,
        );
        this.redraw();
    }

    /**
     * @param {KeyboardEvent} event
     * @param {(index: number) => void} choose
     */
    #move(event, choose) {
        const from = this.current < 0 ? this.#first - 1 : this.current;
        const page = this.#pageLength;
        const to = {
            ArrowUp: from - 1,
            ArrowDown: from + 1,
            PageUp: from - page,
            PageDown: from + page,
            Home: 0,
            End: this.length,
        }[event.key];

        if (to === undefined || !this.length) return;
        event.preventDefault();
        choose(Math.max(0, Math.min(to, this.length - 1)));
    }

    #draw() {
        const count = Math.min(this.#pageLength + 1, this.length - this.#first);
        const rows = Array.from({ length: count }, (_, offset) => {
            const index = this.#first + offset;
            const row = this.#makeRow(index);

            row.role = 'option';
            row.ariaSelected = String(index === this.current);
            return row;
        });

        fill(this.#rows, ...rows);
    }
}
