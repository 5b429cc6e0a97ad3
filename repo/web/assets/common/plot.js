// A plot is {title, caption, height, x, y, series, thresholds, overlaid, onPick}, with axes as in axes.js. Unless
// it is `overlaid`, the bars of one category stand side by side.
// A series is {name, style, colour, points}; the styles are those of tuner/report/document.hpp, and "notch".
// A point is {x, y, label, xRange, yRange, row}. A threshold is {axis, at, label}.

/** Of many points, one for each few pixels in view: the picture is the same, and drawn far sooner. */
function thinned(points, plot, bounds) {
    if (points.length <= 5000) {
        return points;
    }
    const placer = (key, cells) => {
        const there = plot[key].log ? Math.log : Number;
        const [low, high] = bounds[key].map(there);
        return point => Math.floor(((there(point[key]) - low) / (high - low)) * cells);
    };
    const [columns, rows] = [220, 100];
    const [columnOf, rowOf] = [placer("x", columns), placer("y", rows)];
    const taken = new Uint8Array(columns * rows);
    return points.filter(point => {
        const [column, row] = [columnOf(point), rowOf(point)];
        const cell = row * columns + column;
        return column >= 0 && column < columns && taken[cell] === 0 && (taken[cell] = 1);
    });
}

function datasetOf(series, plot, bounds, theme, width) {
    const {colour, points} = series;
    const crowded = points.length > 400;
    // With `segment`, Chart.js draws lines on the context itself, where SvgCanvas sees them.
    const line = {showLine: true, borderWidth: 2, segment: {}, pointRadius: points.length > 60 ? 0 : 3, order: 2};
    const abreast = plot.overlaid ? 1 : plot.series.filter(other => other?.style === "bars").length;
    const slot = plot.y.categories ? plot.height / plot.y.categories.length : width / (plot.x.categories?.length ?? 1);
    const looks = {
        dots: {
            pointRadius: crowded ? 2.5 : 3.5,
            borderWidth: 0,
            backgroundColor: translucent(colour, crowded ? 0.4 : 0.62),
            order: 3,
        },
        line,
        dashed: {...line, borderDash: [6, 4], borderWidth: 1.5, pointBackgroundColor: theme.paper},
        front: {...line, stepped: series.stepped ?? "before", pointRadius: points.length > 150 ? 2 : 4},
        marked: {
            pointStyle: "rectRot",
            pointRadius: 8,
            pointHoverRadius: 9,
            borderColor: theme.paper,
            borderWidth: 1.5,
            order: 1,
        },
        notch: {
            pointStyle: "line",
            rotation: plot.y.categories ? 90 : 0,
            pointRadius: 9,
            pointHoverRadius: 9,
            borderWidth: 2.5,
            hoverBorderWidth: 3,
            order: 1,
        },
        bars: {
            type: "bar",
            indexAxis: plot.y.categories ? "y" : "x",
            grouped: !plot.overlaid,
            categoryPercentage: Math.min(0.8, (56 * abreast) / slot),
            order: 4,
        },
    };
    const ordered = series.style === "front" ? points.toSorted((a, b) => a.x - b.x) : points;
    return {
        label: shortened(series.name ?? "", 44),
        data: series.style === "dots" ? thinned(points, plot, bounds) : ordered,
        backgroundColor: colour,
        borderColor: colour,
        pointHitRadius: 5,
        clip: 9,
        ...looks[series.style],
    };
}

/** Calls `visit(point, x, y, series)` for the points of the series that the reader has not hidden. */
function forEachDrawn(chart, allSeries, visit) {
    allSeries.forEach((series, index) => {
        const points = chart.data.datasets[index].data;
        if (chart.isDatasetVisible(index)) {
            chart.getDatasetMeta(index).data.forEach(({x, y}, n) => visit(points[n], x, y, series));
        }
    });
}

