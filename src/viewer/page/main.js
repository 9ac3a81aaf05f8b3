// Loads the trace and starts the views.

import { startAnalysis } from 'viewer/analysis.js';
import { startDetails } from 'viewer/details.js';
import { byId, fill } from 'viewer/dom.js';
import { Graph } from 'viewer/graph.js';
import { startHeader } from 'viewer/header.js';
import { startKeys } from 'viewer/keys.js';
import { Overview } from 'viewer/overview.js';
import { RawView } from 'viewer/raw.js';
import { Store } from 'viewer/store.js';
import { startTheme } from 'viewer/theme.js';
import { loadTrace } from 'viewer/trace.js';

try {
    const store = new Store(await loadTrace());

    // The header must listen first: on a change of tab, it shows the view before that view draws.
    startHeader(store);

    const graph = new Graph(store);
    const overview = new Overview(store);

    new RawView(store);
    startAnalysis(store);
    startDetails(store);

    startKeys(store, graph);
    startTheme(store);
    store.showTab('graph');
    graph.draw();
    overview.draw();
    byId('loading').remove();
} catch (error) {
    fill(byId('loading'), `This page cannot be shown: ${error}. Write it again with sdtkit view.`);
    throw error;
}
