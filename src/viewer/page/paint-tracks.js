// Paints the items in a row. The cost grows with the number of pixels, not the number of items.

import { duration, shortName } from 'viewer/format.js';
import { eventColour } from 'viewer/selection.js';
import { processColour, stateColour } from 'viewer/theme.js';

/**
 * @typedef {import('viewer/track.js').Track} Track
 * @typedef {import('viewer/state-track.js').StateTrack} StateTrack
 * @typedef {import('viewer/tasks.js').Thread} Thread
 *
 * @typedef {object} Look how to paint the slices of a row
 * @property {(row: number) => string} colourOf
 * @property {(row: number) => string} nameOf
 * @property {(row: number) => boolean} [isOpen] whether no end was seen
 * @property {string} [ink] the colour of the text
 * @property {number} [leastHeight] of a crowded column, as a share of the row's
 */

/** Items narrower than this many pixels are merged into columns of this width. */
const COLUMN = 2;
/** A column with this many items or more is drawn as a summary of them, and not as the first. */
const CROWD = 3;
export const LEAST_LABEL_ROOM = 26;
const MAX_CAPTION_LENGTH = 600;
/** These states are drawn as a thin line, since a thread in them usually has no work to do. */
const RESTFUL = ['asleep', 'stopped', 'recorder', 'waiting', 'unknown'];

const CROWD_COLOURS = {
    probe: 'var(--probe-crowd)',
    kernel: 'var(--kernel-crowd)',
    loss: 'var(--loss-event)',
};

/**
 * Returns a name and a note, or only the name if both would not fit. The end of a long name gives
 * way to the note.
 * @param {string} name
 * @param {string} note
 * @param {number} width
 */
export function caption(name, note, width) {
    const room = Math.floor(width / 6.5) - note.length - 4;
    const line = name.slice(0, MAX_CAPTION_LENGTH).replace(/\s+/g, ' ');

    if (line.length <= room) return `${line}  ·  ${note}`;
    return room > 30 ? `${line.slice(0, room)}…  ·  ${note}` : line;
}

/**
 * Whether a small label fits. One that does not is left out, and is cut short only if very long.
 * @param {string} text
 * @param {number} room
 */
const fitsSmall = (text, room) => room > Math.min(5.4 * text.length, 160);

/** @type {Look} */
const MARKED = { colourOf: () => 'var(--match)', nameOf: () => '', leastHeight: 0.6 };

export class TrackPainter {
    /** @type {Parameters<import('viewer/surface.js').Surface['text']>[]} */
    #labels = [];
    #sums;
    #states;
    #eventColours;

