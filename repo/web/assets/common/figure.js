// A card with a chart in it, which follows the page's width and colours and can be saved for a paper.

const PAPER_WIDTH = 720;

/** Four times the pixels: over 400 to the inch across a page. */
const PNG_SCALE = 4;

const DARK_SCHEME = matchMedia("screen and (prefers-color-scheme: dark)");

/** The figures that are on the page. */
const SHOWN_FIGURES = new Set();
DARK_SCHEME.addEventListener("change", () => SHOWN_FIGURES.forEach(figure => figure.draw()));

function saveFile(blob, title, extension) {
    const name =
        title
            .toLowerCase()
            .match(/[a-z0-9]+/g)
            ?.join("-")
            .slice(0, 80) ?? "plot";
    const link = el("a", {href: URL.createObjectURL(blob), download: `${name}.${extension}`});
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

class Figure {
    constructor(controls) {
        this.heading = el("h3");
        this.caption = el("figcaption");
        this.holder = el("div.chart");
        this.tools = el(
            "div.tools",
            button("SVG", () => this.saveSvg(), "Save as SVG"),
            button("PNG", () => this.savePng(), "Save as PNG"),
        );
        this.element = el(
            "figure.card",
            el("div.figure-head", this.heading, this.tools),
            controls,
            this.holder,
            this.caption,
        );
        // Drawing waits its turn, so that the page's text is not held up.
        new ResizeObserver(() => setTimeout(() => this.holder.clientWidth !== this.drawnWidth && this.draw())).observe(
            this.holder,
        );
    }

    /** `configure(theme, width)` gives Chart.js's configuration. A picture with a `width` of its own scrolls. */
    show(picture) {
        this.picture = picture;
        fill(this.heading, picture.title);
        fill(this.caption, picture.caption);
        this.holder.style.minHeight = `${picture.height}px`;
        this.draw();
        return this;
    }

    draw() {
        this.chart?.destroy();
        this.chart = undefined;
        this.drawnWidth = this.holder.clientWidth;
        SHOWN_FIGURES.delete(this);
        if (this.drawnWidth > 0) {
            SHOWN_FIGURES.add(this);
            const {title, width = this.drawnWidth, height, outline} = this.picture;
            const canvas = el("canvas", {width, height, role: "img", "aria-label": printable(title)}, outline);
            fill(this.holder, canvas);
            this.chart = this.drawOn(canvas, DARK_SCHEME.matches ? DARK : LIGHT, devicePixelRatio);
        }
    }

    drawOn(canvas, theme, scale) {
        const config = this.picture.configure(theme, canvas.width);
        const paper = ({ctx, width, height}) => {
            ctx.fillStyle = theme.paper;
            ctx.fillRect(0, 0, width, height);
        };
        return new Chart(canvas, {
            type: "scatter",
            platform: canvas.isConnected ? undefined : Chart.BasicPlatform,
            data: config.data,
            plugins: [{id: "paper", beforeDraw: paper}, ...config.plugins],
            options: {responsive: false, animation: false, devicePixelRatio: scale, ...config.options},
        });
    }

    saveSvg() {
        const canvas = new SvgCanvas(this.picture.width ?? PAPER_WIDTH, this.picture.height);
        const chart = this.drawOn(canvas, PRINTED, 1);
        saveFile(new Blob([canvas.text()], {type: "image/svg+xml"}), this.picture.title, "svg");
        chart.destroy();
    }

    savePng() {
        const canvas = el("canvas", {width: this.picture.width ?? PAPER_WIDTH, height: this.picture.height});
        const chart = this.drawOn(canvas, PRINTED, PNG_SCALE);
        canvas.toBlob(blob => {
            saveFile(blob, this.picture.title, "png");
            chart.destroy();
        });
    }
}

/** For plugins. With a `halo`, the text stays legible over points and lines. */
function drawText(
    ctx,
    theme,
    text,
    x,
    y,
    {align = "left", colour = theme.ink, size = 12, bold = false, halo = false} = {},
) {
    Object.assign(ctx, {
        font: `${bold ? "bold " : ""}${size}px ${theme.font}`,
        textAlign: align,
        textBaseline: "middle",
    });
    if (halo) {
        ctx.setLineDash([]);
        Object.assign(ctx, {strokeStyle: theme.paper, lineWidth: 4, lineJoin: "round"});
        ctx.strokeText(text, x, y);
    }
    ctx.fillStyle = colour;
    ctx.fillText(text, x, y);
}

function drawLine(ctx, colour, dash, ...points) {
    Object.assign(ctx, {strokeStyle: colour, lineWidth: 1});
    ctx.setLineDash(dash);
    ctx.beginPath();
    points.forEach(([x, y]) => ctx.lineTo(x, y));
    ctx.stroke();
}

/** `linesOf(point)` gives the text. */
function tooltipOptions(theme, linesOf) {
    return {
        backgroundColor: theme.ink,
        bodyColor: theme.paper,
        displayColors: false,
        padding: 8,
        filter: (_, index) => index === 0,
        callbacks: {title: () => "", label: item => linesOf(item.raw, item.dataset)},
    };
}
