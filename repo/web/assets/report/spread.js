// Every run of the leading configurations, and of the default.

function spreadFigure({good, goal, open}) {
    const metric = good.some(row => row.samples[goal.metric]?.length > 1) ? goal.metric : "time";
    const measured = good.filter(row => row.samples[metric]?.length > 0);
    if (!measured.some(row => row.samples[metric].length > 1)) {
        return null;
    }
    const ranked = some => sortedBy(some, row => row.metrics[goal.metric], goal.maximize ? -1 : 1);
    const marked = measured.filter(row => row.marks).slice(0, 12);
    const rows = ranked([...new Set([...marked, ...ranked(measured.filter(row => !row.unacceptable)).slice(0, 10)])].slice(0, 12));
    const varying = varyingParameters(rows);
    const nameOf = row => {
        const brief = configText(Object.fromEntries(varying.map(name => [name, row.config[name]])));
        return [row.marks?.join(", "), brief.length <= 36 && varying.length > 0 ? brief : row.id.slice(0, 8)].filter(Boolean).join(": ");
    };
    const runs = rows.flatMap((row, y) => row.samples[metric].map((x, n) => ({x, y: y + 0.5 * jitter(n), row})));
    const x = metricAxis(metric, runs.map(run => run.x));
    return new PlotFigure().plot({
        title: `Runs of the leading configurations`,
        caption: "Finalists were measured again in rotated rounds, so they have more runs. Drag to zoom.",
        height: 30 * rows.length + 110,
        x: {...x, log: x.mayLog && extent(runs.map(run => run.x)).reduce((low, high) => high / low) > 3},
        y: {categories: rows.map(nameOf)},
        onPick: open,
        series: [
            {name: "one run", style: "dots", colour: 0, points: runs},
            {name: "median", style: "notch", colour: 1, points: rows.map((row, y) => ({x: row.metrics[metric], y, row}))},
        ],
    }).element;
}