function drawRanges(chart, allSeries, theme) {
    const {ctx, scales} = chart;
    Chart.helpers.clipArea(ctx, chart.chartArea);
    forEachDrawn(chart, allSeries, (point, x, y, series) => {
        const colour =
            series.style === "bars" ? theme.ink : translucent(series.colour, series.style === "dots" ? 0.35 : 0.8);
        if (point.xRange) {
            const ends = point.xRange.map(end => scales.x.getPixelForValue(end));
            drawLine(ctx, colour, [], [ends[0], y], [ends[1], y]);
            ends.forEach(end => drawLine(ctx, colour, [], [end, y - 3], [end, y + 3]));
        }
        if (point.yRange) {
            const ends = point.yRange.map(end => scales.y.getPixelForValue(end));
            drawLine(ctx, colour, [], [x, ends[0]], [x, ends[1]]);
            ends.forEach(end => drawLine(ctx, colour, [], [x - 3, end], [x + 3, end]));
        }
    });
    Chart.helpers.unclipArea(ctx);
}

/** Thresholds with their labels, and the labels of marked points, each where it covers no other. */
function drawLabels(chart, allSeries, thresholds, theme) {
    const {ctx, scales, chartArea: area} = chart;
    const taken = [];
    const label = (text, x, y, colour) => {
        ctx.font = `bold 12px ${theme.font}`;
        const width = ctx.measureText(text).width;
        const places = [-12, 13, -26, 27].flatMap(down => [
            [x + 8, y + down],
            [x - 8 - width, y + down],
        ]);
        const inside = places.filter(
            ([left, middle]) =>
                left > area.left && left + width < area.right && middle > area.top + 5 && middle < area.bottom - 5,
        );
        const isFree = ([left, middle]) =>
            taken.every(box => left > box.right || left + width < box.left || Math.abs(middle - box.middle) > 13);
        const [left, middle] = inside.find(isFree) ?? inside[0] ?? places[0];
        taken.push({left, right: left + width, middle});
        drawText(ctx, theme, text, left, middle, {colour, bold: true, halo: true});
    };
    ctx.save();
    for (const {axis, at, label: text} of thresholds) {
        const pixel = scales[axis].getPixelForValue(at);
        const ends =
            axis === "x"
                ? [
                      [pixel, area.bottom],
                      [pixel, area.top],
                  ]
                : [
                      [area.left, pixel],
                      [area.right, pixel],
                  ];
        if (at >= scales[axis].min && at <= scales[axis].max) {
            drawLine(ctx, theme.faint, [5, 4], ...ends);
            label(shortened(text, 50), ...ends[1], theme.faint);
        }
    }
    forEachDrawn(chart, allSeries, (point, x, y, series) => {
        if (series.style === "marked" && point.label && chart.isPointInArea({x, y})) {
            label(shortened(point.label, 36), x, y, series.colour);
        }
    });
    ctx.restore();
}

