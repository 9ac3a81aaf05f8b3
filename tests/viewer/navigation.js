// Scenarios of getting from one place to another. Most are on queries.script, which lasts 100 ms.

import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';

const MS = 1e6;
const ROWS = '#events [role=option]';

/** All that the graph and the panel below it show. */
const graphOf = async (viewer) => [await viewer.paintedText(), await viewer.text('#details')];

/** Waits until the page has written the address, and opens that afresh. */
async function reopen(viewer, lastChange) {
    await viewer.page.waitForFunction((text) => location.hash.includes(text), lastChange);

    const address = await viewer.page.evaluate(() => location.href);
    await viewer.page.goto('about:blank');
    await viewer.goto(address);
}

const travel = (viewer, steps) =>
    viewer.page.evaluate(
        (delta) =>
            new Promise((done) => {
                addEventListener('popstate', () => done(), { once: true });
                history.go(delta);
            }),
        steps,
    );

export async function keepsViewInAddress(viewer) {
    const { page } = viewer;

    await viewer.click(0.3, 'rows');
    await viewer.press('+');

    const beforeJump = await graphOf(viewer);
    await viewer.press('f');

    const afterJump = await graphOf(viewer);
    assert.notDeepEqual(afterJump, beforeJump);
    await travel(viewer, -1);
    assert.deepEqual(await graphOf(viewer), beforeJump);
    await travel(viewer, 1);
    assert.deepEqual(await graphOf(viewer), afterJump);

    await page.click('#details button:text-is("Events")');
    await page.click(`${ROWS}:has-text("lock_done")`);
    await page.fill('#search', '-start');
    await reopen(viewer, 'search=');
    assert.equal(await viewer.text('#match-count'), '1 of 19 events');
    assert.match(await viewer.text('#events [aria-selected=true]'), /^0\.035000000/);
    await viewer.press('1');
    assert.equal(await viewer.text('#window-length'), '12.5 ms');

    await viewer.press('4', 'ArrowDown');
    await reopen(viewer, 'frame=');
    assert.match(await viewer.text('#details'), /^select a1 where id = 2 /);

    // An address may be from another page, or mistyped.
    await page.goto('about:blank');
    await viewer.open(
        'trace.html',
        '#tab=x&ns=9-NaN&select=span_1_2_0&scope=run_0_0_-1&order=x&frame=1e9&top=x',
    );
    assert.equal(await viewer.text('#window-length'), '100 ms');
    assert.match(await viewer.text('#details'), /^Nothing is selected/i);
}

export async function escapesSearches(viewer) {
    const { page } = viewer;
    const opening = await graphOf(viewer);

    for (const box of ['#graph-filter', '#graph-find']) {
        await page.locator(box).pressSequentially('ba');
        assert.notDeepEqual(await graphOf(viewer), opening);
        await viewer.press('Escape');
        assert.equal(await page.inputValue(box), '');
        assert.deepEqual(await graphOf(viewer), opening);
    }
    assert.equal(await viewer.search('tick'), '2 of 19 events');
    await viewer.press('Escape');
    assert.equal(await page.inputValue('#search'), '');
    assert.equal(await viewer.text('#match-count'), '19 events');
}

export async function listsEventsOfSpan(viewer) {
    await viewer.search('vacuum');
    await viewer.page.selectOption('#process-filter', 'backup 2');
    await viewer.page.click('#tabs [value=graph]');
    await viewer.click(0.22, 'select a1 where id = 2');
    await viewer.page.click('#details button:text-is("Events")');
    assert.deepEqual(
        (await viewer.cells(ROWS)).map((row) => row[3]),
        ['db:query_start', 'db:lock_start', 'db:lock_done', 'db:query_done'],
    );
}

/** The job of thread 20 lasts 900 ns, has 11 levels inside it, and ends in another thread. */
export async function leadsFromEventToSpan(viewer) {
    for (const [text, role] of [
        ['job_start id=20', 'Begins'],
        ['job_done id=20', 'Ends'],
    ]) {
        await viewer.search(text);
        await viewer.press('Enter');
        assert.match(await viewer.text('#details'), new RegExp(`${role} 900 ns · job 20 `));
        await viewer.page.click('#details button:text-is("Show in graph")');
        assert.equal(await viewer.text('#window-length'), '1.13 µs');
        await viewer.hover(0.5, 'job 20');
    }
    await viewer.page.click('#details button:has-text("job 20")');
    assert.match(await viewer.text('#details'), /^job 20 .*Duration 900 ns/);
}

