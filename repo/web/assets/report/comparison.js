// Across devices and datasets. Their results stand side by side and are never pooled.

function comparisonTable(entries, goal, choose) {
    const valueOf = whose => entry => entry[whose]?.metrics[goal.metric];
    const speedup = ({campaign}) => campaign.verdict.speedup;
    const place = ({campaign}) => {
        const {platform, origin} = campaign.contexts[0];
        return [
            el("button.link.name", {type: "button", onclick: () => choose(campaign)}, shortened(platform.device, 80)),
            el("small", shortened(platform.driver, 60)),
            origin !== "local" && el("small.foreign", originText(campaign.contexts[0])),
        ];
    };
    const tried = ({campaign}) => campaign.columns.id.length;
    const hasAny = valueIn => entries.some(entry => valueIn(entry));
    return card(
        "",
        dataTable({
            columns: [
                {heading: "device", wraps: true, key: entry => entry.campaign.contexts[0].platform.device, cell: place},
                hasAny(entry => entry.campaign.inputs) && {
                    heading: "input",
                    wraps: true,
                    key: entry => shortened(entry.campaign.inputs, 80),
                },
                {heading: "tried", numeric: true, key: tried, cell: entry => tried(entry).toLocaleString("en")},
                metricColumn(goal.metric, entries, valueOf("best"), `best ${goal.metric}`),
                hasAny(valueOf("standard")) && metricColumn(goal.metric, entries, valueOf("standard"), "default"),
                hasAny(speedup) && {
                    heading: "gain",
                    numeric: true,
                    key: entry => speedup(entry)?.[0],
                    cell: entry => speedup(entry) && ratioText(speedup(entry)[0]),
                },
                {
                    heading: "best configuration",
                    wide: true,
                    key: entry => entry.best && configText(entry.best.config),
                    cell: entry => entry.best && el("code", shortened(configText(entry.best.config), 120)),
                },
            ],
            rows: entries,
            pageSize: 12,
            onPick: entry => choose(entry.campaign),
        }),
    );
}

function bestValuesFigure(entries, goal) {
    const values = entries.flatMap(entry => [entry.best, entry.standard].map(row => row?.metrics[goal.metric]));
    const pointsOf = whose =>
        entries.map((entry, y) => ({x: entry[whose]?.metrics[goal.metric], y, row: entry[whose]}));
    return new PlotFigure().plot({
        title: `Best ${entries.some(entry => entry.standard) ? "and default " : ""}${goal.metric}`,
        height: Math.max(34 * entries.length + 110, 240),
        x: metricAxis(goal.metric, values),
        y: {categories: entries.map((entry, n) => `${n + 1}. ${entry.name}`)},
        series: [
            ...entries.map((_, y) => ({
                style: "dashed",
                colour: "muted",
                points: ["best", "standard"].map(whose => pointsOf(whose)[y]),
            })),
            {name: "default", style: "marked", colour: "ink", points: pointsOf("standard")},
            {name: "best", style: "marked", colour: 2, points: pointsOf("best")},
        ],
    }).element;
}

/** What it costs to take one place's winner to another. */
function transferFigure(entries, goal) {
    const visits = entries.map(from => entries.map(to => rowWith(to.campaign, from.best.config)));
    const loss = (row, {best}) => {
        const ratio = (row?.metrics[goal.metric] / best.metrics[goal.metric]) ** (goal.maximize ? -1 : 1);
        return ratio > 0 && Number.isFinite(ratio) ? ratio : null;
    };
    const travels = visits.some((line, from) => line.some((row, to) => row && to !== from));
    return (
        travels &&
        new Figure().show(
            heatMapPicture({
                title: "Each winner in the other places",
                caption:
                    "How many times worse a place’s winner does than the winner of the place where it runs. " +
                    "An empty cell was not measured, and × did not finish correctly.",
                x: {label: "run in place", categories: entries.map((_, n) => String(n + 1))},
                y: {label: "winner of", categories: entries.map((entry, n) => `${n + 1}. ${entry.name}`)},
                value: {label: "times worse", log: true},
                cells: visits.map(line => line.map((row, to) => loss(row, entries[to]))),
                markAt: (from, to) => (visits[from][to] ? "×" : ""),
            }),
        ).element
    );
}

function comparison(report, names, choose) {
    const [goal] = report.goals;
    const entries = report.campaigns.map((campaign, n) => {
        const [best, standard] = [campaign.verdict.best, campaign.verdict.standard].map(row =>
            row === null ? null : rowOf(campaign, row),
        );
        return {campaign, name: names[n], best, standard};
    });
    const plotted = entries.filter(entry => entry.best && entry.campaign.contexts.length === 1).slice(0, 16);
    return [
        comparisonTable(entries, goal, choose),
        plotted.length > 1 && [bestValuesFigure(plotted, goal), transferFigure(plotted, goal)],
    ];
}
