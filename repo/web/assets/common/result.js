// One result in full, as both the server's pages and a report show it.

function platformFacts(context) {
    const {platform} = context;
    return facts([
        ["Device", platform.device],
        ["Reported as", platform.reported_name !== platform.device && platform.reported_name],
        ["Vendor", platform.vendor],
        [
            "Kind",
            [platform.kind.toUpperCase(), platform.compute_units > 0 && counted(platform.compute_units, "compute unit")]
                .filter(Boolean)
                .join(", "),
        ],
        ["Driver", platform.driver],
        ["Driver settings", platform.settings.slice(0, 8)],
        ["Dataset", datasetText(context)],
        ["Sizes", sizesText(context.sizes)],
        ["Program version", el("code", context.fingerprint.slice(0, 12))],
        context.origin === "pulled" ? ["Contributor", contributorText(context)] : ["Origin", originText(context)],
    ]);
}

function samplesFigure(row) {
    const metrics = Object.keys(row.samples).filter(name => row.samples[name]?.length > 0);
    if (metrics.length === 0) {
        return null;
    }
    const controls = el("div.controls");
    const figure = new PlotFigure(controls);
    const show = metric => {
        const values = row.samples[metric];
        refill(
            controls,
            metrics.length > 1 &&
                choice(
                    "Metric",
                    metrics.map(name => [name, name]),
                    metric,
                    show,
                ),
        );
        figure.plot({
            title: "Samples",
            caption: `${counted(values.length, "run")}, in the order measured.`,
            height: 240,
            x: {label: "run"},
            y: {label: metric, metric},
            series: [{style: "line", points: values.map((y, index) => ({x: index + 1, y}))}],
            thresholds: [{axis: "y", at: median(values), label: "median"}],
        });
    };
    show(metrics.includes("time") ? "time" : metrics[0]);
    return figure.element;
}

function replayCard(row, place, title = "Replay") {
    if (place.program === null) {
        return card(
            title,
            el("p.note", "These results came without a program file, so they cannot be run again from here."),
        );
    }
    return card(
        title,
        el(
            "p.note",
            place.server
                ? "With this program installed, fetch the result, measure it on your device and compare:"
                : "Measure it again, and compare with the stored result:",
        ),
        codeBox(replayCommand(row, place)),
        el("p.note", "Or measure the same configuration without the stored result:"),
        codeBox(measureCommand(row, place)),
    );
}

/** `place` is as for `replayCommand`. */
function resultDetails(row, place) {
    const status = statusOf(row);
    const checked = status === "ok" && badge(row.verified ? "verified" : "unverified", row.verified ? "good" : "warn");
    const metrics = metricsOf([row], []).map(name => [name, metricText(name, row.metrics[name])]);
    return [
        card(
            "Configuration",
            el("p", configChips(row.config)),
            el(
                "p",
                statusBadge(status),
                checked,
                row.marks?.map(mark => badge(mark, "accent")),
                row.stopped_early && status === "ok" && badge("fewer runs"),
            ),
            row.reason && el("pre.reason", row.reason),
        ),
        el(
            "div.pair",
            card(
                "Measurement",
                facts([
                    ...metrics,
                    [
                        "Figures",
                        row.context.datasets &&
                            status === "ok" &&
                            `Geometric means over ${row.context.datasets.length} inputs`,
                    ],
                    ["Stopped after", row.status === "timeout" && row.deadline > 0 && metricText("time", row.deadline)],
                    ["Stage", row.stage?.replace("_", " ")],
                    ["Measured", dateText(row.measured_at)],
                ]),
            ),
            card("Platform", platformFacts(row.context)),
        ),
        samplesFigure(row),
        replayCard(row, place),
    ];
}
