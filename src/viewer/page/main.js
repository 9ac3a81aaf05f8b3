// Loads the trace and starts the views.

import { startAddress } from 'viewer/address.js';
import { startAnalysis } from 'viewer/analysis.js';
import { startDetails } from 'viewer/details.js';
import { byId, fill } from 'viewer/dom.js';
import { FlameGraph } from 'viewer/flame.js';
import { Graph } from 'viewer/graph.js';
import { startHeader } from 'viewer/header.js';
import { startKeys } from 'viewer/keys.js';
import { chooseOpening } from 'viewer/opening.js';
import { Overview } from 'viewer/overview.js';
import { RawView } from 'viewer/raw.js';
import { startSpanSearch } from 'viewer/span-search.js';
import { Store } from 'viewer/store.js';
import { startTheme } from 'viewer/theme.js';
import { loadTrace } from 'viewer/trace.js';

try {
    const store = new Store(await loadTrace());

    // The header must listen first: on a change of tab, it shows the view before that view draws.
    startHeader(store);

    const graph = new Graph(store);
    const flame = new FlameGraph(store);
    const overview = new Overview(store);

    new RawView(store);
    startAnalysis(store);
    startDetails(store, flame);
    startSpanSearch(store);

    startKeys(store, graph, flame);
    startTheme(store);
    store.showTab('graph');
    chooseOpening(store);
    startAddress(store, [...graph.addressParts, flame.addressPart]);
    graph.draw();
    overview.draw();
    byId('loading').remove();
} catch (error) {
    fill(byId('loading'), `This page cannot be shown: ${error}. Write it again with sdtkit view.`);
    throw error;
}
