// Failures, grouped by their status and by their reason but for its figures.

/** The settings that all of a group have, and that not every result has: the likely cause. */
function sharedSettings(group, rows) {
    const varying = varyingParameters(rows);
    return Object.fromEntries(varying.filter(name => group.every(row => row.config[name] === group[0].config[name])).map(name => [name, group[0].config[name]]));
}

function failuresCard({rows, opener, open}) {
    const failed = rows.filter(row => row.status !== "ok");
    if (failed.length === 0) {
        return card("", el("p.note", "No configuration failed."));
    }
    const groups = [...Map.groupBy(failed, row => `${statusOf(row)} ${row.reason.replace(/-?\d[\d.e+-]*/g, "#")}`).values()];
    const some = sampled(rows, 2000);
    const shared = group => {
        const settings = sharedSettings(group, some);
        return settingTexts(settings).length > 0 && settingTexts(settings).length <= 12 ? configChips(settings) : "";
    };
    const count = {heading: "count", numeric: true, key: group => group.length, cell: group => group.length.toLocaleString("en")};
    return card("", dataTable({
        columns: [
            {heading: "status", key: ([row]) => statusOf(row), cell: ([row]) => statusBadge(statusOf(row))},
            count,
            failed.some(row => row.reason) && {heading: "reason, for one of them", wide: true, key: ([row]) => row.reason},
            {heading: "all have", wide: true, key: group => configText(sharedSettings(group, some)), cell: shared},
            {heading: "example", key: ([row]) => row.id, cell: ([row]) => opener(row, row.id.slice(0, 8))},
        ],
        rows: groups,
        pageSize: 10,
        onPick: ([row]) => open(row),
        sortedOn: {column: count, direction: -1},
    }));
}
