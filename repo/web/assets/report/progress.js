// How the search went: each result in the order tried, and the best so far.

/** A longer gap is a pause between two sittings. */
const LONGEST_GAP = 600;

function progressFigure({rows, good, goal, campaign, open}) {
    const clock = [0];
    for (let n = 1; n < rows.length; ++n) {
        const gap = rows[n].tried_at - rows[n - 1].tried_at;
        clock.push(clock[n - 1] + (gap > 0 && gap < LONGEST_GAP ? gap : 0));
    }
    const [unit, seconds] = clock.at(-1) > 7200 ? ["h", 3600] : clock.at(-1) > 300 ? ["min", 60] : ["s", 1];
    const measures = [
        ["count", "configurations tried"],
        ...(clock.at(-1) > 0 ? [["clock", `time spent (${unit})`]] : []),
    ];
    const sign = goal.maximize ? -1 : 1;
    const y = metricAxis(
        goal.metric,
        good.map(row => row.metrics[goal.metric]),
    );
    const standard = rows[campaign.verdict.standard]?.metrics[goal.metric];
    const controls = el("div.controls");
    const figure = new PlotFigure(controls);

    function show(measure) {
        const placeOf = n => (measure === "count" ? n + 1 : clock[n] / seconds);
        const [points, records] = [[], []];
        rows.forEach((row, n) => {
            const point = {x: placeOf(n), y: row.metrics[goal.metric], row};
            if (Number.isFinite(point.y)) {
                points.push(point);
                if (!row.unacceptable && !(sign * point.y >= sign * records.at(-1)?.y)) {
                    records.push({...point, n});
                }
            }
        });
        const last = records.at(-1);
        const near = records.find(record => Math.abs(record.y - last.y) <= 0.05 * Math.abs(last.y));
        refill(controls, measures.length > 1 && choice("Against", measures, measure, show));
        figure.plot({
            title: `Best ${goal.metric} so far`,
            caption:
                last &&
                `The search came within 5% of its best at configuration ` +
                    `${(near.n + 1).toLocaleString("en")} of ${rows.length.toLocaleString("en")}.` +
                    (measure === "clock" ? " Pauses of over ten minutes are left out." : ""),
            height: 340,
            x: {label: measures.find(([key]) => key === measure)[1]},
            y,
            onPick: open,
            series: [
                {name: "measured", style: "dots", colour: 0, points: points.filter(point => !point.row.unacceptable)},
                {
                    name: "misses a requirement",
                    style: "dots",
                    colour: "muted",
                    points: points.filter(point => point.row.unacceptable),
                },
                last && {
                    name: "best so far",
                    style: "front",
                    colour: 1,
                    points: [...records, {...last, x: placeOf(rows.length - 1)}],
                },
            ],
            thresholds: [Number.isFinite(standard) && {axis: "y", at: standard, label: "default"}],
        });
    }

    show("count");
    return figure.element;
}
