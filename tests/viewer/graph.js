// Scenarios of the event graph. Most are on story.script, where a share of the width is 100 ms.

import assert from 'node:assert/strict';

const MS = 1e6;
const timesOf = (figures) =>
    Object.fromEntries(Object.entries(figures).map(([name, [time]]) => [name, time / MS]));

export async function explainsSpan(viewer) {
    await viewer.hover(0.3, 'shop:order');
    assert.match(await viewer.text('#tooltip'), /50\.0 ms.*0\.010000000 s.*id=7.*outcome=paid/);
    await viewer.click(0.3, 'shop:order');
    assert.deepEqual(timesOf(await viewer.figures('#details', 'Where its time went')), {
        'waiting for I/O': 20,
        'in its own code': 15,
        'waiting for a CPU': 8,
        'in system calls': 4,
        'in page faults': 2,
        'in interrupts': 1,
    });
    assert.deepEqual(await viewer.figures('#details', 'System calls'), {
        'read()': ['1', 32 * MS, 32 * MS],
    });
    await viewer.page.click('#details button:has-text("shop:price")');
    assert.match(
        await viewer.text('#details'),
        /^shop:price .*Duration 4\.00 ms .* Inside shop:order/,
    );
    assert.equal(await viewer.text('#window-length'), '5.00 ms');
}

export async function followsWakeup(viewer) {
    await viewer.hover(0.5, 'shop on CPU 0');
    await viewer.hover(0.5, 'stock on CPU 1');
    await viewer.hover(0.575, 'in interrupts: disk');
    await viewer.click(0.25, 'waiting for I/O: read');
    assert.match(
        await viewer.text('#details'),
        /Woken by stock 200 .*load_order\+0x10.*result=512/,
    );
    await viewer.page.click('#details button:has-text("stock 200")');
    assert.match(await viewer.text('#details'), /^in system calls: write .*CPU 1 .*EPIPE/);
    await viewer.click(0.41, 'waiting for a CPU: read');
    assert.deepEqual(await viewer.figures('#details', 'Who held CPU 0'), {
        'idle, or a thread that this page lacks': [8 * MS],
    });
    assert.deepEqual((await viewer.cells('.around tr')).slice(2, 4), [
        ['−20.0 ms', 'kernel:switch_out', 'wait=io, next_tid=0'],
        ['+8.00 ms', 'kernel:switch_in', 'previous_tid=0'],
    ]);
}

export async function movesByMouse(viewer) {
    const { mouse, keyboard } = viewer.page;

    await mouse.move(...(await viewer.point(0.7, 100)));
    await keyboard.down('Control');
    for (let i = 0; i < 4; i++) await mouse.wheel(0, -200);
    await keyboard.up('Control');
    assert.match(await viewer.text('#window-length'), /^4\.\d\d ms/);
    await viewer.hover(0.7, 'shop:note');
    await viewer.drag(await viewer.point(0.7, 100), await viewer.point(0.2, 100));
    await viewer.hover(0.2, 'shop:note');
    await viewer.page.click('#zoom-all');
    await viewer.doubleClick(...(await viewer.hover(0.3, 'shop:order')));
    assert.equal(await viewer.text('#window-length'), '62.5 ms');
    await viewer.page.click('#zoom-all');
    await viewer.dragOverview(0.5, 0.6);
    assert.equal(await viewer.text('#window-length'), '10.0 ms');
    await viewer.hover(0.4, 'shop:price');
}

