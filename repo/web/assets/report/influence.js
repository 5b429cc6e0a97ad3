// Which parameters matter.

/**
 * Fits the metric's logarithm as a sum of one effect for each parameter's value, by backfitting. A search that homes in
 * changes several parameters together, and fitting them together keeps an idle one from taking its neighbour's credit.
 * Returns [{name, share}], the greatest first: the variance of each effect, less what chance alone would give it, over
 * that of the metric.
 */
function influences(allRows, valueOf) {
    const rows = sampled(allRows, 20_000);
    const isPositive = rows.every(row => valueOf(row) > 0);
    const rest = Float64Array.from(rows, row => (isPositive ? Math.log(valueOf(row)) : valueOf(row)));
    const mean = rest.reduce((sum, value) => sum + value, 0) / rows.length;
    rest.forEach((value, n) => (rest[n] = value - mean));
    const squares = () => rest.reduce((sum, value) => sum + value * value, 0);
    const total = squares();
    const terms = varyingParameters(rows).map(name => {
        const values = valuesOf(rows, name);
        // A parameter with many values is fitted in runs of neighbours, so that each has results to rest on.
        const levels = Math.min(values.length, Math.max(4, Math.floor(rows.length / 8)));
        const places = new Map(values.map((value, index) => [value, Math.floor((index * levels) / values.length)]));
        const level = Int32Array.from(rows, row => places.get(row.config[name]));
        const counts = new Float64Array(levels);
        level.forEach(one => ++counts[one]);
        return {name, level, counts, effects: new Float64Array(levels)};
    });
    for (let pass = 0; pass < 25; ++pass) {
        for (const {level, counts, effects} of terms) {
            const sums = effects.map((effect, one) => effect * counts[one]);
            for (let n = 0; n < rows.length; ++n) {
                sums[level[n]] += rest[n];
            }
            const changes = sums.map((sum, one) => sum / (counts[one] + 0.25) - effects[one]);
            for (let n = 0; n < rows.length; ++n) {
                rest[n] -= changes[level[n]];
            }
            changes.forEach((change, one) => (effects[one] += change));
        }
    }
    const freedom = terms.reduce((left, term) => left - (term.counts.length - 1), rows.length - 1);
    const noise = squares() / Math.max(freedom, 1);
    const explained = terms.map(({counts, effects}) => {
        const centre = effects.reduce((sum, effect, one) => sum + effect * counts[one], 0) / rows.length;
        return Math.max(0, effects.reduce((sum, effect, one) => sum + counts[one] * (effect - centre) ** 2, 0) - noise * (counts.length - 1));
    });
    const whole = Math.max(total, explained.reduce((sum, one) => sum + one, 0));
    return terms.map(({name}, index) => ({name, share: whole > 0 ? explained[index] / whole : 0})).sort((a, b) => b.share - a.share);
}

/** A run that was cut short took at least its deadline. Leaving it out would hide the values that do most harm. */
function influencesOf(rows, metric) {
    const valueOf = row => (metric === "time" && statusOf(row) === "cut_short" && row.deadline > 0 ? row.deadline : row.metrics[metric]);
    const known = rows.filter(row => Number.isFinite(valueOf(row)));
    return known.length < 3 ? [] : influences(known, valueOf);
}

function influenceFigure({goal, shares}) {
    const shown = shares.slice(0, 12);
    const explained = Math.round(100 * shares.reduce((sum, one) => sum + one.share, 0));
    return new PlotFigure().plot({
        title: `Share of the variation in ${goal.metric}`,
        caption: `Among the configurations tried, the parameters explain ${explained}% one by one. The rest is their interplay, and noise.`
            + (shares.length > shown.length ? ` These are the first ${shown.length} of ${shares.length}.` : ""),
        height: 382,
        x: {label: "share (%)"},
        y: {categories: shown.map(one => one.name)},
        series: [{style: "bars", points: shown.map(({share}, y) => ({x: 100 * share, y}))}],
    }).element;
}

function parameterFigure({good, goal, shares, open}) {
    const controls = el("div.controls");
    const figure = new PlotFigure(controls);
    const valueOf = row => row.metrics[goal.metric];

    function show(name) {
        const x = parameterAxis(name, good);
        const bestOf = rows => rows.reduce((best, row) => (valueOf(row) > valueOf(best) === goal.maximize ? row : best));
        const leaders = [...Map.groupBy(good.filter(row => !row.unacceptable), row => row.config[name]).values()].map(bestOf);
        const pointOf = (row, n) => ({x: x.place(row, n), y: valueOf(row), row});
        refill(controls, choice("Parameter", shares.map(one => [one.name, one.name]), name, show));
        figure.plot({
            title: `${goal.metric} by ${name}`,
            caption: "Each dot is a configuration. The line joins the best that each value reached.",
            height: 320,
            x,
            y: metricAxis(goal.metric, good.map(valueOf)),
            onPick: open,
            series: [
                {style: "dots", colour: 0, points: good.map(pointOf)},
                {style: "line", colour: 1, points: leaders.map(row => pointOf(row, 0)).sort((a, b) => a.x - b.x)},
            ],
        });
    }

    show(shares[0].name);
    return figure.element;
}
