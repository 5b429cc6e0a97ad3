// A program's page: the choice of version and input, and two tabs that show nothing but that choice.

async function programPage(main, nav, query) {
    const program = await ask("program", {program: query.program, version: query.version, input: query.input});
    const {editions, edition} = program;
    const chosen = {program: program.name, version: edition.version, input: edition.input};
    const view = query.view === "results" ? "results" : "";
    const go = change => location.assign(queryText({...chosen, view, ...change}));
    const versions = [...new Set(editions.map(one => one.version))].map(version => [version, version.slice(0, 12)]);
    const ofVersion = editions.filter(one => one.version === edition.version);
    const nameOf = inputNamer(ofVersion);
    const inputs = ofVersion.map(one => [
        one.input,
        `${nameOf(one) || "none"} (${counted(one.contributors, "contributor")})`,
    ]);
    const tab = (text, name) =>
        el("a", {href: queryText({...chosen, view: name}), "aria-current": name === view}, text);
    const content = el("div.stack");
    document.title = printable(`${program.name}: ${view || "leaderboard"}`);
    nav.append(el("a", {href: queryText(chosen)}, shortened(program.name, 40)));
    fill(
        main,
        pageTitle(
            program.name,
            `${counted(edition.contributors, "contributor")} on ${counted(program.devices.length, "device")}, ` +
                `for this version and input`,
        ),
        el(
            "div.controls",
            choice("Version", versions, edition.version, version => go({version, input: ""})),
            choice("Dataset and sizes", inputs, edition.input, input => go({input})),
        ),
        el("div.tabs", tab("Leaderboard", ""), tab("Results", "results")),
        content,
    );
    await (view ? resultsTab : leaderboardTab)(content, program, chosen, query);
}
