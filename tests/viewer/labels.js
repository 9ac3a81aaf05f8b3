// Scenarios of labels and the flame graph. Most are on queries.script, which lasts 100 ms.

import assert from 'node:assert/strict';
import { readReport, sdtkit } from './commands.js';

const MS = 1e6;
const VACUUM = 'vacuum\n  <b>all</b>';

export async function namesSpans(viewer) {
    await viewer.hover(0.2, VACUUM);
    await viewer.click(0.12, 'select a1 where id = 1');
    assert.match(await viewer.text('#details'), /Span db:query Like it 2 others, up to 20\.0 ms/);
    await viewer.page.click('#details button:has-text("2 others")');
    assert.equal(await viewer.text('#details h2'), 'select a1 where id = 2');
    assert.deepEqual(await viewer.figures('#details', 'Spans inside it'), {
        rowslock: ['1', 10 * MS, 10 * MS],
    });
    assert.ok((await viewer.paintedText()).includes('update a1  ·  40.0 ms'));
    assert.equal(await viewer.page.locator('b:text-is("all")').count(), 0);
}

export async function groupsSpans(viewer) {
    const queries = () => viewer.figures('#analysis-pane', 'db:query by sql');
    const { groups } = readReport().spans.find(({ name }) => name === 'db:query');

    // A row's text is its label and then its pair.
    assert.deepEqual(Object.entries(await viewer.figures('#details', 'By label')), [
        ['update a1query', ['1', 40 * MS, 40 * MS]],
        ['select a1 where id = ?query', ['3', 32 * MS, 20 * MS]],
        [`${VACUUM}query`, ['1', 28 * MS, 28 * MS]],
        ['rowslock', ['2', 15 * MS, 10 * MS]],
        ['wallock', ['1', 14 * MS, 14 * MS]],
    ]);
    await viewer.press('2');
    assert.equal(groups.length, 4);
    assert.deepEqual(
        Object.entries(await queries()),
        groups.map((it) => [it.label, [`${it.count}`, it.total, it.self, it.p50, it.p99, it.max]]),
    );
    await viewer.page.click('section:has-text("by sql") th button:text-is("Self")');
    assert.equal(Object.keys(await queries())[0], VACUUM);
    await viewer.page.click('#analysis-pane button:has-text("id = 1")');
    assert.match(await viewer.text('#details'), /^select a1 where id = 1 .*Duration 8\.00 ms/);
    await viewer.press('2');
    assert.equal(Object.keys(await viewer.figures('#analysis-pane', 'By label')).length, 4);
}

export async function findsSpans(viewer) {
    for (const [text, found] of [
        ['lock', '3 spans'],
        ['a1 -update', '3 spans'],
        ['"vacuum <b>"', '1 span'],
        ['.*', '0 spans'],
        ['SELECT id', '3 spans'],
    ]) {
        await viewer.page.fill('#graph-find', text);
        assert.equal(await viewer.text('#graph-found'), found, text);
    }
    assert.ok(!(await viewer.paintedText()).includes('backup'));

    // The matches are 32% of a lane that is 1200 pixels by 18, less their text.
    const [marked] = await viewer.countPixels('match');
    assert.ok(marked > 4000 && marked < 0.32 * 1200 * 18, `${marked}`);
    for (const time of ['20.0', '8.00', '4.00', '20.0']) {
        await viewer.press('Enter');
        assert.match(await viewer.text('#details'), new RegExp(`^select .*Duration ${time} ms`));
    }
    assert.equal(await viewer.text('#graph-found'), '1 of 3 spans, longest first');
}

export async function opensOnBusiest(viewer) {
    const names = async () =>
        (await viewer.paintedText()).filter((text) => /^(clock|backup|worker)$/.test(text));

    assert.deepEqual(await names(), ['worker', 'backup', 'clock']);
    await viewer.page.selectOption('#graph-order', 'Process tree');
    assert.deepEqual(await names(), ['clock', 'backup', 'worker']);
}

export async function opensOnSlowSpan(viewer) {
    assert.match(await viewer.text('#details'), /^update a1 .*Duration 40\.0 ms/);
}

export async function addsUpStacks(viewer) {
    const { page } = viewer;
    const inside = async () => Object.entries(await viewer.figures('#details', 'Inside it'));

    await viewer.press('4');
    assert.match(await viewer.text('#details'), /Time 100 ms.*Left out: 1 span with no end/);
    assert.deepEqual(await inside(), [
        ['update a1', ['1', 40 * MS, '40.0%']],
        ['select a1 where id = ?', ['3', 32 * MS, '32.0%']],
        [VACUUM, ['1', 28 * MS, '28.0%']],
    ]);

    // The second row of frames is laid out as that table is.
    const { x, y, width } = await page.locator('#flame-canvas').boundingBox();
    await page.mouse.move(x + 0.42 * width, y + 40);
    assert.match(await viewer.text('#tooltip'), /^select .*32\.0 ms, 32\.0% of all Count 3/);
    await page.mouse.click(x + 0.38 * width, y + 40);
    assert.deepEqual(await inside(), [
        ['wal', ['1', 14 * MS, '35.0%']],
        ['rows', ['1', 5 * MS, '12.5%']],
    ]);
    await viewer.press('ArrowRight', 'ArrowDown');
    assert.match(await viewer.text('#details'), /^rows .*Time 10\.0 ms/);
    await viewer.press('f');
    assert.match(await viewer.text('#details'), /^rows .*Duration 10\.0 ms Start 0\.025/);
    await viewer.press('0', '4', '0');
    await page.uncheck('#flame-merge');
    await page.selectOption('#flame-threads', 'worker 3');
    assert.deepEqual(
        (await inside()).map(([, [, time]]) => time / MS),
        [40, 20, 12],
    );
    await viewer.dragOverview(0.3, 0.6);
    assert.deepEqual(
        (await inside()).map(([, [, time]]) => time / MS),
        [10, 10],
    );
    await page.click('#flame-all');
    await page.click('#details button:text-is("Show the longest")');
    assert.equal(await viewer.text('#tabs [aria-selected=true]'), 'Event graph');
    assert.equal(await viewer.text('#details h2'), 'update a1');
}

/** Step 1 recurses, and a session begins inside it and outlasts it. */
export async function stacksOverlaps(viewer) {
    assert.deepEqual(await viewer.figures('#details', 'By label'), {
        'step 1': ['2', 300, 300],
        'step 2': ['1', 100, 100],
    });
    await viewer.press('4');
    assert.deepEqual(await viewer.figures('#details', 'Inside it'), {
        session: ['1', 700, '70.0%'],
        'step 1': ['1', 300, '30.0%'],
    });
    await viewer.press('ArrowDown');
    assert.deepEqual(await viewer.figures('#details', 'Inside it'), {
        'step 2': ['1', 100, '14.3%'],
    });
}

/** The requests of an event loop lie inside each other, and are still no stack. */
export async function agreesWithFolded(viewer) {
    const stacks = sdtkit('export', '--format=folded').match(/^.*(?= )/gm);
    const { groups } = readReport().spans[0];

    await viewer.press('4');
    assert.deepEqual(stacks.sort(), ['app;app:get /a', 'app;app:get /b']);
    assert.deepEqual(
        Object.entries(await viewer.figures('#details', 'Inside it')).map(([name, [, time]]) => [
            name,
            time,
        ]),
        groups.map(({ label, total }) => [label, total]),
    );
}
