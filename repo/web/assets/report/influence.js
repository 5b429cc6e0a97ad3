// Which parameters matter. The metric's logarithm is fitted as a sum of terms: an effect for each parameter's value,
// and for the few pairs of parameters that act together. A search that homes in changes several parameters at once,
// and fitting them together keeps an idle one from taking its neighbour's credit.

function sumOf(values, part = value => value) {
    return values.reduce((sum, value, index) => sum + part(value, index), 0);
}

/** `level` says which of the term's effects each result gets. */
function termOf(names, level, levels) {
    const counts = new Float64Array(levels);
    level.forEach(one => ++counts[one]);
    return {names, level, counts, effects: new Float64Array(levels), freedom: counts.filter(Boolean).length - 1};
}

/** One step of backfitting: moves what the term can explain out of `rest` and into its effects. */
function refit({level, counts, effects}, rest) {
    const sums = effects.map((effect, one) => effect * counts[one]);
    for (let n = 0; n < rest.length; ++n) {
        sums[level[n]] += rest[n];
    }
    const changes = sums.map((sum, one) => sum / (counts[one] + 0.25) - effects[one]);
    for (let n = 0; n < rest.length; ++n) {
        rest[n] -= changes[level[n]];
    }
    changes.forEach((change, one) => (effects[one] += change));
}

function squaresOf({counts, effects}) {
    const centre = sumOf(effects, (effect, one) => effect * counts[one]) / sumOf(counts);
    return sumOf(effects, (effect, one) => counts[one] * (effect - centre) ** 2);
}

/** Among the first ten terms, the pair that explains most of `rest`, if it explains clearly more than chance would. */
function strongestPair(singles, rest, noise, taken) {
    let [strongest, most] = [null, 0];
    singles.slice(0, 10).forEach((a, index) =>
        singles.slice(index + 1, 10).forEach(b => {
            const levels = a.counts.length * b.counts.length;
            if (
                levels <= rest.length / 2 &&
                !taken.some(({names}) => names[0] === a.names[0] && names[1] === b.names[0])
            ) {
                const pair = termOf(
                    [...a.names, ...b.names],
                    a.level.map((one, n) => one * b.counts.length + b.level[n]),
                    levels,
                );
                pair.freedom = Math.max(1, pair.freedom - a.freedom - b.freedom);
                refit(pair, rest.slice());
                const excess = squaresOf(pair) - noise * (pair.freedom + 4 * Math.sqrt(2 * pair.freedom));
                [strongest, most] = excess > most ? [pair, excess] : [strongest, most];
            }
        }),
    );
    strongest?.effects.fill(0);
    return strongest;
}

/** [{names, share}], the greatest first: each term's variance, less what chance would give it, over the metric's. */
function influences(rows, valueOf) {
    const isPositive = rows.every(row => valueOf(row) > 0);
    const values = Float64Array.from(rows, row => (isPositive ? Math.log(valueOf(row)) : valueOf(row)));
    const mean = sumOf(values) / rows.length;
    const rest = values.map(value => value - mean);
    const unexplained = () => sumOf(rest, value => value * value);
    const total = unexplained();
    const singles = varyingParameters(rows).map(name => {
        const own = valuesOf(rows, name);
        // A parameter with many values is fitted in runs of neighbours, so that each has results to rest on.
        const levels = Math.min(own.length, Math.max(4, Math.floor(rows.length / 8)));
        const places = new Map(own.map((value, index) => [value, Math.floor((index * levels) / own.length)]));
        return termOf(
            [name],
            Int32Array.from(rows, row => places.get(row.config[name])),
            levels,
        );
    });
    for (let pass = 0; pass < 25; ++pass) {
        singles.forEach(term => refit(term, rest));
    }
    singles.sort((a, b) => squaresOf(b) - squaresOf(a));
    const terms = [...singles];
    const noise = () => unexplained() / Math.max(rows.length - 1 - sumOf(terms, term => term.freedom), 1);
    for (let pair; terms.length < singles.length + 3 && (pair = strongestPair(singles, rest, noise(), terms)); ) {
        terms.push(pair);
        refit(pair, rest);
    }
    const chance = noise();
    const explained = terms.map(term => Math.max(0, squaresOf(term) - chance * term.freedom));
    const whole = Math.max(total, sumOf(explained));
    return terms
        .map(({names}, index) => ({names, share: whole > 0 ? explained[index] / whole : 0}))
        .filter(({names, share}) => names.length === 1 || share >= 0.01)
        .sort((a, b) => b.share - a.share);
}

/** A run that was cut short took at least its deadline. Leaving it out would hide the values that do most harm. */
function influencesOf(rows, metric) {
    const valueOf = row =>
        metric === "time" && statusOf(row) === "cut_short" && row.deadline > 0 ? row.deadline : row.metrics[metric];
    const known = rows.filter(row => Number.isFinite(valueOf(row)));
    return known.length < 3 ? [] : influences(sampled(known, 20_000), valueOf);
}

function influenceFigure({goal, shares}) {
    const shown = shares.slice(0, 12);
    const explained = Math.round(100 * sumOf(shares, one => one.share));
    const bars = count => shown.flatMap(({names, share}, y) => (names.length === count ? [{x: 100 * share, y}] : []));
    return new PlotFigure().plot({
        title: `Share of the variation in ${goal.metric}`,
        caption:
            `Among the configurations tried, these explain ${explained}%. ` +
            `The rest is noise, and the interplay of further parameters.` +
            (shares.length > shown.length ? ` The first ${shown.length} of ${shares.length} are shown.` : ""),
        height: 382,
        x: {label: "share (%)"},
        y: {categories: shown.map(one => one.names.join(" with "))},
        series: [
            {name: "one parameter", style: "bars", colour: 0, points: bars(1)},
            {name: "two together", style: "bars", colour: 5, points: bars(2)},
        ],
        overlaid: true,
    }).element;
}

function parameterFigure({good, goal, shares, open}) {
    const controls = el("div.controls");
    const figure = new PlotFigure(controls);
    const valueOf = row => row.metrics[goal.metric];
    const names = shares.filter(one => one.names.length === 1).map(one => one.names[0]);

    function show(name) {
        const x = parameterAxis(name, good);
        const bestOf = rows =>
            rows.reduce((best, row) => (valueOf(row) > valueOf(best) === goal.maximize ? row : best));
        const leaders = [
            ...Map.groupBy(
                good.filter(row => !row.unacceptable),
                row => row.config[name],
            ).values(),
        ].map(bestOf);
        const pointOf = (row, n) => ({x: x.place(row, n), y: valueOf(row), row});
        refill(
            controls,
            choice(
                "Parameter",
                names.map(one => [one, one]),
                name,
                show,
            ),
        );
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

    show(names[0]);
    return figure.element;
}
