// Scenarios of what the page says, beside what report and dump say.

import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { readReport, sdtkit } from './commands.js';

const totalOf = (split) => Object.values(split).reduce((sum, [time]) => sum + time, 0);
const grouped = (number) => number.toLocaleString('en-US');
const ROWS = '#events [role=option]';

async function showAllRows(viewer) {
    const more = viewer.page.locator('#analysis-pane caption button');

    await viewer.settle();
    while (await more.count()) await more.first().click();
}

async function assertProcess(viewer, { pid, time, syscalls }) {
    await viewer.page.click(`#tree [role=option]:has(.process .muted:text-is("${pid}"))`);
    await showAllRows(viewer);

    const tiles = await viewer.page.$$eval('.tiles b', (all) =>
        all.map((tile) => tile.querySelector('data')?.value ?? tile.textContent),
    );
    const keys = ['scheduled', 'own_code', 'kernel', 'cpu_wait', 'io_wait', 'asleep'];
    assert.deepEqual(
        tiles,
        keys.map((key) => `${time[key] ?? 'unknown'}`),
    );
    assert.deepEqual(
        await viewer.figures('#analysis-pane', 'System calls'),
        Object.fromEntries(
            (syscalls ?? []).map(({ name, count, errors, total, scheduled }) => [
                name,
                [grouped(count), grouped(errors), total, scheduled ?? 'unknown'],
            ]),
        ),
    );
}

export async function agreesWithReport(viewer) {
    const report = readReport();

    await viewer.press('2');
    await showAllRows(viewer);

    const spans = await viewer.figures('#analysis-pane', 'Spans');
    const events = await viewer.figures('#analysis-pane', 'Events');
    assert.ok(report.spans.length > 1);
    for (const { name, count, total, self, p50, p99, max } of report.spans)
        assert.deepEqual(spans[name].slice(0, 6), [grouped(count), total, self, p50, p99, max]);
    for (const { name, count } of report.events) assert.equal(events[name][0], grouped(count));
    for (const process of report.kernel ? report.processes : [])
        await assertProcess(viewer, process);

    // The graph's own tables, too: a span that came once has the report's split.
    for (const { name, total, time } of report.spans.filter(({ count }) => count === 1)) {
        await viewer.press('1', 'Escape');
        await viewer.page.click(`#details button:text-is("${name}")`);

        const split = await viewer.figures('#details', 'Where its time went');
        assert.equal(totalOf(split), total);
        for (const [part] of time ? Object.values(split) : [])
            assert.ok(Object.values(time).includes(part));
    }
}

export async function sumsSpansAsReportDoes(viewer) {
    assert.deepEqual(
        await viewer.figures('#details', 'Spans'),
        Object.fromEntries(
            readReport().spans.map(({ name, count, total, max }) => [
                name,
                [grouped(count), total, max],
            ]),
        ),
    );
}

/** The page adds up these itself. Each of the trace's three threads is there throughout. */
export async function sumsAsReportDoes(viewer) {
    const keys = {
        asleep: 'asleep',
        'in its own code': 'own_code',
        'in system calls': 'syscall',
        'in page faults': 'fault',
        'waiting for I/O': 'io_wait',
    };

    for (const [left, right] of [
        [0.1, 0.9],
        [0.52, 0.33],
        [0.7, 0.71],
    ]) {
        await viewer.drag(await viewer.point(left, -10), await viewer.point(right, -10));

        const split = await viewer.figures('#details', 'Where all threads');
        const from = Number((await viewer.text('#details')).match(/Start 0\.(\d+) s/)[1]);
        const to = from + totalOf(split) / 3;
        const { time } = readReport(`--from=${from}ns`, `--to=${to}ns`).kernel;
        for (const [label, key] of Object.entries(keys)) assert.equal(split[label][0], time[key]);
    }
}

/** No seeded run of keys and clicks may raise an error, which withViewer() would report. */
export async function survivesRandomUse(viewer) {
    const { mouse, keyboard } = viewer.page;
    const keys = [
        ...'111234wsadffm++-0',
        'Escape',
        'Enter',
        'End',
        'ArrowUp',
        'ArrowDown',
        'ArrowLeft',
        'ArrowRight',
    ];
    const titles = new Set();
    let seed = 1;
    const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
    const anywhere = () => [below(1400), 170 + below(below(4) ? 250 : 680)];

    for (let step = 0; step < 80; step++) {
        await keyboard.press(keys[below(keys.length)]);
        if (below(4)) await mouse.click(...anywhere());
        else await viewer.drag(anywhere(), anywhere());
        titles.add(
            await viewer.page.evaluate(() => document.querySelector('#details h2')?.textContent),
        );
    }
    assert.ok(titles.size > 5);
}

export async function saysWhatIsUnknown(viewer) {
    assert.match(await viewer.text('#notices'), /System calls need root/);
    await viewer.press('2', 'End');
    assert.match(await viewer.text('.tiles'), /Scheduled 600 ns In its own code unknown/);
    assert.match(await viewer.text('.tiles'), /Waiting for I\/O unknown/);
    assert.match(await viewer.text('#analysis-pane'), /System calls Not recorded/i);
}

