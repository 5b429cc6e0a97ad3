// Devices by their leading solution, and each device's other solutions.

function gainCell({ratio}, greatest) {
    const bar = el("span");
    bar.style.width = `${Math.min(100, (100 * ratio) / greatest)}%`;
    return ratio > 0 ? [el("strong", ratioText(ratio)), el("span.meter", bar)] : badge("mostly fails", "bad");
}

function evidenceCell({ratio, confirmations, failures, votes, worst}) {
    const isDefault = ratio === 1 && worst === 1;
    return [
        isDefault
            ? badge("the default")
            : confirmations > 0
              ? badge(`confirmed by ${confirmations}`, "good")
              : badge("unconfirmed", "warn"),
        failures > 0 && badge(`failed for ${failures}`, "bad"),
        el("small", counted(votes, "vote"), votes > 1 && !isDefault && worst > 0 && `, worst ${ratioText(worst)}`),
    ];
}

/** The columns that show a row's solution, which a row may lack. */
function solutionColumns(rows, solutionOf, metric) {
    const [, greatest] = extent(rows.map(row => solutionOf(row)?.ratio));
    const given = show => row => solutionOf(row) && show(solutionOf(row));
    const config = ({id, config: settings}) => resultLink(id, el("code", shortened(configText(settings), 140)));
    return [
        metricColumn(
            metric,
            rows,
            given(one => one.value),
        ),
        {
            heading: "over its default",
            numeric: true,
            key: given(one => one.ratio),
            cell: given(one => gainCell(one, greatest)),
        },
        {
            heading: "evidence",
            key: given(one => one.confirmations),
            cell: row => given(evidenceCell)(row) ?? badge("no trial yet"),
        },
        {heading: "configuration", wide: true, key: given(one => configText(one.config)), cell: given(config)},
    ];
}

function boardCard(board, metric, chosen) {
    const {device, driver} = board.platform;
    const standard = board.solutions.length > 0 && `, default ${metric} ${metricText(metric, board.default_value)}`;
    return card(
        `Solutions for ${device}`,
        el(
            "p.note",
            driver,
            " · ",
            counted(board.contributors, "contributor"),
            standard,
            " · ",
            el("a", {href: queryText({...chosen, view: "results", device, driver})}, "all its results"),
        ),
        board.solutions.length > 0
            ? dataTable({
                  columns: solutionColumns(board.solutions, one => one, metric),
                  rows: board.solutions,
                  folds: true,
              })
            : el("p", "Nobody has yet measured a configuration side by side with the default on this device."),
    );
}

function boardsCard(boards, metric, pick) {
    const ranks = new Map(boards.map((board, index) => [board, board.solutions.length > 0 ? index + 1 : undefined]));
    const device = board => [
        el("button.link.name", {type: "button", onclick: () => pick(board)}, shortened(board.platform.device, 80)),
        el("small", shortened(board.platform.driver, 60)),
        el("small", counted(board.contributors, "contributor")),
    ];
    return card(
        "",
        dataTable({
            columns: [
                {heading: "#", numeric: true, key: board => ranks.get(board)},
                {heading: "device", wraps: true, key: board => board.platform.device, cell: device},
                ...solutionColumns(boards, board => board.solutions[0], metric),
            ],
            rows: boards,
            folds: true,
            pageSize: 15,
            onPick: pick,
            searchText:
                boards.length > 15 && (({platform}) => `${platform.vendor} ${platform.device} ${platform.driver}`),
            searchHint: "Find a device",
        }),
        el(
            "p.note",
            "Each contributor has one vote: the ratio to their own machine’s default, measured side by side. ",
            "A gain is the median vote, and one that others confirmed leads one that stands alone. ",
            "Choose a device for its other solutions.",
        ),
    );
}

async function leaderboardTab(content, program, chosen, query) {
    const [controls, boards] = [el("div.controls"), el("div.stack")];
    fill(content, controls, boards);
    let latest;

    async function show(metric, maximize) {
        const goal = (latest = {[maximize ? "maximize" : "minimize"]: metric});
        history.replaceState(null, "", queryText({...chosen, ...(metric === "time" && !maximize ? {} : goal)}));
        refill(
            controls,
            choice(
                "Rank by",
                program.metrics.map(name => [name, name]),
                metric,
                name => show(name, looksLikeGain(name)),
            ),
            directionChoice(maximize, higher => show(metric, higher)),
            downloadLinks(chosen),
        );
        await whileLoading(boards, async () => {
            const answer = await ask("leaderboard", {...chosen, ...goal});
            const detail = el("div", boardCard(answer.boards[0], metric, chosen));
            const pick = board =>
                fill(detail, boardCard(board, metric, chosen)).scrollIntoView({block: "nearest", behavior: "smooth"});
            if (latest === goal) {
                fill(boards, boardsCard(answer.boards, metric, pick), detail);
            }
        });
    }

    await show(query.maximize || query.minimize || "time", Boolean(query.maximize));
}
