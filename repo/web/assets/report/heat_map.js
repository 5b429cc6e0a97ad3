// A heat map is {title, caption, x, y, value, cells, centre}, as in tuner/report/document.hpp. It may also have
// `maximize`, `noteAt(row, column)` for a cell's tooltip, `markAt(row, column)` for an empty cell, and `onPick`.

/** {low, high, colourOf}: the range of the colour bar, and the colour of a value. */
function heatScale(map, theme) {
    const [low, high] = extent(map.cells.flat());
    const there = map.value.log && low > 0 ? Math.log : Number;
    const share = (value, from, to) => (from === to ? 0 : (there(value) - there(from)) / (there(to) - there(from)));
    const opposed = value =>
        0.5 + (value < map.centre ? -0.5 * share(value, map.centre, low) : 0.5 * share(value, map.centre, high));
    const colourOf = value =>
        Number.isFinite(map.centre)
            ? colourAlong(theme.opposed, opposed(value))
            : colourAlong(theme.strong, map.maximize ? share(value, high, low) : share(value, low, high));
    const valueAt = part => (there === Number ? low + part * (high - low) : low * (high / low) ** part);
    return {low, high, colourOf, valueAt};
}

function drawHeatMap({ctx, scales, chartArea: area}, map, theme) {
    const scale = heatScale(map, theme);
    const unit = unitOf(map.value.metric ?? "", scale.valueAt(0.5));
    const isWhole = !map.value.metric && map.cells.flat().every(value => value === null || Number.isInteger(value));
    const text = value => (isWhole ? tickText(value) : numberText(value / unit.factor));
    const [width, height] = [area.width / map.x.categories.length, area.height / map.y.categories.length];
    const gap = Math.min(width, height) > 10 ? 2 : 0;
    ctx.save();
    map.cells.forEach((cells, row) =>
        cells.forEach((value, column) => {
            const [x, y] = [scales.x.getPixelForValue(column), scales.y.getPixelForValue(row)];
            if (value === null) {
                drawText(ctx, theme, map.markAt?.(row, column) ?? "", x, y, {
                    align: "center",
                    colour: theme.series[6],
                    size: 14,
                });
                return;
            }
            const colour = (ctx.fillStyle = scale.colourOf(value));
            ctx.fillRect(x - (width - gap) / 2, y - (height - gap) / 2, width - gap, height - gap);
            if (height >= 15 && width >= 6.5 * text(value).length + 4) {
                drawText(ctx, theme, text(value), x, y, {align: "center", colour: inkOn(colour), size: 11});
            }
        }),
    );
    if (scale.low <= scale.high) {
        const steps = 48;
        const [left, top, length] = [area.right + 18, area.top + 16, area.height - 32];
        for (let step = 0; step < steps; ++step) {
            ctx.fillStyle = scale.colourOf(scale.valueAt(1 - step / (steps - 1)));
            ctx.fillRect(left, top + (step * length) / steps, 12, length / steps + 0.6);
        }
        drawText(ctx, theme, text(scale.high), left + 6, top - 9, {align: "center", colour: theme.faint, size: 11});
        drawText(ctx, theme, text(scale.low), left + 6, top + length + 10, {
            align: "center",
            colour: theme.faint,
            size: 11,
        });
        ctx.translate(left + 26, top + length / 2);
        ctx.rotate(-Math.PI / 2);
        drawText(ctx, theme, shortened(withUnit(map.value.label, unit), 44), 0, 0, {align: "center"});
    }
    ctx.restore();
}

/** For `Figure.show`. */
function heatMapPicture(map) {
    const height = Math.min(Math.max(34 * map.y.categories.length + 90, 240), 560);
    const points = map.cells.flatMap((cells, y) => cells.map((value, x) => ({x, y, value})));
    const linesOf = ({x, y, value}) =>
        [
            `${shortened(map.x.label, 30)}: ${positionText(map.x, x)}`,
            `${shortened(map.y.label, 30)}: ${positionText(map.y, y)}`,
            value !== null && `${shortened(map.value.label, 30)}: ${positionText(map.value, value)}`,
            ...wrapped(map.noteAt?.(y, x) ?? "", 48, 5),
        ].filter(Boolean);
    const configure = (theme, width) => {
        const scale = (axis, length, upright) =>
            scaleOptions(axis, boundsOf(axis), [], {theme, length, upright, width});
        return {
            data: {datasets: [{data: points, pointRadius: 0, pointHoverRadius: 0}]},
            plugins: [{id: "cells", afterDatasetsDraw: chart => drawHeatMap(chart, map, theme)}],
            options: {
                scales: {x: scale(map.x, width - 130, false), y: scale(map.y, height - 70, true)},
                layout: {padding: {right: 56}},
                interaction: {mode: "nearest", intersect: false},
                onClick: (_, [hit]) => hit && map.onPick?.(points[hit.index].y, points[hit.index].x),
                plugins: {legend: {display: false}, tooltip: tooltipOptions(theme, linesOf)},
            },
        };
    };
    return {title: map.title, caption: map.caption, height, configure};
}
