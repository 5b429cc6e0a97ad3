// A program's results: filters, the Pareto plot and a table. The server gives them in pages, each quick in any store.

const PAGES_AT_ONCE = 8;

function downloadLinks(selection) {
    const link = format =>
        el(
            "a.button",
            {href: apiAddress(`results.${format.toLowerCase()}`, selection), download: ""},
            `Download ${format}`,
        );
    return el("div.group.push", link("CSV"), link("JSON"));
}

/** `seen` are results from which to offer parameters and their values. */
function filterControls(program, filters, seen, change) {
    const menu = (label, name, options) =>
        choice(label, [["", "all"], ...options], filters[name] ?? "", value => change({[name]: value}));
    const where = JSON.parse(filters.where || "{}");
    const setWhere = entries => change({where: entries.length > 0 ? JSON.stringify(Object.fromEntries(entries)) : ""});
    const settings = varyingParameters(seen).flatMap(name =>
        valuesOf(seen, name)
            .slice(0, 64)
            .map(value => [[name, value], `${name}=${valueText(value)}`]),
    );
    const remover = (text, remove) => button(`${shortened(text, 40)} ×`, remove, `Remove the filter ${text}`);
    return [
        choice("Device", [["", "all"], ...program.devices.map(name => [name, name])], filters.device ?? "", device =>
            change({device, driver: ""}),
        ),
        menu(
            "Contributor",
            "contributor",
            program.contributors.map(one => [one.source, contributorText(one)]),
        ),
        menu(
            "Status",
            "status",
            Object.entries(STATUS_TEXTS).filter(([status]) => status !== "cut_short"),
        ),
        settings.length > 0 &&
            choice("Parameter", [[null, "add a filter"], ...settings], null, setting =>
                setWhere([...Object.entries(where), setting]),
            ),
        filters.driver && remover(filters.driver, () => change({driver: ""})),
        Object.entries(where).map(([name, value]) =>
            remover(`${name}=${valueText(value)}`, () =>
                setWhere(Object.entries(where).filter(([other]) => other !== name)),
            ),
        ),
    ];
}

async function resultsTab(content, program, chosen, query) {
    const goals = [{metric: "time", maximize: false}];
    const onPick = row => location.assign(queryText({result: row.id}));
    const plot = new ParetoPlot({goals, groupOf: row => row.context.platform.device, onPick});
    const [controls, found, summary, table] = [el("div.controls"), el("div.stack"), el("div.controls"), el("div.card")];
    const extra = [
        {heading: "device", key: row => shortened(row.context.platform.device, 40)},
        {heading: "contributor", key: row => contributorText(row.context)},
    ];
    fill(content, controls, found);
    let latest;

    function draw(search) {
        const {filters, rows, next} = search;
        const more = () => whileLoading(found, () => load(search));
        refill(
            controls,
            filterControls(program, filters, rows, change => start({...filters, ...change})),
            downloadLinks({...chosen, ...filters}),
        );
        fill(
            summary,
            next
                ? [
                      el(
                          "p.toggle",
                          `The first ${counted(rows.length, "result")} found. ` +
                              `There may be more, and a download has them all.`,
                      ),
                      button("Load more", more),
                  ]
                : el(
                      "p.note",
                      rows.length > 0 ? `${counted(rows.length, "result")}.` : "No result passes these filters.",
                  ),
        );
        table.hidden = rows.length === 0;
        fill(
            table,
            rows.length > 0 &&
                resultsTable({rows, goals, extra, onPick, opener: (row, text) => resultLink(row.id, text)}),
        );
        if (!summary.isConnected) {
            fill(found, summary, plot.element, table);
        }
        plot.show(rows);
    }

    /** What the first page holds is drawn at once. */
    async function load(search) {
        for (let pages = 1; pages <= PAGES_AT_ONCE; ++pages) {
            const page = await ask("results", {...chosen, ...search.filters, limit: 2500, after: search.next});
            if (search !== latest) {
                return;
            }
            for (const row of page.results) {
                search.rows.push(
                    withoutLoneVariation({
                        ...row,
                        context: page.contexts[row.context],
                        marks: row.baseline ? ["default"] : undefined,
                    }),
                );
            }
            search.next = page.next;
            if (pages === 1 || pages === PAGES_AT_ONCE || !page.next) {
                draw(search);
            }
            if (!page.next) {
                return;
            }
        }
    }

    function start(filters) {
        history.replaceState(null, "", queryText({...chosen, view: "results", ...filters}));
        latest = {filters, rows: []};
        return whileLoading(found, () => load(latest));
    }

    const {device, driver, contributor, status, where} = query;
    await start({device, driver, contributor, status, where});
}
