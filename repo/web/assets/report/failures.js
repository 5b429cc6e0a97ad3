// Failures, grouped by their status and by their reason but for its figures.

/** The parameters of which a group has only some values, too few for chance: the likely cause. */
function suspectSettings(group, allValues) {
    const some = sampled(group, 2000);
    const suspects = [...allValues].flatMap(([name, all]) => {
        const own = valuesOf(some, name);
        const isSuspect = own.length <= 4 && (own.length / all.length) ** some.length < 0.2;
        return isSuspect ? [[own.length / all.length, `${name}=${own.map(valueText).join("|")}`]] : [];
    });
    return suspects
        .sort((a, b) => a[0] - b[0])
        .slice(0, 6)
        .map(([, text]) => text)
        .join(" ");
}

function failuresCard({rows, opener, open}) {
    const failed = rows.filter(row => row.status !== "ok");
    if (failed.length === 0) {
        return card("", el("p.note", "No configuration failed."));
    }
    const allValues = new Map(varyingParameters(rows).map(name => [name, valuesOf(rows, name)]));
    const groups = [
        ...Map.groupBy(failed, row => `${statusOf(row)} ${row.reason.replace(/-?\d[\d.e+-]*/g, "#")}`).values(),
    ].map(group => ({
        example: group[0],
        count: group.length,
        suspects: group.length > 1 ? suspectSettings(group, allValues) : shortened(configText(group[0].config), 160),
    }));
    const count = {
        heading: "count",
        numeric: true,
        key: group => group.count,
        cell: group => group.count.toLocaleString("en"),
    };
    return card(
        "",
        dataTable({
            columns: [
                {
                    heading: "status",
                    key: group => statusOf(group.example),
                    cell: group => statusBadge(statusOf(group.example)),
                },
                count,
                failed.some(row => row.reason) && {
                    heading: "reason, for one of them",
                    wide: true,
                    key: group => group.example.reason,
                },
                groups.some(group => group.suspects) && {
                    heading: "all of them have",
                    wraps: true,
                    key: group => group.suspects,
                    cell: group => el("code", group.suspects),
                },
                {
                    heading: "example",
                    key: group => group.example.id,
                    cell: ({example}) => opener(example, example.id.slice(0, 8)),
                },
            ],
            rows: groups,
            pageSize: 10,
            onPick: group => open(group.example),
            sortedOn: {column: count, direction: -1},
        }),
    );
}
