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
    return Array.isArray(samples) && samples.length > 1 ? extent(samples)
         : metric === "time" && least > 0 && variation > 0 ? [least, least * (1 + variation)]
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
    return {label: parameter, categories: values.map(valueText), place: (row, n) => places.get(row.config[parameter]) + 0.5 * jitter(n)};
}

class ParetoPlot {
    /** `groupOf(row)` names the series of a result, and `goals` are [{metric, maximize}]. */
    constructor({goals, groupOf, onPick}) {
        Object.assign(this, {goals, groupOf, onPick, controls: el("div.controls"), hasBars: true});
        this.figure = new PlotFigure(this.controls);
        this.element = this.figure.element;
    }

    /** The axes stay as the reader chose them. */
    show(results) {
        this.rows = results.filter(row => row.status === "ok");
        this.element.hidden = this.rows.length === 0;
        if (this.rows.length > 0) {
            const isTelling = metric => {
                const values = this.rows.map(row => row.metrics[metric]).filter(Number.isFinite);
                return values.length >= 0.9 * this.rows.length && values.some(value => value !== values[0]);
            };
            const goals = this.goals.map(goal => goal.metric);
            const metrics = metricsOf(this.rows, goals);
            const rival = [...goals.slice(1), "time", "energy", "binary_size", "time_variation", "build_time", ...metrics.filter(name => !isTime(name))]
                .find(name => name !== metrics[0] && metrics.includes(name) && (goals.includes(name) || isTelling(name)));
            const parameters = varyingParameters(this.rows).map(name => [`parameter:${name}`, `parameter ${name}`]);
            this.options = [...metrics.map(name => [`metric:${name}`, name]), ...parameters];
            const first = this.options[0][0];
            const [x, y] = rival ? [first, `metric:${rival}`] : [parameters[0]?.[0] ?? first, first];
            const kept = (axis, otherwise) => (axis?.isChosen && this.options.some(([key]) => key === axis.key) ? {...axis, ...this.axis(axis.key), log: axis.log, maximize: axis.maximize} : this.axis(otherwise));
            this.axes = {x: kept(this.axes?.x, x), y: kept(this.axes?.y, y)};
            this.draw();
        }
        return this;
    }

    axis(key) {
        const name = key.slice(key.indexOf(":") + 1);
        if (key.startsWith("parameter:")) {
            return {key, ...parameterAxis(name, this.rows)};
        }
        const place = row => row.metrics[name];
        const maximize = this.goals.find(goal => goal.metric === name)?.maximize ?? looksLikeGain(name);
        return {key, ...metricAxis(name, this.rows.map(place)), place, maximize};
    }

    axisControls(side) {
        const axis = this.axes[side];
        const change = changed => {
            this.axes[side] = {...changed, isChosen: true};
            this.draw();
        };
        return el("div.group",
            choice(`${side.toUpperCase()} axis`, this.options, axis.key, key => change(this.axis(key))),
            axis.metric && choice("Better", [[false, "lower"], [true, "higher"]], axis.maximize, maximize => change({...axis, maximize})),
            toggle("log", Boolean(axis.log), log => change({...axis, log}), !axis.mayLog));
    }

    draw() {
        const {x, y} = this.axes;
        const points = this.rows.map((row, n) => ({x: x.place(row, n), y: y.place(row, n * 1.37), row}))
            .filter(point => Number.isFinite(point.x) && Number.isFinite(point.y));
        const hasFront = x.metric && y.metric;
        const front = hasFront ? paretoFront(points.filter(point => !point.row.unacceptable), x.maximize ? -1 : 1, y.maximize ? -1 : 1) : [];
        const barred = point => (this.hasBars ? {...point, xRange: x.metric && rangeOf(point.row, x.metric), yRange: y.metric && rangeOf(point.row, y.metric)} : point);
        const hasRanges = points.some(({row}) => [x, y].some(axis => axis.metric && rangeOf(row, axis.metric)));
        const groups = [...Map.groupBy(points, point => (point.row.unacceptable ? null : this.groupOf(point.row)))].sort((a, b) => b[1].length - a[1].length);
        const named = groups.filter(([name]) => name !== null);
        const colours = [0, 3, 4, 5, 6, 7];
        const dots = (name, some, colour) => ({name, style: "dots", colour, points: points.length <= 150 ? some.map(barred) : some});
        const marked = (name, colour) => {
            const some = points.filter(point => point.row.marks?.includes(name));
            return {name, style: some.length > 3 ? "dots" : "marked", colour, points: some.map(point => (some.length > 3 ? point : {...barred(point), label: name}))};
        };
        refill(this.controls, this.axisControls("x"), this.axisControls("y"), hasRanges && toggle("variation bars", this.hasBars, on => {
            this.hasBars = on;
            this.draw();
        }));
        this.figure.plot({
            title: `${y.label} against ${x.label}`,
            caption: [
                points.length < this.rows.length ? `${points.length.toLocaleString("en")} of ${counted(this.rows.length, "successful result")} have both figures.` : `${counted(points.length, "successful result")}.`,
                hasFront && `The front joins the ${front.length === 1 ? "one" : front.length} that no other beats on both axes.`,
                hasRanges && this.hasBars && "Bars span the runs of one result.",
                "Click a point for its details, or drag to zoom.",
            ].filter(Boolean).join(" "),
            height: 440,
            x,
            y,
            onPick: this.onPick,
            series: [
                ...named.slice(0, colours.length).map(([name, some], index) => dots(name, some, colours[index])),
                dots("others", named.slice(colours.length).flatMap(([, some]) => some), "muted"),
                dots("misses a requirement", groups.find(([name]) => name === null)?.[1] ?? [], "muted"),
                {name: "front", style: "front", colour: 1, stepped: x.maximize ? "after" : "before", points: front.length <= 150 ? front.map(barred) : front},
                marked("default", "ink"),
                marked("knee", 3),
                marked("best", 2),
            ],
        });
    }
}
