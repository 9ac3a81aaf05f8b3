// Adds spans up by their stacks, for the flame graph.

/** @typedef {import('viewer/trace.js').Trace} Trace */

/** The spans that have one name, and that are inside the spans of one other frame. */
export class Frame {
    /** @type {Map<number, Frame> | undefined} */
    #byKey;
    /** @type {Frame[]} in a finished tree, widest first */
    children = [];
    count = 0;
    total = 0;
    /** The total, or that of the children if they overlap so much that theirs is more. */
    width = 0;
    /** The row of the longest span, and its time within the window. */
    longest = -1;
    longestTime = -1;
    /** Its spans have more than one label. */
    isMixed = false;

    /**
     * @param {Frame | undefined} parent
     * @param {number} group of its first span; -1 for the root
     */
    constructor(parent, group) {
        this.parent = parent;
        this.group = group;
        /** @type {number} */
        this.depth = parent ? parent.depth + 1 : 0;
    }

    /**
     * @param {number} key
     * @param {number} group
     * @param {Frame[]} frames a new child is added to these
     */
    child(key, group, frames) {
        let child = this.#byKey?.get(key);

        if (!child) {
            child = new Frame(this, group);
            (this.#byKey ??= new Map()).set(key, child);
            this.children.push(child);
            frames.push(child);
        }
        child.isMixed ||= group !== child.group;
        return child;
    }

    /**
     * @param {number} row
     * @param {number} time
     */
    add(row, time) {
        this.count++;
        this.total += time;
        if (time > this.longestTime) [this.longest, this.longestTime] = [row, time];
    }

    /** @param {Trace} trace */
    title({ groups }) {
        return this.parent ? groups.shortTitle(this.group, this.isMixed) : 'All spans';
    }

    /** @param {Trace} trace */
    colour({ groups }) {
        return this.parent ? groups.colour(this.group) : 'var(--line)';
    }
}

/**
 * Spans with a key are requests that overlap, so each goes beside the others of its pair, as in
 * `export --format=folded`.
 * @param {Trace} trace
 * @param {Frame} outer
 * @param {number} pair
 */
function chooseParent({ about, groups }, outer, pair) {
    for (let frame = outer; about.pairs[pair].has_key && frame.parent; frame = frame.parent)
        if (groups.pair[frame.group] === pair) return frame.parent;
    return outer;
}

/**
 * A span's frame is below that of the latest span that holds all of it. Only time within the window
 * counts. As in the report, spans without an end are left out.
 * @param {Trace} trace
 * @param {import('viewer/tasks.js').Thread[]} threads
 * @param {{from: number, to: number}} window
 * @param {Uint32Array} keys by row: each span's group, or its family
 */
export function growTree(trace, threads, { from, to }, keys) {
    const { spans, groups } = trace;
    const { start, end, hasEnd } = spans;
    const root = new Frame(undefined, -1);
    const frames = [root];
    /** @type {(Frame | undefined)[]} by row */
    const frameOf = new Array(spans.length);
    let unended = 0;

    for (const thread of threads) {
        /** @type {number[]} */
        const open = [];

        for (const row of thread.spans) {
            const group = groups.ofSpan[row];
            const time = Math.min(end[row], to) - Math.max(start[row], from);

            if (start[row] >= to) break;
            if (time <= 0) continue;
            if (!hasEnd[row]) {
                unended++;
                continue;
            }
            while (open.length && end[open[open.length - 1]] < end[row]) open.pop();

            const outer = (open.length && frameOf[open[open.length - 1]]) || root;
            const parent = chooseParent(trace, outer, spans.pair[row]);
            const frame = parent.child(keys[row], group, frames);
            frame.add(row, time);
            if (parent === root) root.add(row, time);
            frameOf[row] = frame;
            open.push(row);
        }
    }

    // A child comes after its parent, so going backwards needs no recursion, however deep they are.
    for (const frame of frames.toReversed()) {
        frame.width = Math.max(frame.width, frame.total);
        frame.children.sort((a, b) => b.width - a.width);
        if (frame.parent) frame.parent.width += frame.width;
    }
    return { root, frameOf, unended };
}
