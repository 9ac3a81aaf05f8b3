// Opens a page of `sdtkit view` in Chromium, and acts on it as a user does. If $FIREFOX is set, it
// uses that instead.

import assert from 'node:assert/strict';
import { pathToFileURL } from 'node:url';
import { chromium, firefox } from 'playwright-core';

const NAMES_WIDTH = 200;
const RULER_HEIGHT = 26;

export class Viewer {
    constructor(page) {
        this.page = page;
    }

    open(file, fragment = '') {
        return this.goto(pathToFileURL(file).href + fragment);
    }

    async goto(address) {
        await this.page.goto(address);
        await this.page.waitForFunction(() => !document.getElementById('loading'));
        await this.settle();
    }

    /** Waits for what the last action has the page draw. */
    settle() {
        return this.page.evaluate(
            () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
        );
    }

    /** The visible text, with single spaces. */
    async text(selector) {
        await this.settle();
        return (await this.page.locator(selector).first().innerText()).replace(/\s+/g, ' ').trim();
    }

    /** The text of each child of each element. */
    async cells(selector) {
        await this.settle();
        return this.page.$$eval(selector, (rows) =>
            rows.map((row) => [...row.children].map((cell) => cell.textContent)),
        );
    }

    /** The table under a heading, by its first column. Times are exact, in nanoseconds. */
    async figures(parent, heading) {
        await this.settle();

        const rows = this.page.locator(`${parent} section:has(h3:has-text("${heading}")) tbody tr`);
        const table = await rows.evaluateAll((all) =>
            all.map((row) =>
                [...row.cells].map((cell) => {
                    const time = cell.querySelector('data');

                    return time ? Number(time.value) : cell.textContent;
                }),
            ),
        );
        return Object.fromEntries(table.map(([name, ...rest]) => [name, rest]));
    }

    async press(...keys) {
        for (const key of keys) {
            await this.page.keyboard.press(key);
            await this.settle();
        }
    }

    async search(text) {
        await this.press('Escape', '/');
        await this.page.fill('#search', text);
        return this.text('#match-count');
    }

    /** A point of the graph, at a share of its width and so many pixels below its ruler. */
    async point(share, y) {
        const box = await this.page.locator('#graph-canvas').boundingBox();

        return [box.x + NAMES_WIDTH + share * (box.width - NAMES_WIDTH), box.y + RULER_HEIGHT + y];
    }

    /** Moves the mouse down the graph until the tooltip has this title, and returns where. */
    async hover(share, title) {
        await this.settle();

        // Real moves are slow, so made-up ones find the place, and a real one confirms it.
        const [x, top] = (await this.point(share, 0)).map(Math.round);
        const titles = await this.page.$eval(
            '#graph-canvas',
            (canvas, [clientX, first]) =>
                Array.from({ length: 52 }, (_, step) => {
                    const clientY = first + 8 * step;

                    canvas.dispatchEvent(new PointerEvent('pointermove', { clientX, clientY }));
                    return document.querySelector('#tooltip:not([hidden]) h2')?.textContent;
                }),
            [x, top + 6],
        );
        assert.ok(
            titles.includes(title),
            `no "${title}" at ${share}, only ${[...new Set(titles)]}`,
        );

        const y = top + 6 + 8 * titles.indexOf(title);
        // Firefox sends no event if the mouse is already there.
        await this.page.mouse.move(x - 1, y);
        await this.page.mouse.move(x, y);
        assert.equal(await this.page.textContent('#tooltip:not([hidden]) h2'), title);
        return [x, y];
    }

    async click(share, title) {
        await this.page.mouse.click(...(await this.hover(share, title)));
    }

    /** Firefox's driver counts each click as a first one, so there the second is made up. */
    async doubleClick(x, y) {
        if (!process.env.FIREFOX) return this.page.mouse.dblclick(x, y, { delay: 60 });
        await this.page.mouse.click(x, y);
        await this.settle();
        await this.page.evaluate(
            (place) => {
                const target = document.elementFromPoint(place.clientX, place.clientY);

                for (const type of ['mousedown', 'dblclick'])
                    target.dispatchEvent(
                        new MouseEvent(type, { ...place, detail: 2, bubbles: true }),
                    );
            },
            { clientX: x, clientY: y },
        );
    }

    async drag(from, to) {
        await this.page.mouse.move(...from);
        await this.page.mouse.down();
        await this.page.mouse.move(...to, { steps: 3 });
        await this.page.mouse.up();
    }

    async dragOverview(from, to) {
        const { x, y, width } = await this.page.locator('#overview').boundingBox();

        await this.drag([x + from * width, y + 20], [x + to * width, y + 20]);
    }

    /** The texts on the graph, in the order in which a new frame paints them. */
    async paintedText() {
        await this.settle();
        await this.page.evaluate(() => {
            const context = document.getElementById('graph-canvas').getContext('2d');
            const painted = (window.painted = []);

            context.fillText = (...words) => {
                painted.push(words[0]);
                CanvasRenderingContext2D.prototype.fillText.apply(context, words);
            };
            document.getElementById('graph-rows').dispatchEvent(new Event('scroll'));
        });
        await this.settle();
        return this.page.evaluate(() => window.painted);
    }

    /** How many pixels of the graph have the colour of each of these variables of the style. */
    async countPixels(...variables) {
        await this.settle();
        return this.page.evaluate((names) => {
            const canvas = document.getElementById('graph-canvas');
            const { data } = canvas
                .getContext('2d')
                .getImageData(0, 0, canvas.width, canvas.height);
            const sample = document.body.appendChild(document.createElement('i'));

            return names.map((name) => {
                sample.style.color = `var(--${name})`;

                const [red, green, blue] = getComputedStyle(sample).color.match(/\d+/g).map(Number);
                let count = 0;
                for (let i = 0; i < data.length; i += 4)
                    count += data[i] === red && data[i + 1] === green && data[i + 2] === blue;
                return count;
            });
        }, variables);
    }
}

function launch({ colorScheme }) {
    const { CHROMIUM, FIREFOX } = process.env;

    if (!FIREFOX) return chromium.launch({ executablePath: CHROMIUM });
    return firefox.launch({
        executablePath: FIREFOX,
        // This channel drives a stock Firefox, where the default needs Playwright's own build.
        channel: 'moz-firefox',
        firefoxUserPrefs: {
            'layout.css.prefers-color-scheme.content-override': colorScheme === 'dark' ? 0 : 1,
        },
    });
}

/** Runs `use`, and fails if the page logs an error or asks for anything but its own file. */
export async function withViewer(use, options = {}) {
    const browser = await launch(options);

    try {
        const page = await browser.newPage({
            viewport: { width: 1400, height: 850 },
            offline: true,
            ...options,
        });
        const faults = [];

        page.setDefaultTimeout(60000);
        page.on('pageerror', (error) => {
            console.error(error.message.slice(0, 500));
            faults.push(error.message);
        });
        page.on('console', (message) => {
            if (!message.text().includes('willReadFrequently')) faults.push(message.text());
        });
        page.on('dialog', (dialog) => {
            faults.push(`a dialog: ${dialog.message()}`);
            dialog.dismiss();
        });
        page.on('request', (request) => {
            const isOwn = request.isNavigationRequest() ? /^(file|about):/ : /^data:/;

            if (!isOwn.test(request.url())) faults.push(`a request for ${request.url()}`);
        });
        await use(new Viewer(page), faults);
        assert.deepEqual(faults, []);
    } finally {
        await browser.close();
    }
}
