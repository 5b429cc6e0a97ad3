// The card that a report opens with.

/** [tone, headline, the line beneath it] */
function verdictWords({verdict, contexts}, {metric}) {
    if (verdict.best === null) {
        return ["lost", "No winner", `${verdict.why[0].toUpperCase()}${verdict.why.slice(1)}.`];
    }
    if (!verdict.speedup) {
        return [
            "",
            verdict.confirmed ? "The best configuration" : "The best so far, not confirmed",
            verdict.confirmed
                ? `It was measured afresh in ${verdict.rounds} rounds, with no default to compare.`
                : contexts[0].origin === "local"
                  ? "It was not measured side by side with the default; paretune tune does that."
                  : "It was not measured side by side with a default.",
        ];
    }
    const [ratio, low, high] = verdict.speedup;
    const rounds = `${verdict.rounds} rotated rounds`;
    if (verdict.best === verdict.standard) {
        return verdict.tied.length > 0
            ? ["", "A tie with the default", `Nothing did measurably better in ${rounds}.`]
            : ["", "The default is the best", `It beat the other finalists in ${rounds}.`];
    }
    const interval = `95% interval ${low.toFixed(2)} to ${high.toFixed(2)}, from ${rounds}`;
    const claim = metric === "time" ? " the default’s speed" : ` as good as the default on ${metric}`;
    return [
        low > 1 ? "won" : "",
        [el("strong", ratioText(ratio)), claim],
        low <= 1 && high >= 1 ? `${interval}: a tie.` : `${interval}.`,
    ];
}

function verdictCard({campaign, rows, report, opener}) {
    const {verdict, contexts} = campaign;
    const [best, standard] = [rows[verdict.best], rows[verdict.standard]];
    const [tone, headline, support] = verdictWords(campaign, report.goals[0]);
    const failed = rows.filter(row => !["ok", "cut_short"].includes(statusOf(row))).length;
    const figure = (row, metric, whose) =>
        Number.isFinite(row?.metrics[metric]) && [metricText(metric, row.metrics[metric]), `${metric}, ${whose}`];
    const told = (row, unlike) => [configChips(row.config, unlike?.config), " ", opener(row, "details")];
    const isForeign = contexts[0].origin !== "local";
    return el(
        `div.card.verdict.${tone}`,
        el("p.headline", headline),
        el("p", support),
        isForeign &&
            el("p.warning", `These results were ${originText(contexts[0])}. Paretune did not measure them here.`),
        tiles([
            ...report.goals.flatMap(({metric}) => [
                figure(best, metric, "best"),
                standard !== best && figure(standard, metric, "default"),
            ]),
            [rows.length.toLocaleString("en"), rows.length === 1 ? "configuration" : "configurations"],
            failed > 0 && [failed.toLocaleString("en"), "failed"],
        ]),
        facts([
            best && [
                "Best",
                [
                    configChips(best.config, standard?.config),
                    badge(best.verified ? "verified" : "unverified", best.verified ? "good" : "warn"),
                    opener(best, "details"),
                ],
            ],
            standard &&
                standard !== best && [
                    "Default",
                    [standard.status !== "ok" && statusBadge(statusOf(standard)), told(standard)],
                ],
            verdict.tied.length > 0 && ["Tied", verdict.tied.map(n => el("div", told(rows[n], best)))],
            verdict.knee !== null && ["Compromise", told(rows[verdict.knee], best)],
            report.requirements.length > 0 && [
                "Required",
                report.requirements.map(text => el("div", el("code", text))),
            ],
            contexts.length > 1 && ["Inputs", `Each figure is the geometric mean over ${contexts.length} inputs.`],
            verdict.options && ["Options", codeBox(verdict.options)],
        ]),
        campaign.leftOut > 0 &&
            el(
                "p.note",
                `Left out: ${counted(campaign.leftOut, "result")} ` +
                    `that the program’s present values, constraints or reference rule out.`,
            ),
        verdict.warnings.map(text => el("p.warning", `${text[0].toUpperCase()}${text.slice(1)}.`)),
    );
}
