// usage: node check-export.js FILE
// Checks the Trace Event Format's rules, on which a viewer depends to show every event.
import assert from 'node:assert';
import fs from 'node:fs';
import process from 'node:process';

const text = new TextDecoder('utf-8', { fatal: true }).decode(fs.readFileSync(process.argv[2]));
const events = JSON.parse(text).traceEvents;
const nanoseconds = (microseconds) => Math.round(microseconds * 1000);

function groups(phases, keyOf) {
    const found = new Map();
    for (const event of events.filter((each) => phases.includes(each.ph) && keyOf(each))) {
        const key = keyOf(event);
        if (!found.has(key)) found.set(key, []);
        found.get(key).push(event);
    }
    return found;
}

const names = groups(
    'M',
    (event) => `${event.name} ${event.name === 'thread_name' ? event.tid : event.pid}`,
);
for (const same of names.values())
    assert.equal(same.length, 1, `named twice: ${JSON.stringify(same)}`);

for (const event of events) {
    const shown = JSON.stringify(event);
    assert.ok('XibeM'.includes(event.ph) && typeof event.name === 'string' && event.ts >= 0, shown);
    assert.ok(
        [event.pid, event.tid].every((id) => Number.isInteger(id) && id > 0 && id < 2 ** 31),
        shown,
    );
    assert.ok(event.ph !== 'X' || event.dur >= 0, shown);
    assert.ok(names.has(`process_name ${event.pid}`), `unnamed process: ${shown}`);
    assert.equal(
        names.get(`thread_name ${event.tid}`)?.[0].pid,
        event.pid,
        `unnamed thread: ${shown}`,
    );
}

for (const slices of groups('X', (event) => event.tid).values()) {
    const ends = [];
    for (const slice of slices.sort((a, b) => a.ts - b.ts || b.dur - a.dur)) {
        const start = nanoseconds(slice.ts);
        const end = start + nanoseconds(slice.dur);
        while (ends.at(-1) <= start) ends.pop();
        assert.ok(!(end > ends.at(-1)), `does not nest: ${JSON.stringify(slice)}`);
        ends.push(end);
    }
}

for (const pair of groups('be', (event) => event.id2.local).values()) {
    assert.deepEqual(
        pair.map((event) => event.ph),
        ['b', 'e'],
    );
    assert.ok(
        pair[0].ts <= pair[1].ts &&
            ['pid', 'cat', 'name'].every((key) => pair[0][key] === pair[1][key]),
    );
}

for (const ends of groups('X', (event) => event.bind_id).values())
    assert.ok(ends.length === 2 && ends[0].flow_out && ends[1].flow_in && ends[0].ts <= ends[1].ts);