    /**
     * @param {import('viewer/trace.js').Trace} trace
     * @param {import('viewer/surface.js').Surface} surface
     * @param {import('viewer/surface.js').Scale} scale
     */
    constructor(trace, surface, scale) {
        this.trace = trace;
        this.surface = surface;
        this.scale = scale;
        this.#sums = new Float64Array(trace.about.states.length);
        this.#eventColours = trace.about.classes.map(eventColour);
        this.#states = trace.about.states.map(({ key, label, is_on_cpu }) => ({
            label,
            colour: stateColour(key),
            weight: is_on_cpu ? 1 : RESTFUL.includes(key) ? 0.1 : 0.4,
        }));
    }

    /** Paints the labels over their boxes. */
    finish() {
        for (const label of this.#labels.splice(0)) this.surface.text(...label);
        this.surface.flush();
    }

    /**
     * The column that a time is in: its left edge, and the time at which it ends.
     * @param {number} time
     */
    #columnAt(time) {
        const { left, right, from, perPixel } = this.scale;
        const offset = Math.floor((this.scale.x(time) - left) / COLUMN) * COLUMN;

        return {
            x: Math.min(left + offset, right - COLUMN),
            end: from + (offset + COLUMN) * perPixel,
        };
    }

    /**
     * Paints the column that holds a thin slice. If many slices share the column, its height shows
     * how much of its time they fill.
     * @param {Track} track
     * @param {number} index
     * @param {string} colour
     * @param {number} top
     * @param {number} height
     * @param {number} least the share of the height that it has at least
     * @returns {number} the index of the next slice
     */
    #crowd(track, index, colour, top, height, least) {
        const { x, end } = this.#columnAt(track.end(index));
        const next = track.seek(end, index + 1);
        const share =
            next - index < CROWD ? 1 : track.timeOf(index, next) / (COLUMN * this.scale.perPixel);
        const tall = height * Math.max(least, Math.min(share, 1));

        this.surface.box(colour, x, top + height - tall, COLUMN, tall);
        return next;
    }

    /**
     * @param {Track} track
     * @param {Look} look
     * @param {number} top
     * @param {number} height
     */
    #slices(track, { colourOf, nameOf, isOpen, ink, leastHeight = 0.15 }, top, height) {
        const { scale, surface } = this;

        for (let i = track.seek(scale.from); i < track.length && track.start(i) <= scale.to;) {
            const row = track.rows[i];
            const left = scale.x(track.start(i));
            const width = scale.x(track.end(i)) - left;

            if (width < COLUMN) {
                i = this.#crowd(track, i, colourOf(row), top, height - 1, leastHeight);
                continue;
            }
            surface.box(colourOf(row), left, top, width - (width > 4 ? 1 : 0), height - 1);

            const name = width > LEAST_LABEL_ROOM && nameOf(row);
            if (name) {
                const time = isOpen?.(row)
                    ? 'no end seen'
                    : duration(track.end(i) - track.start(i));
                const middle = top + (height - 1) / 2;

                this.#labels.push([caption(name, time, width), left + 5, middle, width - 9, ink]);
            }
            i++;
        }
    }

    /**
     * @param {Track} track of runs on a CPU
     * @param {number} top
     * @param {number} height
     */
    runs(track, top, height) {
        const { runs, threads } = this.trace;
        /** @type {Look} */
        const look = {
            colourOf: (row) => processColour(threads[runs.thread[row]].process),
            nameOf: (row) => threads[runs.thread[row]].name,
        };

        this.#slices(track, look, top, height);
    }

    /**
     * During a search, the spans that match are painted over the others, so that none is lost in a
     * crowd.
     * @param {Track} lane
     * @param {import('viewer/span-search.js').Matches | undefined} matches
     * @param {number} top
     * @param {number} height
     */
    spans(lane, matches, top, height) {
        const { spans, groups } = this.trace;
        /** @type {Look} */
        const look = {
            colourOf: (row) => groups.colour(groups.ofSpan[row]),
            nameOf: (row) => groups.shortTitle(groups.ofSpan[row]),
            isOpen: (row) => !spans.hasEnd[row],
        };

        if (!matches) return this.#slices(lane, look, top, height);

        /** @type {Look} */
        const faded = {
            ...look,
            colourOf: () => 'var(--faded)',
            nameOf: (row) => (matches.hasSpan(row) ? '' : look.nameOf(row)),
            ink: 'var(--muted)',
        };
        this.#slices(lane, faded, top, height);
        this.surface.flush();
        this.#slices(
            matches.within(lane),
            { ...look, ...MARKED, nameOf: look.nameOf },
            top,
            height,
        );
        this.surface.flush();
    }

    /**
     * Marks the matches of lanes that are folded away, all in one row.
     * @param {Track[]} lanes
     * @param {import('viewer/span-search.js').Matches} matches
     * @param {number} top
     * @param {number} height
     */
    foldedMatches(lanes, matches, top, height) {
        for (const lane of lanes) this.#slices(matches.within(lane), MARKED, top, height);
    }

    /**
     * Paints a column that holds several states. Each gets a height in proportion to its time in
     * #sums, so that a brief state does not colour the whole column.
     * @param {number} whole the time that fills the height
     * @param {number} left
     * @param {number} width
     * @param {number} bottom
     * @param {number} height
     */
    #stack(whole, left, width, bottom, height) {
        for (let state = 0; state < this.#sums.length; state++) {
            if (!this.#sums[state]) continue;

            const { colour, weight } = this.#states[state];
            const part = (height * weight * this.#sums[state]) / whole;
            this.surface.box(colour, left, (bottom -= part), width, part);
            this.#sums[state] = 0;
        }
    }

    /**
     * @param {StateTrack} track
     * @param {number} top
     * @param {number} height
     */
    states(track, top, height) {
        const { scale, surface } = this;
        const { about, intervals } = this.trace;
        const tall = height - 2;
        const bottom = top + height - 1;

        for (let i = 0, x = scale.left; x < scale.right;) {
            i = track.seek(scale.time(x + 0.01), i);
            if (i >= track.length || track.start(i) > scale.to) break;
            x = Math.max(x, scale.x(track.start(i)));

            const width = scale.x(track.end(i)) - x;
            if (width < COLUMN) {
                const next = Math.min(Math.floor(x) + COLUMN, scale.right);

                track.addTimes(this.#sums, scale.time(x), scale.time(next), i);
                this.#stack((next - x) * scale.perPixel, x, next - x, bottom, tall);
                x = next;
                continue;
            }

            const { colour, weight, label } = this.#states[track.state(i)];
            surface.box(colour, x, bottom - tall * weight, width, tall * weight);
            if (width > LEAST_LABEL_ROOM) {
                const detail = about.details[intervals.detail[track.rows[i]] - 1];
                const wait = [`${label} in ${detail}`, label]
                    .slice(detail ? 0 : 1)
                    .find((text) => fitsSmall(text, width - 7));

                if (weight === 1 && (detail || width > 6 * label.length))
                    this.#labels.push([
                        detail ?? label,
                        x + 4,
                        bottom - tall / 2,
                        width - 7,
                        'var(--on-state)',
                    ]);
                else if (weight < 1 && wait)
                    this.#labels.push([wait, x + 4, top + 7, width - 7, 'var(--muted)', '10px']);
            }
            x += width;
        }
    }

    /**
     * For each column, the time that these threads spent on a CPU. For a trace without states, it
     * is the number of their probes instead.
     * @param {Thread[]} threads
     * @param {number} columnCount
     */
    #sample(threads, columnCount) {
        const { from, to } = this.scale;
        const step = (to - from) / columnCount;
        const levels = new Float64Array(columnCount + 1);

        for (const { states, probes } of threads) {
            const track = states.length ? states : probes;

            for (let i = track.seek(from), column = 0; i < track.length; column++) {
                column = Math.max(column, Math.floor((track.start(i) - from) / step));
                if (column >= columnCount) break;

                const end = from + (column + 1) * step;
                const next = track.seek(end, i);
                if (track === probes) {
                    levels[column] += next - i;
                } else if (next === i && this.#states[states.state(i)].weight < 1) {
                    // Rounding may put an end that is past this column back inside it.
                    column = Math.max(column, Math.floor((track.end(i) - from) / step) - 1);
                } else {
                    states.addTimes(this.#sums, end - step, end, i);
                    for (let state = 0; state < this.#sums.length; state++)
                        if (this.#states[state].weight === 1) levels[column] += this.#sums[state];
                    this.#sums.fill(0);
                }
                i = next;
            }
        }
        return levels;
    }

    /**
     * @param {import('viewer/tasks.js').Process} process
     * @param {number} top
     * @param {number} height
     */
    activity(process, top, height) {
        const { left, right } = this.scale;
        const columnCount = Math.ceil((right - left) / (process.threads.length > 200 ? 12 : 3));
        const width = (right - left) / columnCount;
        const levels = this.#sample(process.threads, columnCount);
        const peak = Math.max(...levels);

        for (let column = 0; column < columnCount; column++) {
            const tall = levels[column] && Math.max(1, ((height - 6) * levels[column]) / peak);

            this.surface.box(
                processColour(process),
                left + column * width,
                top + height - 1 - tall,
                width,
                tall,
            );
        }
    }

    /**
     * A tick for each event, which is taller where several share a column.
     * @param {Track} track
     * @param {Track[]} neighbours the row's tracks, whose ticks a label must not cover
     * @param {number} top
     * @param {number} height
     */
    events(track, neighbours, top, height) {
        const { scale, surface } = this;
        const { about, events } = this.trace;

        for (let i = track.seek(scale.from); i < track.length && track.start(i) <= scale.to;) {
            const time = track.start(i);
            const { x, end } = this.#columnAt(time);
            const next = track.seek(end, i + 1);
            const eventClass = events.class[track.rows[i]];
            const colour =
                next - i < CROWD
                    ? this.#eventColours[eventClass]
                    : CROWD_COLOURS[about.classes[eventClass].kind];

            surface.box(colour, x, top + 1, COLUMN, Math.min(height - 3, 6 + Math.log2(next - i)));

            const hasRoom = next === track.length || scale.x(track.start(next)) - x > 30;
            if (hasRoom && next === i + 1) {
                const ends = neighbours.map((other) => {
                    const after = other === track ? next : other.seek(time);

                    return after < other.length ? scale.x(other.start(after)) : scale.right;
                });
                const room = Math.min(...ends) - x - 9;
                const name = shortName(about.classes[eventClass].name);

                if (fitsSmall(name, room))
                    this.#labels.push([name, x + 5, top + 8, room, 'var(--muted)', '10px']);
            }
            i = next;
        }
        surface.flush();
    }
}
