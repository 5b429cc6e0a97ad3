// How figures, configurations and places are written.

const STATUS_TEXTS = {
    ok: "ok",
    wrong: "wrong",
    build_failed: "build failed",
    launch_failed: "launch failed",
    crashed: "crashed",
    timeout: "timeout",
    cut_short: "cut short",
};

function shortened(text, longest) {
    return printable(text.length > longest ? text.slice(0, longest - 1) + "…" : text).toWellFormed();
}

/** Lines that break between words. */
function wrapped(text, width, mostLines) {
    const lines = [];
    for (const word of text.split(" ")) {
        if (lines.length > 0 && lines.at(-1).length + word.length < width) {
            lines.push(`${lines.pop()} ${word}`);
        } else {
            lines.push(word);
        }
    }
    const kept =
        lines.length > mostLines
            ? lines.toSpliced(mostLines - 1, Infinity, lines.slice(mostLines - 1).join(" "))
            : lines;
    return kept.map(line => shortened(line, width));
}

function counted(count, noun) {
    return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Three digits, or all those of a whole number. */
function numberText(value) {
    const size = Math.abs(value);
    if (size !== 0 && (size < 1e-4 || size >= 1e9)) {
        return value.toExponential(2);
    }
    return size >= 999.5 || value === 0 ? Math.round(value).toLocaleString("en") : value.toPrecision(3);
}

function ratioText(ratio) {
    return `${ratio < 100 ? ratio.toFixed(2) : numberText(ratio)}×`;
}

function isTime(metric) {
    return metric !== "time_variation" && /^time$|^time_|_time$/.test(metric);
}

/** The unit that suits values of the metric which are like this one. */
function unitOf(metric, like) {
    const units =
        metric === "time_variation"
            ? [["%", 0.01]]
            : isTime(metric)
              ? [
                    ["s", 1],
                    ["ms", 1e-3],
                    ["µs", 1e-6],
                ]
              : metric === "binary_size" || metric === "peak_memory"
                ? [
                      ["GiB", 2 ** 30],
                      ["MiB", 2 ** 20],
                      ["KiB", 2 ** 10],
                  ]
                : metric === "energy"
                  ? [
                        ["J", 1],
                        ["mJ", 1e-3],
                    ]
                  : [["", 1]];
    const [name, factor] = units.find(([, size]) => like >= size) ?? units.at(-1);
    return {name, factor};
}

function withUnit(label, unit) {
    return unit.name ? `${label} (${unit.name})` : label;
}

function metricText(metric, value) {
    if (!Number.isFinite(value)) {
        return "";
    }
    const {name, factor} = unitOf(metric, value);
    return numberText(value / factor) + (name === "%" || name === "" ? name : `\u00a0${name}`);
}

/** A guess, for metrics that are no objective. The reader can turn it round. */
function looksLikeGain(metric) {
    return /fps|flops|_per_|per_s|throughput|bandwidth|accuracy|speed|score|psnr/i.test(metric);
}

function dateText(microseconds) {
    const date = new Date(microseconds / 1000);
    return microseconds > 0 && date.getFullYear() < 10000
        ? date.toISOString().slice(0, 16).replace("T", " ") + " UTC"
        : "";
}

function valueText(value) {
    return value === "" ? "(none)" : String(value ?? "");
}

/** A compiler flag speaks for itself, and one that is left out says nothing. */
function settingTexts(config) {
    const text = (name, value) => (typeof value === "string" && value.startsWith("-") ? value : `${name}=${value}`);
    return Object.entries(config).flatMap(([name, value]) => (value === "" ? [] : [[name, text(name, value)]]));
}

function configText(config) {
    return (
        settingTexts(config)
            .map(([, text]) => text)
            .join(" ") || "(nothing set)"
    );
}

/** The settings that differ from `other` stand out. */
function configChips(config, other = config) {
    const chip = ([name, text]) => [el(config[name] === other[name] ? "code" : "code.changed", text), " "];
    const settings = settingTexts(config);
    return el("span.chips", settings.length > 0 ? settings.map(chip) : el("code", "(nothing set)"));
}

function datasetText({dataset, dataset_hash}) {
    return dataset || (dataset_hash && `dataset ${dataset_hash.slice(0, 8)}`);
}

function sizesText(sizes) {
    return Object.entries(sizes)
        .map(([name, value]) => `${name}=${value}`)
        .join(" ");
}

/** A function that names one of these inputs: by its dataset, and by the sizes that set it apart from its like. */
function inputNamer(inputs) {
    const byDataset = Map.groupBy(inputs, input => input.dataset_hash);
    const labels = Map.groupBy(byDataset.values(), ([input]) => datasetText(input));
    return input => {
        const alike = byDataset.get(input.dataset_hash);
        const differs = ([name, value]) => alike.some(other => other.sizes[name] !== value);
        const telling = Object.fromEntries(Object.entries(input.sizes).filter(differs));
        const isAmbiguous = labels.get(datasetText(alike[0])).length > 1;
        const words = [datasetText(input), isAmbiguous && input.dataset_hash.slice(0, 6), sizesText(telling)];
        return words.filter(Boolean).join(", ") || sizesText(input.sizes);
    };
}

/** A nickname is anybody's to take, so the key always comes with it. */
function contributorText({nickname, source}) {
    return `${shortened(nickname, 40) || "anonymous"} (${source.slice(0, 8)})`;
}

function originText(context) {
    return context.origin === "pulled"
        ? `pulled from ${contributorText(context)}`
        : context.origin === "imported"
          ? `imported from ${context.source}`
          : "own";
}

function statusOf(row) {
    return row.status === "timeout" && row.stopped_early ? "cut_short" : row.status;
}

function statusBadge(status) {
    return badge(STATUS_TEXTS[status], status === "ok" ? "good" : status === "cut_short" ? "" : "bad");
}
