// Draws the blocks of a report::Document.

/** A heading, and its link in the page's navigation. */
function sectionHeading(nav, text, brief = text) {
    const id = `section-${nav.children.length + 1}`;
    nav.append(el("a", {href: `#${id}`}, shortened(brief, 32)));
    return el("h2", {id}, text);
}

function documentTable({caption, headings, rows, marked}) {
    const places = new Set(marked.map(String));
    const figureIn = text => parseFloat(text.replaceAll(",", ""));
    const columns = headings.map((heading, column) => {
        const text = row => rows[row][column] ?? "";
        const filled = [...rows.keys()].map(text).filter(cell => /\w/.test(cell));
        const numeric = filled.length > 0 && filled.every(cell => /^[-+]?\d/.test(cell) && cell.length < 24);
        const cell = row => (places.has(`${row},${column}`) ? el("mark", text(row)) : text(row));
        return {
            heading,
            numeric,
            wide: filled.some(one => one.length > 40),
            key: numeric ? row => figureIn(text(row)) : text,
            cell,
        };
    });
    return card("", caption && el("p.note", caption), dataTable({columns, rows: [...rows.keys()], pageSize: 100}));
}

function showDocument({title, subtitle, blocks}) {
    const {nav, main} = pageFrame();
    const makers = {
        verdict: ({headline, lines}) =>
            el(
                "div.card.verdict",
                el("p.headline.sentence", headline),
                lines.map(line => el("p", line)),
            ),
        heading: ({text}) => sectionHeading(nav, text),
        paragraph: ({text}) => el("p.prose", text),
        code: ({text}) => codeBox(text),
        table: documentTable,
        plot: plot => new PlotFigure().plot(plot).element,
        heatMap: map => new Figure().show(heatMapPicture(map)).element,
        tree: tree => new Figure().show(treePicture(tree)).element,
    };
    fill(
        main,
        pageTitle(title, subtitle),
        blocks.map(block => makers[block.kind](block)),
    );
}