/** Returns what is wrong with the layout: controls that overlap or stick out, and hidden names. */
function findLayoutFaults() {
    const shown = (selector) =>
        [...document.querySelectorAll(selector)].filter((it) => it.offsetParent);
    const controls = shown(
        'header :is(h1, button), .tools :is(input, select, button, output, label span), #legend',
    );
    const boxes = controls.map((control) => control.getBoundingClientRect());
    const overlap = (a, b) =>
        Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
        Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
    const isMisplaced = (box) =>
        box.right > innerWidth || boxes.some((other) => other !== box && overlap(box, other));
    const isCutShort = (cell) =>
        [cell, ...cell.querySelectorAll('button')].some(
            (it) => it.scrollWidth > it.clientWidth + 1,
        );

    return [
        ...controls.filter((_, i) => isMisplaced(boxes[i])),
        ...shown('.figures td:first-child').filter(isCutShort),
        ...shown('#details section').filter((it) => it.getBoundingClientRect().right > innerWidth),
    ].map((it) => it.id || it.textContent);
}

export async function fitsNarrowWindows(viewer) {
    for (const width of [960, 390]) {
        await viewer.page.setViewportSize({ width, height: 800 });
        for (const tab of '1234') {
            await viewer.press(tab);
            assert.deepEqual(await viewer.page.evaluate(findLayoutFaults), [], `${width} ${tab}`);
        }
    }
}

/** `victim` loses CPU 0 and gets it back. Then it loses it again, and moves to CPU 1. */
export async function namesHolderOfCpu(viewer) {
    const holders = (heading) => viewer.figures('#details', heading);

    await viewer.page.fill('#graph-filter', 'victim');
    await viewer.click(0.2, 'waiting for a CPU');
    assert.deepEqual(await holders('Who held'), { 'thief 2': [200] });
    assert.match(await viewer.text('#details'), /Who held CPU 0/i);
    await viewer.click(0.6, 'waiting for a CPU');
    assert.deepEqual(await holders('CPU 0, which it was taken off'), { 'thief 2': [300] });
    assert.deepEqual(await holders('CPU 1, where it ran next'), {
        'bystander 3': [250],
        'idle, or a thread that this page lacks': [50],
    });
}

/** The page ends at 20 ms, before the process `late` starts. */
export async function offersWindowPastCut(viewer) {
    const { page } = viewer;
    const offered = async () =>
        (await viewer.text('#offer'))
            .match(/not reach .*--from=(\S+) --to=(\S+)/)
            .slice(1)
            .map(Number);

    await viewer.press('+', '2');
    await page.locator('.histogram:has-text("db:lock") button').first().click();
    assert.deepEqual(await offered(), [0.055, 0.06]);
    await page.click('#tree [role=option]:has-text("late")');
    await page.click('#analysis-pane button:text-is("Show in graph")');
    assert.deepEqual(await offered(), [0.075, 0.08]);
    await page.click('#tree [role=option]:has-text("Whole trace")');
    await page.click('#analysis-pane button:has-text("update a1")');
    assert.deepEqual(await offered(), [0.05, 0.09]);
    assert.equal(await viewer.text('#tabs [aria-selected=true]'), 'Process analysis');
    await viewer.press('1');
    assert.equal(await viewer.text('#window-length'), '10.0 ms');

    execSync(`${await viewer.text('#offer code')} -o next.html --max-events=100`, {
        stdio: 'pipe',
    });
    await viewer.open('next.html');
    assert.equal(await viewer.text('#details h2'), 'update a1');
}

export async function zoomsOnSelection(viewer) {
    await viewer.click(0.96, 'db:query_done');
    await viewer.press(...Array(6).fill('+'));
    assert.equal(await viewer.text('#window-length'), '1.56 ms');
    await viewer.hover(0.5, 'db:query_done');
    await viewer.press('m');
    assert.match(await viewer.text('#details'), /^Selected time .*Duration 1\.56 ms/);

    await viewer.press('0');
    await viewer.click(0.12, 'select a1 where id = 1');
    await viewer.press('Shift+ArrowRight', 'Shift+ArrowRight');
    assert.match(await viewer.text('#details'), /^Selected time .*Duration 80\.0 ms .*worker 3/);
    await viewer.press('Shift+ArrowLeft');
    assert.deepEqual(await viewer.figures('#details', 'Spans'), {
        'db:query': ['2', 28 * MS, 20 * MS],
        'db:lock': ['1', 10 * MS, 10 * MS],
    });
}
