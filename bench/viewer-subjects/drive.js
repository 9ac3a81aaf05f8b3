// usage: node drive.js PAGE
// Prints milliseconds: to open the page, for a frame while a key pans it, and for a search.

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

await withViewer(async (viewer) => {
    const opens = [];
    const searches = [];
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
    await viewer.press('/');
    for (const text of ['=12', 'absent', 'e', '1234', 'l=4 -5'])
        searches.push(
            await timed(() => viewer.page.fill('#search', text).then(() => viewer.settle())),
        );
    console.log(median(opens), Math.max(...framesByZoom), median(searches));
});