export async function movesByKeyboard(viewer) {
    const after = async (selector, ...keys) => {
        await viewer.press(...keys);
        return viewer.text(selector);
    };

    assert.equal(await after('#window-length', '+', '+'), '25.0 ms');
    assert.ok(parseFloat(await after('#window-length', 'w')) < 25);
    assert.equal(await after('#window-length', ...Array(25).fill('+')), '20 ns');
    assert.equal(await after('#window-length', '0'), '100 ms');
    assert.equal(await after('#details h2', 'ArrowRight'), 'shop:order');
    assert.equal(await after('#details h2', 'ArrowDown'), 'shop:price');
    assert.equal(await after('#details h2', 'ArrowDown'), 'in its own code');
    assert.equal(await after('#details h2', 'ArrowLeft'), 'in page faults');
    assert.equal(await after('#window-length', 'f'), '2.50 ms');

    const [before] = await viewer.countPixels('state-fault');
    await viewer.press('d', 'd', 'd');
    assert.ok((await viewer.countPixels('state-fault'))[0] < before);
    assert.match(await after('#details', 'Escape'), /^Nothing is selected/i);
    assert.match(await after('#help', '?'), /Zoom to the selection/);
}

export async function measuresStretch(viewer) {
    const { keyboard } = viewer.page;
    const [, y] = await viewer.hover(0.2, 'waiting for I/O: read');
    const [[from], [to]] = [await viewer.point(0.2, 0), await viewer.point(0.4, 0)];

    await keyboard.down('Shift');
    await viewer.drag([from, y], [to, y]);
    await keyboard.up('Shift');
    assert.deepEqual(timesOf(await viewer.figures('#details', 'Where its time went')), {
        'waiting for I/O': 17,
        'waiting for a CPU': 3,
    });
    await viewer.drag(await viewer.point(0.2, -10), await viewer.point(0.4, -10));

    const ofAll = timesOf(await viewer.figures('#details', 'Where all threads'));
    assert.deepEqual([ofAll['in its own code'], ofAll['in system calls']], [10, 10]);
}

export async function linksViews(viewer) {
    const { page } = viewer;

    await viewer.click(0.54, 'shop:price');
    await viewer.press('3');
    await page.check('#within');
    assert.deepEqual(
        (await viewer.cells('#events [role=option]')).map((row) => row[3]),
        ['shop:price_start', 'shop:price_done'],
    );
    await page.uncheck('#within');
    await page.click('#events [role=option]:has-text("kernel:exec")');
    await viewer.press('2');
    assert.equal(await viewer.text('#analysis-pane h2'), 'stock 200');
    assert.match(await viewer.text('#analysis-pane'), /Parent shop 100 .*Ended with status 3/);
    await viewer.press('1');
    assert.match(await viewer.text('#details'), /^kernel:exec .*\/bin\/stock/);
    await viewer.click(0.7, 'shop:note');
    await viewer.press('3');
    assert.match(await viewer.text('#events [aria-selected=true]'), /Closing time/);

    const row = page.locator('#events [role=option]:has-text("kernel:irq_entry")');
    await row.scrollIntoViewIfNeeded();
    await viewer.settle();

    const { x, y } = await row.boundingBox();
    await viewer.doubleClick(x + 300, y + 12);
    await viewer.hover(0.5, 'kernel:irq_entry');
}

/** A quarter of the time is in system calls, which are each far narrower than a pixel. */
export async function keepsProportions(viewer) {
    const [own, calls] = await viewer.countPixels('state-own_code', 'state-syscall');

    await viewer.page.fill('#graph-filter', 'no such name');
    assert.match(await viewer.text('#graph-empty'), /No process or thread/);

    // The ticks of the calls' events have their colour too, and are at most 13 pixels tall.
    assert.equal(own, 15 * 1200);
    assert.ok(calls >= 5 * 1200 && calls <= 18 * 1200, `${calls}`);
}

export async function followsTheme(viewer) {
    const colour = () =>
        viewer.page.$eval('#graph-canvas', (canvas) => [
            canvas.width / canvas.clientWidth,
            canvas.getContext('2d').getImageData(2, canvas.height - 2, 1, 1).data[0],
        ]);

    assert.deepEqual(await colour(), [2, 0x16]);
    await viewer.page.click('#theme');
    await viewer.settle();
    assert.deepEqual(await colour(), [2, 0xff]);

    const states = ['own_code', 'syscall', 'fault', 'irq', 'cpu_wait', 'io_wait', 'asleep'];
    for (const count of await viewer.countPixels(...states.map((key) => `state-${key}`)))
        assert.ok(count > 400);
}
followsTheme.options = { colorScheme: 'dark', deviceScaleFactor: 2 };

