// Numbers and times as text. Times are in nanoseconds.

/** @type {[number, string][]} */
const UNITS = [
    [1e9, 's'],
    [1e6, 'ms'],
    [1e3, 'µs'],
    [1, 'ns'],
];
const grouped = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });

/** @param {number | bigint} number */
export const count = (number) => grouped.format(number);

/**
 * @param {number | bigint} number
 * @param {string} noun
 */
export const counted = (number, noun, plural = `${noun}s`) =>
    `${count(number)} ${Number(number) === 1 ? noun : plural}`;

/** @param {number} time */
const unitFor = (time) => UNITS.find(([length]) => time >= length * 0.9995) ?? UNITS[3];

/**
 * Three digits and a unit: "12.3 ms".
 * @param {number} time
 */
export function duration(time) {
    const [length, unit] = unitFor(time);
    const value = time / length;

    return `${length === 1 || value >= 99.95 ? Math.round(value) : value.toPrecision(3)} ${unit}`;
}

/**
 * Seconds with nine decimals, as `sdtkit dump` prints them and `--from` takes them.
 * @param {number} time
 */
export function seconds(time) {
    const digits = BigInt(Math.round(time)).toString().padStart(10, '0');

    return `${digits.slice(0, -9)}.${digits.slice(-9)}`;
}

/**
 * The label of a ruler's tick, with just enough decimals to tell it from the ticks `step` away.
 * @param {number} time
 * @param {number} step
 * @param {number} largest the largest time on the ruler, which sets the unit of every label
 */
export function tick(time, step, largest) {
    const [length, unit] = unitFor(largest);
    const decimals = Math.max(0, Math.ceil(Math.log10(length / step) - 1e-9));

    return time ? `${(time / length).toFixed(decimals)} ${unit}` : '0';
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
    const value = whole ? (100 * part) / whole : 0;

    return value > 0 && value < 0.05 ? '<0.1%' : `${value.toFixed(1)}%`;
}

/**
 * @param {bigint} time since 1970
 */
export function date(time) {
    const text = new Date(Number(time / 1000000n)).toISOString();

    return `${text.slice(0, 10)} ${text.slice(11, -1)} UTC`;
}

/**
 * A name without its provider.
 * @param {string} name
 */
export const shortName = (name) => name.slice(name.indexOf(':') + 1);
