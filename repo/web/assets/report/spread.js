// Every run of the leading configurations.

function spreadFigure({good, goal, open}) {
    const metric = good.some(row => row.samples[goal.metric]?.length > 1) ? goal.metric : "time";
    const measured = good.filter(row => row.samples[metric]?.length > 0);
    if (!measured.some(row => row.samples[metric].length > 1)) {
        return null;
    }
    const ranked = some => sortedBy(some, row => row.metrics[goal.metric], goal.maximize ? -1 : 1);
    const standard = measured.find(row => row.marks?.includes("default"));
    const finalists = measured.filter(row => row.marks?.some(mark => mark !== "default"));
    const leaders = [
        ...new Set([...finalists, ...ranked(measured.filter(row => !row.unacceptable)).slice(0, 10)]),
    ].slice(0, 10);
    const best = finalists.find(row => row.marks.includes("best"));
    const controls = el("div.controls");
    const figure = new PlotFigure(controls);

    function nameOf(row) {
        const changes =
            best &&
            configText(
                Object.fromEntries(Object.entries(row.config).filter(([name, value]) => best.config[name] !== value)),
            );
        const name = row === best || row === standard ? "" : changes?.length <= 36 ? changes : row.id.slice(0, 8);
        return [row.marks?.join(", "), name].filter(Boolean).join(": ");
    }

    function show(withDefault) {
        const rows = ranked(withDefault ? [...new Set([...leaders, standard])] : leaders);
        const runs = rows.flatMap((row, y) => row.samples[metric].map((x, n) => ({x, y: y + 0.5 * jitter(n), row})));
        refill(controls, standard && !leaders.includes(standard) && toggle("with the default", withDefault, show));
        figure.plot({
            title: "Runs of the leading configurations",
            caption: `${best ? "Each is named by how it differs from the best, or by its id. " : ""}Drag to zoom.`,
            height: 30 * rows.length + 110,
            x: metricAxis(
                metric,
                runs.map(run => run.x),
            ),
            y: {categories: rows.map(nameOf)},
            onPick: open,
            series: [
                {name: "one run", style: "dots", colour: 0, points: runs},
                {
                    name: "median",
                    style: "notch",
                    colour: 1,
                    points: rows.map((row, y) => ({x: median(row.samples[metric]), y, row})),
                },
            ],
        });
    }

    // A default that is far off would squeeze the others together.
    const [low, high] = extent([...leaders, standard].map(row => row?.metrics[metric]));
    show(Boolean(standard) && high < 2 * low);
    return figure.element;
}
