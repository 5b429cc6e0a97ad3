// The pages of a shared repository. A page's address is its query, so that every link is relative and can be shared.

function queryText(parameters) {
    return `?${new URLSearchParams(Object.entries(parameters).filter(([, value]) => value))}`;
}

function apiAddress(endpoint, parameters) {
    return `api/v1/${endpoint}${queryText(parameters)}`;
}

/** Throws the server's own words if it refuses. */
async function ask(endpoint, parameters = {}) {
    const response = await fetch(apiAddress(endpoint, parameters));
    const isJson = response.headers.get("Content-Type")?.includes("json");
    const answer = isJson ? await response.json() : {};
    if (!response.ok) {
        throw new Error(answer.error ?? `the server answered with status ${response.status}`);
    }
    return answer;
}

function serverAddress() {
    return new URL(".", location).href.replace(/\/$/, "");
}

function resultLink(id, ...content) {
    return el("a", {href: queryText({result: id})}, content);
}

/** Runs `work`, which fills `place`. Meanwhile the place is marked as busy, and if it fails it says why. */
async function whileLoading(place, work) {
    place.ariaBusy = true;
    try {
        await work();
    } catch (error) {
        fill(
            place,
            el(
                "div.card.verdict.lost",
                {role: "alert"},
                el("p.headline.sentence", "This cannot be shown"),
                el("p", `${error.message[0].toUpperCase()}${error.message.slice(1)}.`),
                el("a", {href: "."}, "See all programs"),
            ),
        );
    }
    place.ariaBusy = false;
}

function showSite() {
    const {nav, main} = pageFrame(".");
    const query = Object.fromEntries(new URLSearchParams(location.search));
    nav.append(el("a", {href: "."}, "Programs"));
    const page = query.result ? resultPage : query.program ? programPage : programsPage;
    whileLoading(main, () => page(main, nav, query));
}

async function programsPage(main) {
    const {programs} = await ask("programs");
    const tile = (count, noun) => [count.toLocaleString("en"), count === 1 ? noun : `${noun}s`];
    const entry = program =>
        el(
            "a.card",
            {href: queryText({program: program.name})},
            el("h3", program.name, " ", program.versions > 1 && badge(counted(program.versions, "version"))),
            tiles([
                tile(program.results, "result"),
                tile(program.devices, "device"),
                tile(program.contributors, "contributor"),
            ]),
        );
    const server = ["--server", serverAddress()];
    fill(
        main,
        pageTitle(
            "Shared results",
            programs.length > 0 ? "What contributors have measured, by program." : "Nobody has shared a result yet.",
        ),
        el("div.programs", programs.map(entry)),
        el("h2", "Take part"),
        el(
            "div.pair",
            card(
                "Lend ten minutes",
                el(
                    "p.note",
                    "Measure the default and others’ solutions on your device, explore further, and share the results.",
                ),
                codeBox(commandText("crowd", null, [server, ["--time", "10m"]])),
            ),
            card(
                "Start from what others found",
                el("p.note", "Pulled results steer your own tuning. They never count as your measurements."),
                codeBox(commandText("pull", null, [server])),
            ),
        ),
    );
}

async function resultPage(main, nav, query) {
    const {result, input} = await ask("result", {id: query.result});
    const {program, fingerprint, platform} = result.context;
    document.title = printable(`${program}: result ${result.id.slice(0, 12)}`);
    nav.append(el("a", {href: queryText({program, version: fingerprint, input})}, shortened(program, 40)));
    fill(
        main,
        pageTitle(
            `Result ${result.id.slice(0, 12)}`,
            `${program} on ${platform.device}, measured by ${contributorText(result.context)}`,
        ),
        resultDetails(withoutLoneVariation(result), {program, server: serverAddress()}),
    );
}
