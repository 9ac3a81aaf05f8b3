// The page's colours. They are CSS values for both themes, which resolve() converts for a canvas.

import { byId } from 'viewer/dom.js';

/**
 * @param {number[]} hues
 * @param {number} saturation
 * @param {number} lightness in the light theme
 */
const palette = (hues, saturation, lightness) =>
    hues.map(
        (hue) =>
            `light-dark(hsl(${hue} ${saturation}% ${lightness}%), hsl(${hue} ${saturation / 2}% 41%))`,
    );

/** To tell the kinds apart, spans are paler than states, and processes are greyer than spans. */
const SPAN_COLOURS = palette([232, 28, 192, 318, 80, 268, 5, 165, 52, 212], 72, 83);
const LABEL_HUES = [232, 28, 192, 318, 80, 268, 5, 165, 52, 212, 120, 342, 290, 16, 145, 250, 40];
const LABEL_COLOURS = [...palette(LABEL_HUES, 72, 84), ...palette(LABEL_HUES, 54, 78)];
const PROCESS_COLOURS = palette([212, 38, 160, 340, 265, 90, 190, 12, 300, 60, 130], 42, 75);
const prefersDark = matchMedia('(prefers-color-scheme: dark)');
/** @type {Map<string, string>} */
const resolved = new Map();

/** @param {string} key */
export const stateColour = (key) => `var(--state-${key})`;

/** @param {number} pair */
export const spanColour = (pair) => SPAN_COLOURS[pair % SPAN_COLOURS.length];

/**
 * A label has the same colour in every page.
 * @param {string} label
 */
export function labelColour(label) {
    let hash = 0;

    for (let i = 0; i < label.length; i++) hash = (hash * 31 + label.charCodeAt(i)) >>> 0;
    return LABEL_COLOURS[hash % LABEL_COLOURS.length];
}

/** @param {{index: number}} process */
export const processColour = ({ index }) => PROCESS_COLOURS[index % PROCESS_COLOURS.length];

/** @param {string} colour any that CSS takes */
export function resolve(colour) {
    let value = resolved.get(colour);

    if (!value) {
        const sample = byId('colour-sample');

        sample.style.color = colour;
        resolved.set(colour, (value = getComputedStyle(sample).color));
    }
    return value;
}

/** @param {import('viewer/store.js').Store} store */
export function startTheme(store) {
    const { style } = document.documentElement;

    function update() {
        resolved.clear();
        store.announce('theme');
    }

    prefersDark.addEventListener('change', update);
    byId('theme').addEventListener('click', () => {
        const isDark = style.colorScheme ? style.colorScheme === 'dark' : prefersDark.matches;

        style.colorScheme = isDark ? 'light' : 'dark';
        update();
    });
}
