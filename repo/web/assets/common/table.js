// A column is {heading, key, cell, numeric, wraps, wide}: `key(row)` is what it sorts by, and `cell(row)` what it
// shows if that is something else. A row without a key comes last either way.

function sortedBy(rows, key, direction) {
    const keys = rows.map(key);
    const isMissing = value => value === undefined || value === null || value === "" || Number.isNaN(value);
    const known = [...keys.keys()].filter(index => !isMissing(keys[index]));
    // Collating is slow, so each distinct text is ranked once.
    const texts = [...new Set(keys.filter(value => typeof value !== "number"))];
    const plain = (a, b) => (a < b ? -1 : 1);
    const ranks = new Map(texts.sort(texts.length > 5000 ? plain : compareValues).map((text, rank) => [text, rank]));
    const numbers = Float64Array.from(keys, value => ranks.get(value) ?? value);
    known.sort((a, b) => direction * (numbers[a] - numbers[b]));
    return known.map(index => rows[index]).concat(rows.filter((_, index) => isMissing(keys[index])));
}

/**
 * Sortable and paged. With `searchText(row)` it has a search box, and with `onPick(row)` its rows can be clicked. On a
 * phone it scrolls sideways, unless it `folds` each row into several lines.
 */
function dataTable({columns: given, rows, pageSize = 20, searchText, searchHint, onPick, sortedOn = {}, folds}) {
    const columns = given.filter(Boolean);
    const state = {...sortedOn, page: 0, words: [], ordered: rows, shown: rows};
    const [body, pager] = [el("tbody"), el("div.pager")];
    const classOf = column => (column.numeric ? ".number" : column.wide ? ".wraps.wide" : column.wraps ? ".wraps" : "");
    const headings = columns.map(column =>
        el(
            `th${classOf(column)}`,
            {scope: "col"},
            button(column.heading, () => {
                sort(column, state.column === column ? -state.direction : 1);
            }),
        ),
    );
    const texts = new Map();

    function rowElement(row) {
        const cells = columns.map(column => el(`td${classOf(column)}`, (column.cell ?? column.key)(row)));
        cells.forEach((cell, index) => (cell.dataset.heading = printable(columns[index].heading)));
        const onclick = event => event.target.closest("a, button") || !getSelection().isCollapsed || onPick(row);
        return onPick ? el("tr.pickable", {onclick}, cells) : el("tr", cells);
    }

    function turnTo(page) {
        const [first, total] = [page * pageSize, state.shown.length];
        const last = Math.min(first + pageSize, total);
        fill(body, state.shown.slice(first, last).map(rowElement));
        const step = (text, to) =>
            Object.assign(
                button(text, () => turnTo(to)),
                {disabled: to < 0 || to * pageSize >= total},
            );
        const range = `${(first + 1).toLocaleString("en")}–${last.toLocaleString("en")} of ${total.toLocaleString("en")}`;
        refill(
            pager,
            total === 0
                ? el("span", "Nothing matches.")
                : total > pageSize && [el("span", range), step("Previous", page - 1), step("Next", page + 1)],
        );
    }

    /** A word with "=" must match whole, so that WG=1 does not find WG=16. */
    function search(words) {
        state.words = words;
        const needles = words.map(word => (/=./.test(word) ? ` ${word} ` : word));
        const textOf = row => texts.get(row) ?? texts.set(row, ` ${searchText(row)} `.toLowerCase()).get(row);
        state.shown =
            words.length === 0
                ? state.ordered
                : state.ordered.filter(row => needles.every(needle => textOf(row).includes(needle)));
        turnTo(0);
    }

    function sort(column, direction) {
        Object.assign(state, {column, direction, ordered: column ? sortedBy(rows, column.key, direction) : rows});
        headings.forEach((heading, index) =>
            heading.setAttribute(
                "aria-sort",
                columns[index] !== column ? "none" : direction > 0 ? "ascending" : "descending",
            ),
        );
        search(state.words);
    }

    sort(state.column, state.direction);
    const box =
        searchText &&
        el("input", {
            type: "search",
            placeholder: searchHint,
            "aria-label": "Search the table",
            oninput: () => search(box.value.toLowerCase().split(" ").filter(Boolean)),
        });
    const table = el(folds ? "table.folds" : "table", el("thead", el("tr", headings)), body);
    return el("div.table", box, el("div.scroll", table), pager);
}

/** All its figures in one unit, which the heading names. */
function metricColumn(metric, rows, valueOf = row => row.metrics[metric], label = metric) {
    const key = row => (Number.isFinite(valueOf(row)) ? valueOf(row) : undefined);
    const unit = unitOf(metric, median(sampled(rows, 500).map(key).filter(Number.isFinite)));
    const cell = row => (key(row) === undefined ? "" : numberText(key(row) / unit.factor));
    return {heading: withUnit(label, unit), numeric: true, key, cell};
}

/** One for each parameter that varies, or one for all if they are many. */
function configColumns(rows) {
    const names = varyingParameters(rows);
    if (names.length === 0 || names.length > 12) {
        const key = row => configText(row.config);
        return [{heading: "configuration", wide: true, key, cell: row => el("code", shortened(key(row), 160))}];
    }
    return names.map(name => {
        const key = row => (Object.hasOwn(row.config, name) ? row.config[name] : undefined);
        const cell = row => el("code", shortened(valueText(key(row)), 40));
        return {heading: shortened(name, 30), numeric: typeof key(rows[0]) === "number", key, cell};
    });
}

/** Results, best first on the first of `goals`. `opener(row, text)` makes the link to one. */
function resultsTable({rows, goals, opener, onPick, extra = [], pageSize, searchable = true}) {
    const present = metricsOf(sampled(rows, 2000), []);
    const names = [...new Set([...goals.map(goal => goal.metric), "time", "time_variation"])].filter(name =>
        present.includes(name),
    );
    const metrics = names.map(metric => metricColumn(metric, rows));
    const status = row => [
        statusBadge(statusOf(row)),
        row.marks?.map(mark => badge(mark, "accent")),
        row.unacceptable && badge("misses a requirement"),
    ];
    const words = row => [
        row.id,
        STATUS_TEXTS[statusOf(row)],
        configText(row.config),
        ...(row.marks ?? []),
        ...extra.map(column => column.key(row)),
    ];
    return dataTable({
        columns: [
            {heading: "id", key: row => row.id, cell: row => opener(row, row.id.slice(0, 8))},
            {heading: "status", key: statusOf, cell: status},
            ...metrics,
            ...configColumns(rows),
            ...extra,
        ],
        rows,
        pageSize,
        onPick,
        searchText: searchable && (row => words(row).join(" ")),
        searchHint: "Search: NAME=VALUE, a status, an id",
        sortedOn: {column: metrics[0], direction: goals[0].maximize ? -1 : 1},
    });
}
