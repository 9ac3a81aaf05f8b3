// usage: node drive.js PAGE
// Prints milliseconds: to open the page, for a frame while a key pans it, for a search of its events
// and of its spans, and for the flame graph.

import { withViewer } from '../../tests/viewer/browser.js';

const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];

async function timed(work) {
    const start = performance.now();

    await work();
    return performance.now() - start;
}

/** The mean time between frames while the key is held. */
async function frameTime({ page }, key) {
    await page.keyboard.down(key);

    const time = await page.evaluate(async () => {
        const start = await new Promise(requestAnimationFrame);
        let frames = 1;

        while ((await new Promise(requestAnimationFrame)) < start + 450) frames++;
        return (performance.now() - start) / frames;
    });
    await page.keyboard.up(key);
    return time;
}

async function searchTime(viewer, box, texts) {
    const times = [];

    for (const text of texts)
        times.push(await timed(() => viewer.page.fill(box, text).then(() => viewer.settle())));
    return median(times);
}

await withViewer(async (viewer) => {
    const opens = [];
    const framesByZoom = [];

    for (let round = 0; round < 5; round++) {
        await viewer.page.goto('about:blank');
        opens.push(await timed(() => viewer.open(process.argv[2])));
    }
    for (let zoom = 0; zoom < 5; zoom++) {
        await viewer.press(...Array(zoom ? 3 : 2).fill('+'));

        const frames = [];
        for (const key of 'dada') frames.push(await frameTime(viewer, key));
        framesByZoom.push(median(frames));
    }
    await viewer.press('0');

    const flame = await timed(() => viewer.press('4'));
    await viewer.press('1');

    const hasSpans = await viewer.page.isVisible('#graph-find');
    const find = hasSpans
        ? await searchTime(viewer, '#graph-find', ['123', 'absent', 'e', 'orders -5', 'load'])
        : 0;
    await viewer.press('Escape', '/');

    const search = await searchTime(viewer, '#search', ['=12', 'absent', 'e', '1234', 'l=4 -5']);
    console.log(median(opens), Math.max(...framesByZoom), search, find, flame);
});
