/**
 * Stands in for a canvas and for the part of its 2D context that Chart.js and our plugins use, and writes down what
 * they draw as SVG. Paths stay paths and text stays text, in the plain form that converters to PDF all read.
 */
class SvgCanvas {
    static STYLES = [
        "fillStyle",
        "strokeStyle",
        "lineWidth",
        "lineJoin",
        "lineCap",
        "font",
        "textAlign",
        "textBaseline",
        "dash",
        "matrix",
        "group",
    ];

    constructor(width, height) {
        Object.assign(this, {width, height, canvas: this, saved: [], path: "", clips: 0});
        Object.assign(this, {
            fillStyle: "#000000",
            strokeStyle: "#000000",
            lineWidth: 1,
            lineJoin: "miter",
            lineCap: "butt",
        });
        Object.assign(this, {textAlign: "start", textBaseline: "alphabetic", dash: [], matrix: new DOMMatrix()});
        this.ruler = document.createElement("canvas").getContext("2d");
        this.group = this.root = this.add("svg", {width, height, viewBox: `0 0 ${width} ${height}`});
    }

    text() {
        return `<?xml version="1.0" encoding="UTF-8"?>\n${new XMLSerializer().serializeToString(this.root)}\n`;
    }

    add(tag, attributes, parent = this.group) {
        const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
        for (const [name, value] of Object.entries(attributes)) {
            if (value !== undefined) {
                element.setAttribute(name, value);
            }
        }
        parent?.append(element);
        return element;
    }

    paint(role, colour) {
        const opacity = colour.length === 9 ? (parseInt(colour.slice(7), 16) / 255).toFixed(2) : undefined;
        return {[role]: colour.slice(0, 7), [`${role}-opacity`]: opacity};
    }

    pen() {
        return {
            fill: "none",
            ...this.paint("stroke", this.strokeStyle),
            "stroke-width": this.lineWidth,
            "stroke-linejoin": this.lineJoin,
            "stroke-linecap": this.lineCap,
            "stroke-dasharray": this.dash.join(" ") || undefined,
        };
    }

    at(x, y) {
        const {a, b, c, d, e, f} = this.matrix;
        return `${+(a * x + c * y + e).toFixed(2)} ${+(b * x + d * y + f).toFixed(2)}`;
    }

    write(text, x, y, paint) {
        const ascent = baseline => {
            this.ruler.textBaseline = baseline;
            return this.measureText("x").fontBoundingBoxAscent;
        };
        const [, weight, size, family] = this.font.match(/(bold)?\s*([\d.]+)px (.*)/);
        const place = this.at(x, y + ascent("alphabetic") - ascent(this.textBaseline));
        const degrees = Math.round((Math.atan2(this.matrix.b, this.matrix.a) * 180) / Math.PI);
        this.add("text", {
            transform: `translate(${place})` + (degrees ? ` rotate(${degrees})` : ""),
            "font-family": family,
            "font-size": size,
            "font-weight": weight,
            "text-anchor": {center: "middle", right: "end"}[this.textAlign],
            ...paint,
        }).textContent = text;
    }

    getContext() {
        return this;
    }
    save() {
        this.saved.push(SvgCanvas.STYLES.map(name => [name, this[name]]));
    }
    restore() {
        Object.assign(this, Object.fromEntries(this.saved.pop() ?? []));
    }
    setLineDash(dash) {
        this.dash = dash;
    }
    setTransform(...values) {
        this.matrix = new DOMMatrix(values);
    }
    resetTransform() {
        this.matrix = new DOMMatrix();
    }
    translate(x, y) {
        this.matrix = this.matrix.translate(x, y);
    }
    rotate(angle) {
        this.matrix = this.matrix.rotate((angle * 180) / Math.PI);
    }
    clearRect() {
        this.root.replaceChildren();
    }

    beginPath() {
        this.path = "";
    }
    closePath() {
        this.path += "Z";
    }
    moveTo(x, y) {
        this.path += `M${this.at(x, y)}`;
    }
    lineTo(x, y) {
        this.path += `${this.path ? "L" : "M"}${this.at(x, y)}`;
    }
    rect(x, y, width, height) {
        this.moveTo(x, y);
        this.lineTo(x + width, y);
        this.lineTo(x + width, y + height);
        this.lineTo(x, y + height);
        this.closePath();
    }

    /** In two halves, since one SVG arc cannot be a whole circle. */
    arc(x, y, radius, start, end, backwards = false) {
        const turn = 2 * Math.PI;
        const way = backwards ? -1 : 1;
        const span = way * (end - start) >= turn ? turn : (((way * (end - start)) % turn) + turn) % turn;
        const point = share => [
            x + radius * Math.cos(start + way * span * share),
            y + radius * Math.sin(start + way * span * share),
        ];
        this.lineTo(...point(0));
        for (const share of [0.5, 1]) {
            this.path += `A${radius} ${radius} 0 0 ${backwards ? 0 : 1} ${this.at(...point(share))}`;
        }
    }

    fill() {
        this.add("path", {d: this.path, ...this.paint("fill", this.fillStyle)});
    }
    stroke() {
        this.add("path", {d: this.path, ...this.pen()});
    }
    fillRect(...box) {
        this.beginPath();
        this.rect(...box);
        this.fill();
    }
    clip() {
        const id = `clip${this.clips++}`;
        this.add("path", {d: this.path}, this.add("clipPath", {id}));
        this.group = this.add("g", {"clip-path": `url(#${id})`});
    }

    measureText(text) {
        this.ruler.font = this.font;
        return this.ruler.measureText(text);
    }
    fillText(text, x, y) {
        this.write(text, x, y, this.paint("fill", this.fillStyle));
    }
    strokeText(text, x, y) {
        this.write(text, x, y, this.pen());
    }
}
