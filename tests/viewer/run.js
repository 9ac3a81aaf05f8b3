// usage: node run.js MODULE SCENARIO
// Runs a scenario on trace.html, the page of the trace in the working directory.

import { withViewer } from './browser.js';

const [module, name] = process.argv.slice(2);
const scenario = (await import(`./${module}.js`))[name];

await withViewer(async (viewer, faults) => {
    await viewer.open('trace.html');
    await scenario(viewer, faults);
}, scenario.options);
