// usage: node screenshot.js PAGE PICTURE

import { withViewer } from '../tests/viewer/browser.js';

const [page, path] = process.argv.slice(2);

await withViewer(
    async (viewer) => {
        await viewer.open(page);
        await viewer.press('2');
        await viewer.page.click('#tree .process:has-text("heapsort")');
        await viewer.press('f');
        await viewer.click(0.6, 'heapsort:output');
        await viewer.page.mouse.move(0, 0);
        await viewer.settle();
        await viewer.page.screenshot({ path });
    },
    { viewport: { width: 1280, height: 690 }, deviceScaleFactor: 1.5 },
);
