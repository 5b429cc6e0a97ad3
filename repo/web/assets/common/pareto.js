// The Pareto plot, with its choice of axes.

/** The points that no other beats. `xSign` and `ySign` are 1 where lower is better, and otherwise -1. */
function paretoFront(points, xSign, ySign) {
    const front = [];
    for (const point of points.toSorted((a, b) => xSign * (a.x - b.x) || ySign * (a.y - b.y))) {
        const last = front.at(-1);
        if (!last || ySign * point.y < ySign * last.y || (point.x === last.x && point.y === last.y)) {
            front.push(point);
        }
    }
    return front;
}

/** From the least to the greatest that a run gave. */
function rangeOf(row, metric) {
    const {time_min: least, time_variation: variation} = row.metrics;
    const samples = row.samples?.[metric];
    return Array.isArray(samples) && samples.length > 1
        ? extent(samples)
        : metric === "time" && least > 0 && variation > 0
          ? [least, least * (1 + variation)]
          : null;
}

/** Logarithmic, if the values allow it and span enough to need it. */
function metricAxis(metric, values) {
    const [low, high] = extent(values);
    return {label: metric, metric, mayLog: low > 0, log: low > 0 && high / low > 8};
}

function parameterAxis(parameter, rows) {
    const values = valuesOf(rows, parameter);
    if (values.length > 24 && values.every(Number.isFinite)) {
        return {label: parameter, mayLog: values[0] > 0, place: row => row.config[parameter]};
    }
    const places = new Map(values.map((value, index) => [value, index]));
    return {
        label: parameter,
        categories: values.map(valueText),
        place: (row, n) => places.get(row.config[parameter]) + 0.5 * jitter(n),
    };
}

/** The metric to plot against the first: another objective, or else one that varies and that nearly all results have. */
function rivalMetric(rows, metrics, objectives) {
    const isTelling = metric => {
        const values = rows.map(row => row.metrics[metric]).filter(Number.isFinite);
        return values.length >= 0.9 * rows.length && values.some(value => value !== values[0]);
    };
    // The variation is a range, which grows with the number of runs, so it comes late.
    const usual = ["time", "energy", "binary_size", "build_time", "time_variation"];
    return [...objectives, ...usual, ...metrics.filter(name => !isTime(name))]
        .filter(name => name !== metrics[0] && metrics.includes(name))
        .find(name => objectives.includes(name) || isTelling(name));
}

/** `barred(point)` adds a point's variation bars, which would hide a crowd of points. */
function paretoSeries(points, front, {x, groupOf, barred}) {
    const fewBarred = (some, among) => (among.length <= 150 ? some.map(barred) : some);
    const dots = (name, some, colour) => ({name, style: "dots", colour, points: fewBarred(some, points)});
    const marked = (name, colour) => {
        const some = points.filter(point => point.row.marks?.includes(name));
        const labelled = point => ({...barred(point), label: name});
        return some.length > 3 ? dots(name, some, colour) : {name, style: "marked", colour, points: some.map(labelled)};
    };
    const acceptable = points.filter(point => !point.row.unacceptable);
    const missing = points.filter(point => point.row.unacceptable);
    const groups = [...Map.groupBy(acceptable, point => groupOf(point.row))].sort((a, b) => b[1].length - a[1].length);
    const colours = [0, 3, 4, 5, 6, 7];
    const others = groups.slice(colours.length).flatMap(([, some]) => some);
    return [
        ...groups.slice(0, colours.length).map(([name, some], index) => dots(name, some, colours[index])),
        dots("others", others, "muted"),
        dots("misses a requirement", missing, "muted"),
        {
            name: "front",
            style: "front",
            colour: 1,
            stepped: x.maximize ? "after" : "before",
            points: fewBarred(front, front),
        },
        marked("default", "ink"),
        marked("knee", 3),
        marked("best", 2),
    ];
}

class ParetoPlot {
    /** `groupOf(row)` names the series of a result, and `goals` are [{metric, maximize}]. */
    constructor({goals, groupOf, onPick}) {
        Object.assign(this, {goals, groupOf, onPick, controls: el("div.controls"), hasBars: true});
        this.figure = new PlotFigure(this.controls);
        this.element = this.figure.element;
        /** What the reader chose for each side, which outlasts a change of results: {key, log, maximize}. */
        this.chosen = {};
    }

