// The best result for each pair of two parameters' values. It opens with those that size the work-group, or else
// with those that matter most.

function workSizeFigure({rows, good, goal, shares, report, open}) {
    const mostValues = 128;
    const values = new Map(varyingParameters(rows).map(name => [name, valuesOf(rows, name)]));
    const names = [...new Set([...report.workSizes, ...shares.flatMap(one => one.names)])].filter(
        name => values.get(name)?.length <= mostValues,
    );
    if (names.length < 2 || good.length === 0) {
        return null;
    }
    const controls = el("div.controls");
    const figure = new Figure(controls);
    const valueOf = row => row?.metrics[goal.metric];
    const counts = row => Number.isFinite(valueOf(row)) && !row.unacceptable;
    const merit = row => (counts(row) ? (goal.maximize ? 1 : -1) * valueOf(row) : -Infinity);

    function show(across, up) {
        const [columns, lines] = [across, up].map(
            name => new Map(values.get(name).map((value, index) => [value, index])),
        );
        const leaders = Array.from(lines, () => Array(columns.size).fill(null));
        for (const row of rows) {
            const [line, column] = [leaders[lines.get(row.config[up])], columns.get(row.config[across])];
            line[column] = line[column] === null || merit(row) > merit(line[column]) ? row : line[column];
        }
        const cells = leaders.map(line => line.map(row => (counts(row) ? valueOf(row) : null)));
        const options = names.map(name => [name, name]);
        const outcome = row => (row.unacceptable ? "misses a requirement" : STATUS_TEXTS[statusOf(row)]);
        refill(
            controls,
            choice("Across", options, across, name => show(name, name === up ? across : up)),
            choice("Up", options, up, name => show(name === across ? up : across, name)),
        );
        figure.show(
            heatMapPicture({
                title: `Best ${goal.metric} by ${across} and ${up}`,
                caption:
                    "Each cell is the best over the other parameters, and a stronger colour is better. " +
                    "An empty cell was not tried. " +
                    "In one with ×, all that was tried failed, was cut short or missed a requirement.",
                x: {label: across, categories: values.get(across).map(valueText)},
                y: {label: up, categories: values.get(up).map(valueText), upwards: true},
                value: {label: goal.metric, metric: goal.metric, log: true},
                maximize: goal.maximize,
                cells,
                markAt: (line, column) => (leaders[line][column] ? "×" : ""),
                noteAt: (line, column) =>
                    leaders[line][column]
                        ? `${outcome(leaders[line][column])}: ${configText(leaders[line][column].config)}`
                        : "not tried",
                onPick: (line, column) => leaders[line][column] && open(leaders[line][column]),
            }),
        );
    }

    show(names[0], names[1]);
    return figure.element;
}