export async function showsProbesAlone(viewer) {
    assert.match(await viewer.text('#totals'), /probes only/);
    assert.equal(await viewer.text('#legend'), 'probe');
    await viewer.click(0.15, 'app:outer');
    assert.deepEqual(await viewer.figures('#details', 'Where its time went'), {
        'app:inner': [300, '50.0%'],
        'in no span inside it': [300, '50.0%'],
    });
    await viewer.hover(0.9, 'app:inner');
    assert.match(await viewer.text('#tooltip'), /no end was seen/);
}

export async function splitsAmongOverlaps(viewer) {
    await viewer.click(0.1, 'app:outer');
    assert.deepEqual(await viewer.figures('#details', 'Where its time went'), {
        'app:second': [500, '50.0%'],
        'app:first': [200, '20.0%'],
        'in no span inside it': [300, '30.0%'],
    });
}

export async function unfoldsDeepSpans(viewer) {
    const height = () => viewer.page.$eval('#graph-rows', (rows) => rows.scrollHeight);

    assert.ok((await height()) < 850);
    await viewer.page.mouse.click(...(await viewer.point(0.1, 4 + 12.5 * 19)));
    assert.ok((await height()) > 5000 * 19);
    await viewer.hover(0.5, 'app:level');
}

export async function foldsSleepers(viewer) {
    await viewer.hover(0.5, 'busy on CPU 0');
    assert.deepEqual(await viewer.countPixels('state-asleep'), [0]);
    await viewer.press('2', 'End', 'Enter');
    await viewer.hover(-0.05, 'sleeper 8');
    assert.ok((await viewer.countPixels('state-asleep'))[0] > 1000);
}

export async function showsManyThreads(viewer) {
    const { page } = viewer;

    await viewer.press('2', 'End');
    assert.equal(await viewer.text('#analysis-pane h2'), 'load 5099');
    assert.ok((await viewer.cells('#tree [role=option]')).length < 50);
    await viewer.press('1');
    assert.ok((await page.$eval('#graph-rows', (rows) => rows.scrollTop)) > 200000);
    await page.fill('#graph-filter', '4321');
    await viewer.hover(-0.05, 'load 4321');
    await page.fill('#graph-filter', '');
    await viewer.settle();

    const [, y] = await viewer.point(0, 12);
    await page.mouse.click(12, y);
    assert.ok((await page.$eval('#graph-rows', (rows) => rows.scrollHeight)) < 850);
}

/** At this width, 513 ns is just short of the column that it starts, and 1710 just past the end. */
export async function survivesRounding(viewer) {
    await viewer.dragOverview(0.5, 1.1);
    assert.equal(await viewer.text('#window-length'), '855 ns');
}

export async function unfoldsChosenSpan(viewer) {
    await viewer.page.fill('#graph-find', 'core');
    assert.ok((await viewer.countPixels('match'))[0] > 5000);
    await viewer.page.click('#details button:has-text("app:core")');
    await viewer.hover(0.5, 'app:core');
}

export async function splitsCutSpan(viewer) {
    await viewer.click(0.1, 'app:outer');
    assert.deepEqual(await viewer.figures('#details', 'Where its time went (in this page)'), {
        'app:inner': [300, '75.0%'],
        'in no span inside it': [100, '25.0%'],
    });
}

/** Requests of 450 ns begin every 100 ns in one thread, and end in another. */
export async function showsOverlappingRequests(viewer) {
    assert.ok((await viewer.page.$eval('#graph-rows', (rows) => rows.scrollHeight)) < 850);
    await viewer.click(0.5, 'app:job');

    const details = await viewer.text('#details');
    assert.match(details, /450 ns/);
    assert.match(details, /Began with\s*id=(\d+)\s*Ended with\s*id=\1\s*Ended in/);
    assert.doesNotMatch(details, /Inside|Spans inside it/);
}
