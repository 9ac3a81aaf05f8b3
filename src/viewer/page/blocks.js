// Reads the blocks of data that blocks.c puts in the page.

import { byId } from 'viewer/dom.js';

/** @param {string} text */
function fromBase64(text) {
    // Uint8Array.fromBase64() is ten times as fast as atob(), but browsers before 2025 lack it.
    if ('fromBase64' in Uint8Array && typeof Uint8Array.fromBase64 === 'function')
        return /** @type {Uint8Array<ArrayBuffer>} */ (Uint8Array.fromBase64(text));

    const binary = atob(text);
    const bytes = new Uint8Array(binary.length);
    for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
    return bytes;
}

/** @param {string} name */
function open(name) {
    const block = byId(`data-${name}`);
    const packed = new Response(fromBase64(block.textContent ?? ''));

    block.remove();
    return new Response(packed.body?.pipeThrough(new DecompressionStream('deflate')));
}

/** @param {string} name */
export const readText = (name) => open(name).text();

/** @param {string} name */
export const readJson = (name) => open(name).json();

export class TableReader {
    #bytes;
    #at = 0;

    /** @param {string} name */
    static async open(name) {
        return new TableReader(new Uint8Array(await open(name).arrayBuffer()));
    }

    /** @param {Uint8Array} bytes */
    constructor(bytes) {
        this.#bytes = bytes;
        this.length = this.#next();
    }

    #next() {
        let byte = this.#bytes[this.#at++];
        let value = byte & 127;

        for (let scale = 128; byte > 127; scale *= 128) {
            byte = this.#bytes[this.#at++];
            value += (byte & 127) * scale;
        }
        return value;
    }

    /** Reads a table's first column, whose values are stored as differences from the row before. */
    times() {
        const column = this.lengths();

        for (let i = 0, time = 0; i < column.length; i++) {
            const step = column[i];

            column[i] = time += step & 1 ? -(step - 1) / 2 : step / 2;
        }
        return column;
    }

    lengths() {
        const column = new Float64Array(this.length);

        for (let i = 0; i < column.length; i++) column[i] = this.#next();
        return column;
    }

    numbers() {
        const column = new Uint32Array(this.length);

        for (let i = 0; i < column.length; i++) column[i] = this.#next();
        return column;
    }
}
