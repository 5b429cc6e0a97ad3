// The colours of plots, which a canvas cannot take from the style sheet. The series' colours stay apart for readers
// who are colour-blind.

const LIGHT = {
    font: "system-ui, sans-serif",
    paper: "#ffffff",
    ink: "#1c2330",
    faint: "#5b6577",
    grid: "#e8ebf0",
    muted: "#9aa4b5",
    series: ["#2f6fde", "#e8710a", "#0d9373", "#b544a6", "#b89000", "#38a8d8", "#d23f4b", "#6b5bd2"],
    strong: ["#0b3d91", "#2f7fd8", "#9ccbf0", "#f1f6fb"],
    opposed: ["#1c5cc4", "#f4f4f2", "#d85c00"],
};

const DARK = {
    font: LIGHT.font,
    paper: "#181d27",
    ink: "#e7ebf3",
    faint: "#9aa5b8",
    grid: "#272e3c",
    muted: "#667188",
    series: ["#6ea3ff", "#ff9d45", "#36c9a0", "#e07fd3", "#e0c040", "#66cdf5", "#ff7882", "#a195ff"],
    strong: ["#c4e2ff", "#5a9cf0", "#28508f", "#1e2838"],
    opposed: ["#6ea3ff", "#272e3c", "#ff9d45"],
};

/** For files that go into a paper. */
const PRINTED = {...LIGHT, font: "Helvetica, Arial, sans-serif"};

function channelsOf(colour) {
    return [1, 3, 5].map(at => parseInt(colour.slice(at, at + 2), 16));
}

function hexOf(channels) {
    return channels.map(channel => Math.round(channel).toString(16).padStart(2, "0")).join("");
}

function translucent(colour, opacity) {
    return colour + hexOf([255 * opacity]);
}

/** The colour at a share of the way along a list of colours. */
function colourAlong(colours, share) {
    const place = Math.min(Math.max(share, 0), 1) * (colours.length - 1);
    const first = Math.min(Math.floor(place), colours.length - 2);
    const [from, to] = colours.slice(first, first + 2).map(channelsOf);
    return "#" + hexOf(from.map((channel, n) => channel + (to[n] - channel) * (place - first)));
}

function inkOn(colour) {
    const [red, green, blue] = channelsOf(colour);
    return 0.3 * red + 0.59 * green + 0.11 * blue > 135 ? LIGHT.ink : LIGHT.paper;
}
