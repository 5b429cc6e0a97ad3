// The page of `paretune report`: one campaign in depth, and all of them side by side.

function showInDialog(row, place) {
    const dialog = el("dialog", {
        "aria-label": "One result",
        onclose: () => dialog.remove(),
        onclick: event => event.target === dialog && dialog.close(),
    });
    const head = el(
        "div.figure-head",
        el("h2", "Result ", row.id),
        button("Close", () => dialog.close()),
    );
    document.body.append(fill(dialog, el("div.stack", head, resultDetails(row, place))));
    dialog.showModal();
}

function platformSection({campaign, rows, report}) {
    const best = rows[campaign.verdict.best];
    const replay = best && replayCard(best, report.place, "Replay the best");
    return el("div.pair", card("Platform", platformFacts(campaign.context)), replay);
}

/** [heading, its word in the navigation, maker]. A section whose maker gives nothing is left out. */
function reportSections(report, compared) {
    const table = (view, rows, more) =>
        resultsTable({rows, goals: report.goals, opener: view.opener, onPick: view.open, ...more});
    const pareto = view =>
        view.good.length > 0 && [
            new ParetoPlot({goals: report.goals, groupOf: () => "measured", onPick: view.open}).show(view.rows).element,
            view.campaign.verdict.front.length > 0 &&
                card(
                    "The front over all objectives",
                    table(
                        view,
                        view.campaign.verdict.front.map(n => view.rows[n]),
                        {pageSize: 10, searchable: false},
                    ),
                ),
        ];
    const parameters = view => {
        view.shares = influencesOf(view.rows, view.goal.metric);
        return (
            view.shares.length > 0 &&
            view.good.length > 0 &&
            el("div.pair", influenceFigure(view), parameterFigure(view))
        );
    };
    const hasWorkSizes = report.campaigns[0].columns.parameters.some(([name]) => report.workSizes.includes(name));
    const perInput = () => card("", el("p.note", "Samples belong to one input. Choose one from the menu at the top."));
    return [
        ["Trade-offs", "Pareto", pareto],
        ["Progress", "Progress", view => view.good.length > 1 && progressFigure(view)],
        ["Which parameters matter", "Parameters", parameters],
        [hasWorkSizes ? "Work sizes" : "Pairs of parameters", "Heat map", workSizeFigure],
        ["Spread of samples", "Samples", view => (view.campaign.contexts.length > 1 ? perInput() : spreadFigure(view))],
        ["Failures", "Failures", failuresCard],
        ["All results", "Results", view => card("", table(view, view.rows))],
        ["Devices and datasets", "Comparison", () => compared()],
        ["Platform and replay", "Platform", platformSection],
    ];
}

function showReport(report) {
    const {nav, main} = pageFrame();
    describeCampaigns(report.campaigns);
    const names = campaignNames(report.campaigns);
    const open = row => showInDialog(row, report.place);
    const opener = (row, text) => el("button.link", {type: "button", onclick: () => open(row)}, text);
    let current;
    let compared;

    async function show(campaign) {
        const rows = rowsOf(campaign);
        const [goal] = report.goals;
        const view = (current = {
            report,
            campaign,
            rows,
            goal,
            open,
            opener,
            good: rows.filter(row => Number.isFinite(row.metrics[goal.metric])),
        });
        const {platform} = campaign.contexts[0];
        const options = report.campaigns.map((one, n) => [one, names[n]]);
        main.ariaBusy = true;
        fill(nav);
        fill(
            main,
            pageTitle(report.name, [platform.device, campaign.inputs].filter(Boolean).join(" · ")),
            report.description && el("p.prose", report.description),
            options.length > 1 && el("div.controls", choice("Device and input", options, campaign, show)),
            verdictCard(view),
        );
        scrollTo(0, 0);
        const comparisons = () => options.length > 1 && (compared ??= comparison(report, names, show));
        for (const [heading, brief, make] of reportSections(report, comparisons)) {
            // Between sections, the browser paints what there is and answers the reader.
            await new Promise(resume => setTimeout(resume));
            if (current !== view) {
                return;
            }
            const content = make(view);
            if (content) {
                main.append(el("section.stack", sectionHeading(nav, heading, brief), content));
            }
        }
        main.ariaBusy = false;
    }

    show(report.campaigns[0]);
}
