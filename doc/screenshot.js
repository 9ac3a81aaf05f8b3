// usage: node screenshot.js PAGE PICTURE

import { withViewer } from '../tests/viewer/browser.js';

const [page, path] = process.argv.slice(2);

await withViewer(
    async (viewer) => {
        await viewer.open(page);
        await viewer.page.click('#details button:text-is("heapsort:output")');
        await viewer.page.mouse.move(0, 0);
        await viewer.press('0');
        await viewer.page.screenshot({ path });
    },
    { viewport: { width: 1280, height: 730 }, deviceScaleFactor: 1.5 },
);
