// usage: node run.js MODULE SCENARIO [MODULE SCENARIO]...
// Runs scenarios on trace.html, the page of the trace in the working directory. They share one
// browser, which has the options of the first.

import { withViewer } from './browser.js';

const words = process.argv.slice(2);
const scenarios = [];

while (words.length) scenarios.push((await import(`./${words.shift()}.js`))[words.shift()]);

await withViewer(async (viewer, faults) => {
    for (const scenario of scenarios) {
        await viewer.open('trace.html');
        await scenario(viewer, faults);
    }
}, scenarios[0].options);