export async function agreesWithDump(viewer) {
    const lines = sdtkit('dump').trimEnd().split('\n');

    await viewer.press('3');

    const rows = await viewer.cells(ROWS);
    assert.equal(await viewer.text('#match-count'), `${lines.length} events`);
    assert.equal(rows.length, lines.length);
    rows.forEach(([time, cpu, process, type, size, description], i) => {
        const [name, pid] = process.split(' ');
        const place = cpu === '–' ? '' : `[${cpu}] `;

        assert.equal(
            `${time} ${name} ${pid}/${pid} ${place}${type}${description && `(${description})`}`,
            lines[i],
        );
        assert.ok(size >= 3);
    });
}
agreesWithDump.options = { viewport: { width: 1400, height: 1200 } };

export async function searches(viewer) {
    const { page } = viewer;
    const types = async () => (await viewer.cells(ROWS)).map((row) => row[3]);

    for (const [text, count] of [
        ['SYSCALL', 4],
        ['syscall stock', 2],
        ['syscall -read', 2],
        ['"closing time"', 1],
        ['"time closing"', 0],
        ['order+0x10', 1],
        ['.*', 0],
        ['result=-EPIPE', 1],
    ])
        assert.equal(await viewer.search(text), `${count} of 24 events`, text);
    await viewer.press('Enter');
    assert.equal(await viewer.text('#details h2'), 'kernel:syscall_exit_write');
    await viewer.search('');
    await page.selectOption('#type-filter', 'kernel:switch_in');
    assert.equal((await types()).length, 3);
    await page.selectOption('#cpu-filter', 'CPU 0');
    assert.equal((await types()).length, 2);
    await page.selectOption('#process-filter', 'stock 200');
    assert.equal(await viewer.text('#raw-empty'), 'No event matches.');
}

export async function keepsTextAndNumbers(viewer) {
    const { page } = viewer;
    const countMarkup = () => page.locator('img, svg, body script, b:text-is("bold")').count();

    assert.equal(await page.title(), '</title></script><script>alert(1)</script>@DATA@ – sdtkit');
    assert.match(await viewer.text('#notices'), /9,007,199,254,740,993 events were lost/);
    assert.match(await viewer.text('#notices'), /<b>bold<\/b><!--/);
    await viewer.click(0.5, 'odd:text');
    assert.match(await viewer.text('#tooltip'), /<svg\/onload=a> 5/);
    assert.match(await viewer.text('#details'), /<\/script><img src=x onerror=alert\(3\)>/);
    await viewer.press('2', 'Home');
    assert.match(await viewer.text('#analysis-pane'), /<img src=x onerror=alert\(2\)>/);
    await viewer.press('3');
    assert.deepEqual((await viewer.cells(ROWS)).map((row) => row[5]).slice(1), [
        'most=18446744073709551615, least=-9223372036854775807, address=0xffffffffffffffff',
        '<i>${alert(4)}</i>',
        'count=9007199254740993',
        sdtkit('dump', '--event=odd:text_done').match(/\((.*)\)/)[1],
    ]);
    assert.equal(await viewer.search('É日本'), '1 of 5 events');
    assert.equal(await countMarkup(), 0);
}

/** The picture would load but for the policy. It is served, since Firefox exempts local files. */
export async function forbidsLoading(viewer, faults) {
    const server = createServer((_, response) => {
        response.setHeader('Content-Type', 'image/svg+xml');
        response.end('<svg xmlns="http://www.w3.org/2000/svg"/>');
    });

    await once(server.listen(0, '127.0.0.1').unref(), 'listening');

    const refused = await viewer.page.evaluate(
        (address) =>
            new Promise((done) => {
                const image = new Image();

                document.addEventListener('securitypolicyviolation', (event) =>
                    done(event.effectiveDirective),
                );
                image.onload = () => done('nothing');
                image.src = address;
            }),
        `http://127.0.0.1:${server.address().port}/picture.svg`,
    );

    assert.equal(refused, 'img-src');
    assert.match(
        await viewer.page.getAttribute('meta[http-equiv=Content-Security-Policy]', 'content'),
        /^default-src 'none'(; [a-z-]+( '[a-z-]+'| data:)+)+$/,
    );
    await viewer.settle();
    faults.splice(0, faults.length, ...faults.filter((fault) => !fault.includes('picture.svg')));
}
forbidsLoading.options = { offline: false };

export async function showsLosses(viewer) {
    assert.ok((await viewer.countPixels('loss-event'))[0] > 100);
    for (const tab of ['1', '2', '3']) {
        await viewer.press(tab);
        assert.match(await viewer.text('#notices'), /^12 events were lost.*trace is incomplete/);
    }
    await viewer.page.click('#notices button');
    assert.match(await viewer.text('#details'), /^sdtkit:lost .*count=12/);
}