    show(results) {
        this.rows = results.filter(row => row.status === "ok");
        this.element.hidden = this.rows.length === 0;
        if (this.rows.length > 0) {
            const objectives = this.goals.map(goal => goal.metric);
            const metrics = metricsOf(this.rows, objectives);
            const rival = rivalMetric(this.rows, metrics, objectives);
            const parameters = varyingParameters(this.rows).map(name => [`parameter:${name}`, `parameter ${name}`]);
            this.options = [...metrics.map(name => [`metric:${name}`, name]), ...parameters];
            const first = this.options[0][0];
            this.usualKeys = rival ? {x: first, y: `metric:${rival}`} : {x: parameters[0]?.[0] ?? first, y: first};
            this.draw();
        }
        return this;
    }

    axis(side) {
        const chosen = this.options.some(([key]) => key === this.chosen[side]?.key) ? this.chosen[side] : {};
        const key = chosen.key ?? this.usualKeys[side];
        const name = key.slice(key.indexOf(":") + 1);
        if (key.startsWith("parameter:")) {
            return {key, ...parameterAxis(name, this.rows), ...chosen};
        }
        const place = row => row.metrics[name];
        const maximize = this.goals.find(goal => goal.metric === name)?.maximize ?? looksLikeGain(name);
        return {key, ...metricAxis(name, this.rows.map(place)), place, maximize, ...chosen};
    }

    axisControls(side, {key, log, maximize, metric, mayLog}) {
        const change = chosen => {
            this.chosen[side] = chosen;
            this.draw();
        };
        return el(
            "div.group",
            choice(`${side.toUpperCase()} axis`, this.options, key, other => change({key: other})),
            metric && directionChoice(maximize, higher => change({key, log, maximize: higher})),
            toggle("log", Boolean(log), isOn => change({key, log: isOn, maximize}), !mayLog),
        );
    }

    draw() {
        const [x, y] = [this.axis("x"), this.axis("y")];
        const points = this.rows
            .map((row, n) => ({x: x.place(row, n), y: y.place(row, n * 1.37), row}))
            .filter(point => Number.isFinite(point.x) && Number.isFinite(point.y));
        const contenders = x.metric && y.metric ? points.filter(point => !point.row.unacceptable) : [];
        const front = paretoFront(contenders, x.maximize ? -1 : 1, y.maximize ? -1 : 1);
        const rangeOn = (axis, {row}) => axis.metric && rangeOf(row, axis.metric);
        const hasRanges = points.some(point => rangeOn(x, point) || rangeOn(y, point));
        const barred = point =>
            this.hasBars ? {...point, xRange: rangeOn(x, point), yRange: rangeOn(y, point)} : point;
        const bars = toggle("variation bars", this.hasBars, isOn => {
            this.hasBars = isOn;
            this.draw();
        });
        const best = points.find(point => point.row.marks?.includes("best"));
        const isOutshone = best && front.length > 0 && x.metric === this.goals[0].metric && front[0].x !== best.x;
        const all = counted(this.rows.length, "successful result");
        const sentences = [
            points.length < this.rows.length
                ? `${points.length.toLocaleString("en")} of ${all} have both figures.`
                : `${all}.`,
            front.length > 0 && `The front has ${counted(front.length, "point")} that no other beats on both axes.`,
            isOutshone && "The best won when the finalists were measured afresh; others may only look better.",
            hasRanges && this.hasBars && "Bars span the runs of one result.",
            "Click a point for its details, or drag to zoom.",
        ];
        refill(this.controls, this.axisControls("x", x), this.axisControls("y", y), hasRanges && bars);
        this.figure.plot({
            title: `${y.label} against ${x.label}`,
            caption: sentences.filter(Boolean).join(" "),
            height: 440,
            x,
            y,
            onPick: this.onPick,
            series: paretoSeries(points, front, {x, groupOf: this.groupOf, barred}),
        });
    }
}
