// Commands that a reader will paste into a shell. Their words are often a stranger's.

/** One word in sh, bash, zsh or fish. Control characters, which a terminal might obey, need bash's or zsh's $'…'. */
function shellWord(word) {
    if (/^[\w./:,+-][\w./:,+=-]*$/.test(word)) {
        return word;
    }
    const octal = character =>
        [...new TextEncoder().encode(character)].map(byte => "\\" + byte.toString(8).padStart(3, "0")).join("");
    const quoted = part => (part === "'" || part === "\\" ? `\\${part}` : `'${part}'`);
    const isHidden = character => printable(character) !== character || /[\t\n]/.test(character);
    return [...word].some(isHidden)
        ? `$'${word.replace(/[^\w ./:,+=-]/gu, octal)}'`
        : word
              .split(/(['\\])/)
              .filter(Boolean)
              .map(quoted)
              .join("") || "''";
}

/** `options` are [name, value] pairs. No word that starts with a dash can pass for an option. */
function commandText(command, program, options) {
    const words = options.flatMap(([name, value]) => (value.startsWith("-") ? [`${name}=${value}`] : [name, value]));
    const subject = program === null ? [] : [program.startsWith("-") ? `./${program}` : program];
    return ["paretune", command, ...subject, ...words].map(shellWord).join(" ");
}

/** `place` is {program, store, server}: how to name the program, and where its results are. */
function replayCommand(row, {program, store, server}) {
    const run = commandText("run", program, [["--replay", row.id], ...(store ? [["--store", store]] : [])]);
    return server
        ? `${commandText("pull", null, [
              ["--server", server],
              ["--program", program],
          ])}\n${run}`
        : run;
}

/** For a reader who has the program but not the stored result. */
function measureCommand({config, context}, {program}) {
    const pair =
        option =>
        ([name, value]) => [option, `${name}=${typeof value === "boolean" ? Number(value) : value}`];
    const isOwn = ([name]) => !context.dataset_hash || !["width", "height", "count"].includes(name);
    return commandText("run", program, [
        ...Object.entries(config).map(pair("--set")),
        ...(context.datasets ?? [context.dataset]).filter(Boolean).map(name => ["--dataset", name]),
        ...Object.entries(context.sizes).filter(isOwn).map(pair("--size")),
    ]);
}
