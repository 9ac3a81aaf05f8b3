// Wraps a canvas so that it is sharp at any pixel density. Coordinates are CSS pixels.

import { resolve } from 'viewer/theme.js';

const MAX_CACHED_WIDTHS = 5000;

export class Surface {
    width = 0;
    height = 0;
    #ratio = 1;
    #family;
    /** @type {Map<string, number[]>} queued boxes by colour, since changing colour is slow */
    #boxes = new Map();
    /** @type {Map<string, number>} */
    #widths = new Map();
    #font = '';

    /**
     * @param {HTMLCanvasElement} canvas
     * @param {() => void} redraw
     */
    constructor(canvas, redraw) {
        this.canvas = canvas;
        this.context = /** @type {CanvasRenderingContext2D} */ (
            canvas.getContext('2d', { alpha: false })
        );
        this.#family = getComputedStyle(canvas).fontFamily;
        new ResizeObserver(redraw).observe(canvas);
        this.#watchDensity(redraw);
    }

    /** @param {() => void} redraw */
    #watchDensity(redraw) {
        const changed = () => {
            redraw();
            this.#watchDensity(redraw);
        };

        matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener('change', changed, {
            once: true,
        });
    }

    /** Clears the canvas for a new frame. Returns false if the canvas is hidden. */
    begin() {
        const { canvas, context } = this;
        const ratio = (this.#ratio = devicePixelRatio);
        const width = Math.round((this.width = canvas.clientWidth) * ratio);
        const height = Math.round((this.height = canvas.clientHeight) * ratio);

        if (!width || !height) return false;
        if (canvas.width !== width) canvas.width = width;
        if (canvas.height !== height) canvas.height = height;
        context.setTransform(ratio, 0, 0, ratio, 0, 0);
        context.textBaseline = 'middle';
        this.#font = '';
        this.fill('var(--surface)', 0, 0, this.width, this.height);
        return true;
    }

    /** @param {number} coordinate */
    #snap(coordinate) {
        return Math.round(coordinate * this.#ratio) / this.#ratio;
    }

    /**
     * Queues a box for flush(). Those of one colour are painted together.
     * @param {string} colour
     * @param {number} x
     * @param {number} y
     * @param {number} width
     * @param {number} height
     */
    box(colour, x, y, width, height) {
        const left = this.#snap(x);
        const top = this.#snap(y);
        const right = this.#snap(x + width);
        const tall = this.#snap(y + height) - top;
        let queue = this.#boxes.get(colour);

        if (!queue) this.#boxes.set(colour, (queue = []));
        if (right <= left || tall <= 0) return;

        const last = queue.length - 4;
        const goesOn = last >= 0 && queue[last + 1] === top && queue[last + 3] === tall;
        if (goesOn && queue[last + 2] === left) queue[last + 2] = right;
        else queue.push(left, top, right, tall);
    }

    flush() {
        for (const [colour, queue] of this.#boxes) {
            this.context.fillStyle = resolve(colour);
            for (let i = 0; i < queue.length; i += 4)
                this.context.fillRect(
                    queue[i],
                    queue[i + 1],
                    queue[i + 2] - queue[i],
                    queue[i + 3],
                );
        }
        this.#boxes.clear();
    }

    /** @param {Parameters<Surface['box']>} box painted at once, over everything queued so far */
    fill(...box) {
        this.flush();
        this.box(...box);
        this.flush();
    }

    /**
     * Queues stripes from top to bottom, which stand for time without events.
     * @param {number} left
     * @param {number} right
     */
    hatch(left, right) {
        for (let x = left; x < right; x += 6)
            this.box('var(--grid)', x, 0, Math.min(3, right - x), this.height);
    }

    /**
     * Paints the edges of a box, on its inside.
     * @param {[...Parameters<Surface['box']>, number]} box and the edges' thickness
     */
    outline(...[colour, x, y, width, height, thickness]) {
        this.flush();
        for (const at of [y, y + height - thickness]) this.box(colour, x, at, width, thickness);
        for (const at of [x, x + width - thickness]) this.box(colour, at, y, thickness, height);
        this.flush();
    }

    /**
     * @param {string} colour
     * @param {[number, number][]} points
     */
    polygon(colour, points) {
        this.flush();
        this.context.fillStyle = resolve(colour);
        this.context.beginPath();
        for (const [x, y] of points) this.context.lineTo(x, y);
        this.context.fill();
    }

    /** @param {string} text */
    #measure(text) {
        const key = this.#font + text;
        let width = this.#widths.get(key);

        if (width === undefined) {
            if (this.#widths.size > MAX_CACHED_WIDTHS) this.#widths.clear();
            this.#widths.set(key, (width = this.context.measureText(text).width));
        }
        return width;
    }

    /**
     * Paints the text, cut short if it is wider than `room`. Returns the width that it took.
     * @param {string} text
     * @param {number} x
     * @param {number} y of its middle
     * @param {number} room
     */
    text(text, x, y, room, colour = 'var(--text)', style = '11px') {
        if (style !== this.#font) this.context.font = `${(this.#font = style)} ${this.#family}`;

        const width = this.#measure(text);
        const length = Math.floor((text.length * (room - 9)) / width);
        if (width > room && length < 2) return 0;
        this.flush();
        this.context.fillStyle = resolve(colour);
        this.context.fillText(width > room ? `${text.slice(0, length)}…` : text, x, y + 0.5, room);
        return Math.min(width, room);
    }
}

/** Converts between times and x coordinates. */
export class Scale {
    /**
     * @param {number} from
     * @param {number} to
     * @param {number} left
     * @param {number} right
     */
    constructor(from, to, left, right) {
        this.from = from;
        this.to = to;
        this.left = left;
        this.right = Math.max(right, left + 1);
        this.perPixel = (to - from) / (this.right - left);
    }

    /**
     * Returns a time's x coordinate, or the nearest edge if the time is out of sight.
     * @param {number} time
     */
    x(time) {
        const x = this.left + (time - this.from) / this.perPixel;

        return x < this.left ? this.left : x > this.right ? this.right : x;
    }

    /** @param {number} x */
    time(x) {
        return Math.min(this.from + Math.max(x - this.left, 0) * this.perPixel, this.to);
    }

    /**
     * Chooses round times for a ruler's ticks, at least `spacing` pixels apart.
     * @param {number} spacing
     */
    ticks(spacing) {
        const least = Math.max(1, spacing * this.perPixel);
        const decade = 10 ** Math.floor(Math.log10(least));
        const step = decade * ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10);
        const first = Math.ceil(this.from / step);
        const length = Math.floor(this.to / step) - first + 1;

        return { step, times: Array.from({ length }, (_, i) => (first + i) * step) };
    }
}
