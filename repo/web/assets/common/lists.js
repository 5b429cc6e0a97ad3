// Small sums over lists that may be too long to spread into Math.min.

/** The least and the greatest of the finite values; [Infinity, -Infinity] if there is none. */
function extent(values) {
    let [low, high] = [Infinity, -Infinity];
    for (const value of values) {
        if (Number.isFinite(value)) {
            low = Math.min(low, value);
            high = Math.max(high, value);
        }
    }
    return [low, high];
}

/** The lower median, as everywhere in Paretune. */
function median(values) {
    return Float64Array.from(values).sort()[(values.length - 1) >> 1];
}

/** No more than `most` items, evenly spread. */
function sampled(items, most) {
    return items.length <= most
        ? items
        : Array.from({length: most}, (_, n) => items[Math.floor((n * items.length) / most)]);
}

/** A fixed number from -0.5 to 0.5 that sets the nth of some equal points apart. */
function jitter(n) {
    return ((0.5 + n * 0.618034) % 1) - 0.5;
}

/** The keys that the objects have between them, in the order first seen. */
function keysIn(objects) {
    const keys = new Set();
    for (const object of objects) {
        for (const key in object) {
            keys.add(key);
        }
    }
    return [...keys];
}

const COLLATOR = new Intl.Collator("en", {numeric: true});

function compareValues(a, b) {
    return typeof a === "number" && typeof b === "number" ? a - b : COLLATOR.compare(String(a), String(b));
}

/** The values that a parameter takes in these results, in order. */
function valuesOf(rows, parameter) {
    const values = new Set();
    for (const row of rows) {
        if (Object.hasOwn(row.config, parameter)) {
            values.add(row.config[parameter]);
        }
    }
    return [...values].sort(compareValues);
}

/** The parameters that take more than one value in these results. */
function varyingParameters(rows) {
    const varies = name => rows.some(row => row.config[name] !== rows[0].config[name]);
    return keysIn(sampled(rows, 2000).map(row => row.config)).filter(varies);
}

/** A single run is stored with a variation of 0, which would pass for perfect steadiness. */
function withoutLoneVariation(row) {
    if (row.metrics.time_variation === 0 && !(row.samples?.time?.length > 1)) {
        row.metrics.time_variation = undefined;
    }
    return row;
}

/** The metrics of these results, those in `first` first. */
function metricsOf(rows, first) {
    const names = keysIn(rows.map(row => row.metrics)).sort();
    return [...new Set([...first, "time", ...names])].filter(name => names.includes(name));
}
