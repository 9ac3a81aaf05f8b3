// Sorts spans into groups and families. A group is the spans of one pair with one label, or those
// with none. A family is the groups whose labels differ only in numbers, such as the runs of one
// statement of SQL.

import { shortName } from 'viewer/format.js';
import { labelColour, spanColour } from 'viewer/theme.js';

/** A number that stands alone, and is no part of a name. */
const NUMBER = /-?\b\d+(\.\d+)?\b/g;
const LETTER = /\p{L}/u;

/**
 * Returns a label with "?" for each number. One without a letter stays, since numbers are all it has.
 * @param {string} label
 */
const patternOf = (label) => (LETTER.test(label) ? label.replace(NUMBER, '?') : label);

/**
 * @param {number} pair
 * @param {string | undefined} label
 */
export const colourOf = (pair, label) => (label ? labelColour(patternOf(label)) : spanColour(pair));

/**
 * Groups are numbered from 0: first one for each pair, and then one for each label. A family has
 * the number of its first group.
 */
export class Groups {
    #pairs;
    #labels;
    /** @type {string[]} by family; filled as needed */
    #colours;

    /**
     * @param {About} about
     * @param {import('viewer/tables.js').Tables} tables
     */
    constructor({ pairs }, { spans, labels }) {
        this.#pairs = pairs;
        this.#labels = labels;
        this.length = pairs.length + labels.length;
        this.#colours = new Array(this.length);
        /** The pair of each group. */
        this.pair = new Uint32Array(this.length).map((_, group) => group);
        /** The group of each span. */
        this.ofSpan = spans.pair.slice();
        for (let row = 0; row < spans.length; row++) {
            if (spans.label[row]) this.ofSpan[row] = pairs.length + spans.label[row] - 1;
            this.pair[this.ofSpan[row]] = spans.pair[row];
        }

        const family = this.#findFamilies();
        /** The family of each group. */
        this.family = family;
        this.familyOfSpan = labels.length ? this.ofSpan.map((group) => family[group]) : this.ofSpan;
    }

    #findFamilies() {
        /** @type {Map<string, number>[]} */
        const byPattern = this.#pairs.map(() => new Map());

        return this.pair.map((pair, group) => {
            const label = this.label(group);

            if (label === undefined) return group;

            const pattern = patternOf(label);
            const family = byPattern[pair].get(pattern) ?? group;
            if (family === group) byPattern[pair].set(pattern, group);
            return family;
        });
    }

    /**
     * @param {number} group
     * @returns {string | undefined}
     */
    label(group) {
        return group < this.#pairs.length ? undefined : this.#labels[group - this.#pairs.length];
    }

    /** @param {number} group */
    pairName(group) {
        return this.#pairs[this.pair[group]].name;
    }

    /**
     * The label, or else the pair's name. A bare number says little, so it gets both.
     * @param {number} group
     * @param {boolean} isMixed the title is also for others of the group's family
     */
    title(group, isMixed = false) {
        const label = this.label(group);

        if (!label) return this.pairName(group);
        if (!LETTER.test(label)) return `${shortName(this.pairName(group))} ${label}`;
        return isMixed ? patternOf(label) : label;
    }

    /** @param {Parameters<Groups['title']>} which */
    shortTitle(...which) {
        const [group] = which;

        return this.label(group) ? this.title(...which) : shortName(this.pairName(group));
    }

    /** @param {number} group */
    colour(group) {
        return (this.#colours[this.family[group]] ??= colourOf(
            this.pair[group],
            this.label(group),
        ));
    }
}