export async function namesFilters(viewer) {
    assert.match(
        await viewer.text('#notices'),
        /only the events of --pid=200\..*part of the trace/,
    );
    await viewer.hover(0.1, 'in system calls: write');
}

export async function showsNothing(viewer) {
    assert.equal(await viewer.text('#graph-empty'), 'There are no events.');
    await viewer.press('w', 'd', '+', 'ArrowRight', 'ArrowDown', 'f', '2', 'End');
    assert.match(await viewer.text('.tiles'), /Events 0 /);
    await viewer.press('3', 'End');
    assert.equal(await viewer.text('#raw-empty'), 'There are no events.');
}

export async function leadsFromHistogram(viewer) {
    const [{ name, histogram, max }] = readReport().spans;
    const bars = viewer.page.locator(`.histogram:has-text("${name}") button`);

    await viewer.press('2');
    assert.deepEqual(
        await bars.evaluateAll((all) => all.map(({ title }) => title.match(/: ([\d,]+)/)[1])),
        histogram.map(({ count }) => grouped(count)),
    );
    await bars.last().click();
    assert.equal(await viewer.text('#details h2'), name);

    assert.equal(totalOf(await viewer.figures('#details', 'Where its time went')), max);
}

/** The trace has 5000 events with serial numbers, and a page holds 2000. */
export async function offersWindows(viewer) {
    const serials = [];

    assert.match(await viewer.text('#notices'), /larger than a page.* first 2,000 of 5,000 events/);
    await viewer.press('2');
    assert.match(await viewer.text('.tiles'), /Events 5,000 /);
    for (let pageNumber = 0; ; pageNumber++) {
        for (const key of ['Home', 'End']) {
            await viewer.press('3', key);
            serials.push(Number((await viewer.text('#details')).match(/serial=(\d+)/)[1]));
        }
        if (pageNumber === 2) break;
        execSync(await viewer.text('#offer code'), { stdio: 'pipe' });
        await viewer.open(`it's a trace.html`);
    }
    assert.deepEqual(serials, [0, 1999, 2000, 3999, 4000, 4999]);

    assert.match(await viewer.text('#notices'), /a part of the trace/);
    await viewer.dragOverview(0.2, 0.4);
    assert.match(await viewer.text('#offer'), /about (9\d0|1,[01]00) events/);
    execSync(await viewer.text('#offer code'), { stdio: 'pipe' });
    await viewer.open(`it's a trace.html`);
    assert.match(await viewer.text('#totals'), /· (9\d\d|1,0\d\d) events/);
}

export async function keepsPlace(viewer) {
    const firstTime = async () => (await viewer.cells(ROWS))[0][0];

    await viewer.press('3', 'End');

    const time = await firstTime();
    await viewer.press('Escape', '1', '3');
    assert.equal(await firstTime(), time);
    await viewer.press('2', 'End', '3');
    await viewer.page.check('#within');
    await viewer.press('1');
    assert.equal(await viewer.text('#tabs [aria-selected=true]'), 'Event graph');
}

export async function holdsAMillion(viewer) {
    const last = sdtkit('dump', '--event=load:request_done').trimEnd().split('\n').at(-1);

    assert.equal(await viewer.text('#notices'), '');
    await viewer.press('3');
    await viewer.page.$eval('#events', (list) => (list.scrollTop = list.scrollHeight));

    const rows = await viewer.cells(ROWS);
    assert.ok(rows.length < 50);
    assert.equal(rows.at(-1)[0], last.split(' ')[0]);
    assert.equal(await viewer.search('serial=123456,'), '4 of 1,000,000 events');
    await viewer.press('Enter', 'Escape', ...Array(7).fill('f'));
    await viewer.hover(0.5, 'load:query_start');
    assert.match(await viewer.text('#tooltip'), /serial=123456,/);
}

export async function namesRecorder(viewer) {
    const [{ probe_share }] = readReport().spans;

    assert.equal(probe_share, 0.5);
    assert.match(await viewer.text('#notices'), /probes may have taken 50% of app:job\./);
    await viewer.click(0.2, 'app:job');
    assert.match(await viewer.text('#details'), /Recording may have taken 50\.0% of it/);
    assert.deepEqual(await viewer.figures('#details', 'Where its time went'), {
        'in its own code and probes': [1500, '75.0%'],
        'held by the recorder': [500, '25.0%'],
    });
    assert.ok((await viewer.countPixels('state-recorder'))[0] > 100);
}

/** Events were kept from 9 to 10 µs, where the trigger is, and from 19 to 21. */
export async function showsGaps(viewer) {
    assert.equal(await viewer.text('#window-length'), '1.00 µs');
    assert.match(await viewer.text('#details'), /^sdtkit:trigger .*condition=app:job > 100ns/);
    await viewer.press('0');
    assert.deepEqual(
        (await viewer.paintedText()).filter((text) => /^No events|^trigger/.test(text)).sort(),
        ['No events were kept for 9.00 µs', 'No events were kept for 9.00 µs', 'trigger'].sort(),
    );
    assert.ok((await viewer.countPixels('trigger'))[0] > 400);
}
