// An axis is {label, log, categories, metric}. With categories, a position is an index into them; with a metric, its
// figures get a unit.

function linearTicks(low, high, count, whole) {
    const rough = (high - low) / count;
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = Math.max(power * [1, 2, 5, 10].find(factor => factor * power >= rough * 0.75), whole ? 1 : 0);
    const first = Math.ceil(low / step);
    return Array.from({length: Math.floor(high / step) - first + 1}, (_, n) => (first + n) * step);
}

function logTicks(low, high, count) {
    const decades = Math.log10(high / low);
    if (decades < 0.6) {
        return linearTicks(low, high, count / 1.3);
    }
    const factors = [
        [1, 1.5, 2, 3, 5, 7],
        [1, 2, 5],
        [1, 3],
    ].find(some => some.length * decades <= count + 1) ?? [1];
    const stride = Math.max(1, Math.round(decades / count));
    const ticks = [];
    for (let power = Math.floor(Math.log10(low)); power <= Math.log10(high); power += stride) {
        ticks.push(...factors.map(factor => factor * 10 ** power));
    }
    return ticks.filter(tick => tick >= low && tick <= high);
}

function tickText(value) {
    const tidy = Number(value.toPrecision(10));
    const size = Math.abs(tidy);
    return size !== 0 && (size < 1e-4 || size >= 1e8)
        ? tidy.toExponential()
        : tidy.toLocaleString("en", {maximumSignificantDigits: 10});
}

/** The range that shows all the values with some room around them. */
function boundsOf(axis, values, fromZero) {
    if (axis.categories) {
        return [-0.5, axis.categories.length - 0.5];
    }
    const [there, back] = axis.log ? [Math.log, Math.exp] : [Number, Number];
    const [least, greatest] = extent(axis.log ? values.filter(value => value > 0) : values);
    if (least > greatest) {
        return [1, 10];
    }
    const low = fromZero && !axis.log ? Math.min(least, 0) : there(least);
    const high = there(greatest);
    const size = Math.max(Math.abs(low), Math.abs(high));
    const room = high - low > size * 1e-9 ? 0.05 * high - 0.05 * low : axis.log ? 0.2 : 0.1 * size || 1;
    const from = fromZero ? (axis.log ? low - 0.7 : low < 0 ? low - room : 0) : low - room;
    // A contributor may send any finite figure, and Chart.js's sums must stay finite too.
    return [back(from), back(high + room)].map(bound => Math.min(Math.max(bound, axis.log ? 1e-150 : -1e150), 1e150));
}

/** Chart.js's options for an axis that is about `length` pixels long. `values` are those of the points. */
function scaleOptions(axis, [min, max], values, {theme, length, upright, width}) {
    const unit = unitOf(axis.metric ?? "", axis.log ? Math.sqrt(min * max) : max);
    const count = Math.max(3, length / (upright ? 42 : 80));
    const whole = !axis.metric && values.length > 0 && values.every(Number.isInteger);
    const few = whole && axis.log && new Set(values);
    const ticks = axis.categories
        ? axis.categories.map((_, index) => index)
        : few && few.size > 2 && few.size <= 12
          ? [...few].filter(value => value >= min && value <= max).sort(compareValues)
          : (axis.log ? logTicks : linearTicks)(min / unit.factor, max / unit.factor, count, whole).map(
                tick => tick * unit.factor,
            );
    // Chart.js gives an upright axis no more than half the width.
    const longest = upright ? Math.min(48, Math.floor((width / 2 - (axis.label ? 65 : 20)) / 7.5)) : 28;
    const font = {family: theme.font, size: 12};
    return {
        type: axis.log && !axis.categories ? "logarithmic" : "linear",
        min,
        max,
        reverse: upright && Boolean(axis.categories) && !axis.upwards,
        offset: false,
        afterBuildTicks: scale => (scale.ticks = ticks.map(value => ({value}))),
        title: {
            display: Boolean(axis.label),
            text: shortened(withUnit(axis.label ?? "", unit), 70),
            color: theme.ink,
            font: {...font, size: 13},
        },
        grid: {
            display: !axis.categories,
            offset: false,
            color: theme.grid,
            borderColor: theme.muted,
            tickColor: theme.grid,
        },
        ticks: {
            color: theme.faint,
            font,
            autoSkip: ticks.length > length / 16,
            major: {enabled: false},
            callback: value =>
                axis.categories ? shortened(axis.categories[value], longest) : tickText(value / unit.factor),
        },
    };
}

/** A position in words. */
function positionText(axis, value) {
    return axis.categories
        ? shortened(axis.categories[Math.round(value)] ?? "", 48)
        : axis.metric
          ? metricText(axis.metric, value)
          : Number.isInteger(value)
            ? tickText(value)
            : numberText(value);
}
