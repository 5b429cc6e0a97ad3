// A decision tree, with its root at the left: leaves stack downwards, so that a wide tree still fits a page.

const TREE = {gap: 62, pitch: 56, margin: 6, height: 44};

/** Boxes with their places, the root first. */
function layOutTree(root) {
    const ruler = el("canvas").getContext("2d");
    const widthOf = (text, font) =>
        Math.max(
            ...[LIGHT, PRINTED].map(
                theme => Object.assign(ruler, {font: `${font} ${theme.font}`}).measureText(text).width,
            ),
        );
    const [boxes, widths] = [[], []];
    let leaves = 0;
    const visit = (node, depth) => {
        const box = {
            depth,
            text: shortened(node.text, 70),
            note: shortened(node.note, 70),
            answer: shortened(node.answer, 8),
        };
        box.width = Math.max(widthOf(box.text, "bold 13px"), widthOf(box.note, "11px")) + 24;
        widths[depth] = Math.max(widths[depth] ?? 0, box.width);
        boxes.push(box);
        box.branches = node.branches.map(branch => visit(branch, depth + 1));
        box.y =
            box.branches.length > 0 ? (box.branches[0].y + box.branches.at(-1).y) / 2 : (leaves++ + 0.5) * TREE.pitch;
        return box;
    };
    visit(root, 0);
    const leftOf = depth => widths.slice(0, depth).reduce((left, width) => left + width + TREE.gap, TREE.margin);
    boxes.forEach(box => Object.assign(box, {x: leftOf(box.depth), fork: leftOf(box.depth + 1) - TREE.gap + 12}));
    return {boxes, width: Math.ceil(leftOf(widths.length) - TREE.gap + TREE.margin), height: leaves * TREE.pitch};
}

function drawTree(ctx, boxes, theme) {
    const outcomes = [...new Set(boxes.filter(box => box.branches.length === 0).map(box => box.text))].sort();
    ctx.save();
    for (const {x, y, width, fork, text, note, branches} of boxes) {
        for (const branch of branches) {
            drawLine(ctx, theme.muted, [], [x + width, y], [fork, y], [fork, branch.y], [branch.x, branch.y]);
            drawText(ctx, theme, branch.answer, (fork + branch.x) / 2, branch.y - 9, {
                align: "center",
                colour: theme.faint,
                size: 11,
            });
        }
        const colour = branches.length > 0 ? theme.muted : theme.series[outcomes.indexOf(text) % theme.series.length];
        ctx.beginPath();
        ctx.rect(x, y - TREE.height / 2, width, TREE.height);
        Object.assign(ctx, {
            fillStyle: translucent(colour, branches.length > 0 ? 0.08 : 0.2),
            strokeStyle: colour,
            lineWidth: 1,
        });
        ctx.fill();
        ctx.stroke();
        drawText(ctx, theme, text, x + 12, note ? y - 7 : y, {size: 13, bold: true});
        drawText(ctx, theme, note, x + 12, y + 10, {colour: theme.faint, size: 11});
    }
    ctx.restore();
}

/** For `Figure.show`. */
function treePicture({title, root}) {
    const {boxes, width, height} = layOutTree(root);
    const outline = node =>
        el("li", [node.answer, node.text, node.note].filter(Boolean).join(": "), el("ul", node.branches.map(outline)));
    const configure = theme => ({
        data: {datasets: []},
        plugins: [{id: "tree", afterDraw: chart => drawTree(chart.ctx, boxes, theme)}],
        options: {scales: {x: {display: false}, y: {display: false}}, plugins: {legend: {display: false}}},
    });
    return {title, width, height, outline: el("ul", outline(root)), configure};
}
