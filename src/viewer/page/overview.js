// The strip that shows the density of events over the whole trace, even beyond the page's part.

import { drag, oncePerFrame, typedById } from 'viewer/dom.js';
import { tick } from 'viewer/format.js';
import { Scale, Surface } from 'viewer/surface.js';

const LABEL_HEIGHT = 15;

export class Overview {
    #canvas = typedById('overview', HTMLCanvasElement);
    #redraw = oncePerFrame(() => this.draw());
    #surface = new Surface(this.#canvas, this.#redraw);

    /** @param {import('viewer/store.js').Store} store */
    constructor(store) {
        this.store = store;
        store.on(['window', 'wanted', 'theme'], this.#redraw);
        this.#canvas.addEventListener('pointerdown', (event) => this.#press(event));
        this.#canvas.addEventListener('dblclick', () => store.showAll());
        this.#canvas.addEventListener('pointermove', ({ offsetX }) => {
            this.#canvas.style.cursor = this.#isOnWindow(offsetX) ? 'grab' : 'col-resize';
        });
    }

    get #scale() {
        const { about, to } = this.store.trace;

        return new Scale(0, Math.max(about.overview.end, to), 0, this.#canvas.clientWidth);
    }

    /**
     * Whether x is on the current window. A drag there moves it; a drag elsewhere marks a new one.
     * @param {number} x
     */
    #isOnWindow(x) {
        const { from, to, trace } = this.store;
        const scale = this.#scale;

        return to - from < trace.to - trace.from && x > scale.x(from) - 3 && x < scale.x(to) + 3;
    }

    /**
     * @param {number} from
     * @param {number} to
     */
    #choose(from, to) {
        const { trace } = this.store;
        const isHeld = from >= trace.from && to <= trace.to;

        this.store.want(isHeld ? undefined : { from, to });
        if (isHeld) this.store.setWindow(from, to - from);
    }

    /** @param {PointerEvent} start */
    #press(start) {
        const { store } = this;
        const { from, to, trace } = store;
        const scale = this.#scale;
        const time = scale.time(start.offsetX);

        /** @param {PointerEvent} event */
        const move = (event) =>
            store.setWindow(from + (event.x - start.x) * scale.perPixel, to - from);
        /** @param {PointerEvent} event */
        const mark = (event) => {
            const other = scale.time(start.offsetX + event.x - start.x);

            this.#choose(Math.min(time, other), Math.max(time, other));
        };

        drag(start, this.#isOnWindow(start.offsetX) ? move : mark, () => {
            if (time >= trace.from && time <= trace.to)
                store.setWindow(time - (to - from) / 2, to - from);
            else this.#choose(time, Math.min(scale.to, time + trace.to - trace.from));
        });
    }

    /** @param {Scale} scale */
    #paintCounts(scale) {
        const surface = this.#surface;
        const { probe, kernel, loss, bin_width } = this.store.trace.about.overview;
        const peak = Math.max(...probe.map((count, bin) => count + kernel[bin]));
        const room = surface.height - LABEL_HEIGHT;

        probe.forEach((count, bin) => {
            const x = Math.min(scale.x(bin * bin_width), scale.right - 1);
            const width = Math.max(1, scale.x((bin + 1) * bin_width) - x);
            const all = count + kernel[bin];
            // The cube root keeps periods with few events visible beside bursts.
            const height = all && Math.max(2, room * Math.cbrt(all / peak));
            const below = all && (height * kernel[bin]) / all;

            surface.box('var(--kernel-crowd)', x, surface.height - below, width, below);
            surface.box('var(--probe-crowd)', x, surface.height - height, width, height - below);
        });
        surface.flush();
        loss.forEach((count, bin) => {
            const x = Math.min(scale.x(bin * bin_width), scale.right - 2);

            if (count) surface.box('var(--loss-event)', x, LABEL_HEIGHT, 2, room);
        });
        surface.flush();
    }

    /**
     * @param {Scale} scale
     * @param {number} from
     * @param {number} to
     * @param {string} colour
     */
    #paintWindow(scale, from, to, colour) {
        const surface = this.#surface;
        const left = Math.min(scale.x(from), scale.right - 2);
        const width = Math.max(2, scale.x(to) - left);

        surface.fill('var(--wash)', left, 0, width, surface.height);
        for (const x of [left, left + width - 2]) surface.box(colour, x, 0, 2, surface.height);
        surface.fill(colour, left, surface.height - 2, width, 2);
    }

    draw() {
        const surface = this.#surface;
        const { from, to, trace, wanted } = this.store;

        if (!surface.begin()) return;

        const scale = this.#scale;
        const { step, times } = scale.ticks(110);
        for (const lack of [
            { from: 0, to: trace.from },
            ...trace.gaps,
            { from: trace.to, to: scale.to },
        ])
            surface.hatch(scale.x(lack.from), scale.x(lack.to));
        for (const time of times) {
            surface.fill('var(--line)', scale.x(time), 0, 1, surface.height);
            if (scale.x(time) + 45 < scale.right)
                surface.text(
                    tick(time, step, scale.to),
                    scale.x(time) + 5,
                    8,
                    80,
                    'var(--muted)',
                    '10px',
                );
        }
        this.#paintCounts(scale);
        if (to - from < scale.to) {
            for (const [left, right] of [
                [trace.from, from],
                [to, trace.to],
            ].map((it) => it.map((time) => scale.x(time))))
                surface.box('var(--veil)', left, LABEL_HEIGHT, right - left, surface.height);
            this.#paintWindow(scale, from, to, 'var(--accent)');
        }
        if (wanted) this.#paintWindow(scale, wanted.from, wanted.to, 'var(--warning)');
    }
}
