// Builds elements. A string is always a text node, so nothing from a trace can become markup.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...Child} children
 */
export function element(tag, className, ...children) {
    const made = document.createElement(tag);

    if (className) made.className = className;
    fill(made, ...children);
    return made;
}

/**
 * @param {Element} parent
 * @param {...Child} children
 */
export function fill(parent, ...children) {
    parent.replaceChildren();
    for (const child of children) if (child) parent.append(child);
}

/**
 * @template {HTMLElement} Type
 * @param {string} id
 * @param {new () => Type} type
 */
export function typedById(id, type) {
    const found = document.getElementById(id);

    if (!(found instanceof type)) throw new Error(`the page lacks its part "${id}"`);
    return found;
}

/** @param {string} id */
export const byId = (id) => typedById(id, HTMLElement);

/**
 * @param {string} className
 * @param {Child} label
 * @param {() => void} action
 */
export function button(className, label, action) {
    const made = element('button', className, label);

    made.addEventListener('click', action);
    return made;
}

/**
 * Changes a control as the user would, so that whatever listens to it follows.
 * @param {HTMLInputElement | HTMLSelectElement} control
 * @param {string | boolean} value for a menu, a value that it lacks chooses its first entry
 */
export function setControl(control, value) {
    const property = typeof value === 'boolean' ? 'checked' : 'value';

    if (Reflect.get(control, property) === value) return;
    Reflect.set(control, property, value);
    if (control instanceof HTMLSelectElement && control.selectedIndex < 0)
        control.selectedIndex = 0;
    control.dispatchEvent(new Event('input', { bubbles: true }));
}

/**
 * Fills a menu, and returns a function that gives the chosen value. The first entry is the default.
 * @template Value
 * @param {string} id
 * @param {[string, Value][]} choices
 */
export function menu(id, choices) {
    const select = typedById(id, HTMLSelectElement);

    choices.forEach(([label], i) => select.add(new Option(label, i ? label : '')));
    return () => choices[select.selectedIndex][1];
}

/** @param {string} colour */
export function swatch(colour) {
    const made = element('i', 'swatch');

    made.style.background = colour;
    return made;
}

/**
 * @param {string} title
 * @param {...Child} children
 */
export const section = (title, ...children) =>
    element('section', '', element('h3', '', title), ...children);

/** @param {([string, Child] | null | false)[]} pairs names and values; empty ones are left out */
export function facts(pairs) {
    const list = element('dl', 'facts');

    for (const pair of pairs)
        if (pair && pair[1]) list.append(element('dt', '', pair[0]), element('dd', '', pair[1]));
    return list;
}

/**
 * A table with names in the first column and figures in the others. It shows `limit` rows, and a
 * button for more.
 * @template Item
 * @param {Child[]} headings
 * @param {Item[]} items
 * @param {(item: Item) => Child[]} cellsOf
 */
export function table(headings, items, cellsOf, limit = 12) {
    const body = element('tbody', '');
    const more = element('caption', '');
    const made = element('table', 'figures', more, body);

    /** @param {number} count */
    function grow(count) {
        for (const item of items.slice(body.rows.length, count))
            body.append(element('tr', '', ...cellsOf(item).map((cell) => element('td', '', cell))));

        const rest = items.length - body.rows.length;
        fill(
            more,
            rest > 0 &&
                button('link', `${rest.toLocaleString('en-US')} more…`, () => grow(count + 500)),
        );
    }

    if (headings.length)
        made.createTHead().append(element('tr', '', ...headings.map((h) => element('th', '', h))));
    grow(items.length === limit + 1 ? limit + 1 : limit);
    return made;
}

/**
 * Returns a function that schedules `work` for the next frame. Many calls run `work` only once.
 * @param {() => void} work
 */
export function oncePerFrame(work) {
    let isDue = false;

    return () => {
        if (isDue) return;
        isDue = true;
        requestAnimationFrame(() => {
            isDue = false;
            work();
        });
    };
}

/**
 * Follows the drag that the `start` event began, even when the pointer leaves the element.
 * @param {PointerEvent} start
 * @param {(event: PointerEvent) => void} move called for each move, once past a few pixels
 * @param {() => void} [click] called on release, if the pointer never moved that far
 */
export function drag(start, move, click) {
    const target = /** @type {HTMLElement} */ (start.currentTarget);
    const ended = new AbortController();
    const { signal } = ended;
    let hasMoved = false;

    target.setPointerCapture(start.pointerId);
    target.addEventListener(
        'pointermove',
        (event) => {
            hasMoved ||= Math.hypot(event.x - start.x, event.y - start.y) > 3;
            if (hasMoved) move(event);
        },
        { signal },
    );
    target.addEventListener('pointerup', () => hasMoved || click?.(), { signal });
    target.addEventListener('lostpointercapture', () => ended.abort(), { signal });
}