function plotConfig(plot, zoomed, theme, width) {
    const fits = (key, value) => Number.isFinite(value) && (value > 0 || !plot[key].log);
    const allSeries = plot.series
        .filter(Boolean)
        .map((series, index) => ({
            ...series,
            colour: theme[series.colour] ?? theme.series[(series.colour ?? index) % theme.series.length],
            points: series.points.filter(point => fits("x", point.x) && fits("y", point.y)),
        }))
        .filter(series => series.points.length > 0);
    const thresholds = (plot.thresholds ?? []).filter(Boolean);
    const [bounds, scales] = [{}, {}];
    for (const key of ["x", "y"]) {
        const values = [];
        const others = thresholds.filter(threshold => threshold.axis === key).map(threshold => threshold.at);
        for (const series of allSeries) {
            for (const point of series.points) {
                values.push(point[key]);
                point[`${key}Range`]?.forEach(end => others.push(end));
            }
        }
        const hasBars = allSeries.some(series => series.style === "bars");
        bounds[key] = (!plot[key].categories && zoomed?.[key]) || boundsOf(plot[key], values.concat(others), hasBars);
        const length = (key === "x" ? width : plot.height) - 70;
        scales[key] = scaleOptions(plot[key], bounds[key], values, {theme, length, upright: key === "y", width});
    }
    const linesOf = (point, dataset) => [
        ...wrapped(point.label || dataset.label, 48, 4).filter(Boolean),
        ...(point.row ? wrapped(configText(point.row.config), 48, 5) : []),
        ...["x", "y"].map(key =>
            [shortened(plot[key].label ?? "", 30), positionText(plot[key], point[key])].filter(Boolean).join(": "),
        ),
    ];
    const rowAt = (hits, chart) =>
        hits[0] && plot.onPick && chart.data.datasets[hits[0].datasetIndex].data[hits[0].index].row;
    const legend = {
        display: allSeries.filter(series => series.name).length > 1,
        align: "end",
        labels: {
            color: theme.ink,
            font: {family: theme.font, size: 12},
            usePointStyle: true,
            boxWidth: 8,
            boxHeight: 8,
            filter: item => item.text !== "",
            sort: (a, b) => a.datasetIndex - b.datasetIndex,
        },
    };
    const decorate = chart => {
        drawRanges(chart, allSeries, theme);
        drawLabels(chart, allSeries, thresholds, theme);
    };
    return {
        data: {datasets: allSeries.map(series => datasetOf(series, plot, bounds, theme, width))},
        plugins: [{id: "decorations", afterDatasetsDraw: decorate}],
        options: {
            scales,
            layout: {padding: {top: 4, right: 6}},
            interaction: {mode: "nearest", intersect: true},
            onHover: (_, hits, chart) => (chart.canvas.style.cursor = rowAt(hits, chart) ? "pointer" : ""),
            onClick: (_, hits, chart) => rowAt(hits, chart) && plot.onPick(rowAt(hits, chart)),
            plugins: {legend, tooltip: tooltipOptions(theme, linesOf)},
        },
    };
}

/** Dragging a box over it with the mouse zooms in. */
class PlotFigure extends Figure {
    constructor(controls) {
        super(controls);
        this.reset = button("Reset zoom", () => this.zoom(null));
        this.tools.prepend(this.reset);
        this.holder.onmousedown = event => event.button === 0 && this.drag(event);
        this.holder.ondblclick = () => this.zoom(null);
    }

    plot(plot) {
        this.current = {height: 380, ...plot};
        return this.zoom(null);
    }

    zoom(bounds) {
        const {title, caption, height} = this.current;
        this.reset.hidden = !bounds;
        return this.show({
            title,
            caption,
            height,
            configure: (theme, width) => plotConfig(this.current, bounds, theme, width),
        });
    }

    drag(start) {
        start.preventDefault();
        const corner = this.holder.getBoundingClientRect();
        const span = (from, to, origin) => [Math.min(from, to) - origin, Math.max(from, to) - origin];
        const spans = end => ({
            x: span(start.clientX, end.clientX, corner.left),
            y: span(start.clientY, end.clientY, corner.top),
        });
        const box = el("div.zoom-box");
        const move = event => {
            const {x, y} = spans(event);
            Object.assign(box.style, {
                left: `${x[0]}px`,
                width: `${x[1] - x[0]}px`,
                top: `${y[0]}px`,
                height: `${y[1] - y[0]}px`,
            });
            this.holder.append(box);
        };
        const finish = event => {
            removeEventListener("mousemove", move);
            box.remove();
            const {x, y} = spans(event);
            const values = (pixels, key) => extent(pixels.map(pixel => this.chart.scales[key].getValueForPixel(pixel)));
            if (x[1] - x[0] > 8 && y[1] - y[0] > 8) {
                const bounds = {x: values(x, "x"), y: values(y, "y")};
                if (Object.values(bounds).every(([low, high]) => high - low > Math.abs(high) * 1e-7)) {
                    this.zoom(bounds);
                }
            }
        };
        addEventListener("mousemove", move);
        addEventListener("mouseup", finish, {once: true});
    }
}
