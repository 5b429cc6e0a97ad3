// All that layers do besides multiplying. Values are stored by sample, row, column and channel. A work-item takes one
// vector of a line, such as the channels of one pixel.

// Which line a work-item has, and where in it.
typedef struct {
    int line;
    int at;
    int left;
} Place;

INLINE Place place_in_lines(int length) {
    const uint vectors = (length + LANES - 1) / LANES;
    const uint item = get_global_id(0);
    const int at = item % vectors * LANES;
    const Place place = {item / vectors, at, length - at};
    return place;
}

// Pads, spreads, joins and splits: tables say where each line starts.
kernel void copy_lines(int lines, int length, global const float* from, int from_at, global const int* from_starts,
                       global float* to, int to_at, global const int* to_starts, int add, int activation) {
    const Place own = place_in_lines(length);
    if (own.line < lines) {
        deliver(load_some(from + from_at + from_starts[own.line] + own.at, own.left),
                to + to_at + to_starts[own.line] + own.at, own.left, add, activation);
    }
}

kernel void add_slices(int count, int slices, global const float* from, global float* to, int to_at) {
    const int at = get_global_id(0) * LANES;
    if (at < count) {
        floatn total = 0;
        for (int slice = 0; slice < slices; ++slice) {
            total += load_some(from + slice * count + at, count - at);
        }
        store_some(total, to + to_at + at, count - at);
    }
}

// Weights by tap, input and output become those that carry a gradient back: by reversed tap, output and input. The
// second axis counts the outputs of all taps, so that neighbouring groups read the same stretch of memory.
kernel void turn_weights(int taps, int inputs, int outputs, global const float* from, int from_at, global float* to) {
    const int first = get_global_id(0) * LANES;
    const int tap = get_global_id(1) / outputs;
    const int output = get_global_id(1) % outputs;
    if (first < inputs) {
        from += from_at + (taps - 1 - tap) * inputs * outputs + output;
        to += (tap * outputs + output) * inputs;
        for (int input = first; input < min(first + LANES, inputs); ++input) {
            to[input] = from[input * outputs];
        }
    }
}

// Takes a gradient back through an activation, whose slope follows from its result.
kernel void apply_slope(int count, int activation, global const float* results, global float* gradient) {
    const int at = get_global_id(0) * LANES;
    if (at < count) {
        const floatn y = load_some(results + at, count - at);
        const floatn outer = load_some(gradient + at, count - at);
        const floatn slope = activation == TANH ? 1 - y * y : y * (1 - y);
        store_some(activation == RELU ? (y > 0 ? outer : (floatn)0) : outer * slope, gradient + at, count - at);
    }
}

// `sources` lists the `taps` pixels of each window. The second axis counts samples.
kernel void pool(int pixels, int windows, int taps, int channels, int is_max, global const int* sources,
                 global const float* from, global float* to, global float* winners) {
    const Place own = place_in_lines(channels);
    if (own.line >= windows) {
        return;
    }
    const int sample = get_global_id(1);
    from += sample * pixels * channels + own.at;
    sources += own.line * taps;
    floatn result = load_some(from + sources[0] * channels, own.left);
    floatn winner = (float)sources[0];
    for (int tap = 1; tap < taps; ++tap) {
        const floatn value = load_some(from + sources[tap] * channels, own.left);
        winner = value > result ? (floatn)((float)sources[tap]) : winner;
        result = is_max ? (value > result ? value : result) : result + value;
    }
    const int at = (sample * windows + own.line) * channels + own.at;
    store_some(is_max ? result : result / (float)taps, to + at, own.left);
    if (is_max) {
        store_some(winner, winners + at, own.left);
    }
}

// `holders` lists the windows that hold each pixel, filled up to `most` with -1.
kernel void unpool(int pixels, int windows, int most, int channels, int is_max, float share,
                   global const int* holders, global const float* from, global const float* winners, global float* to,
                   int add) {
    const Place own = place_in_lines(channels);
    if (own.line >= pixels) {
        return;
    }
    const int sample = get_global_id(1);
    holders += own.line * most;
    floatn total = 0;
    for (int index = 0; index < most && holders[index] >= 0; ++index) {
        const int at = (sample * windows + holders[index]) * channels + own.at;
        const floatn outer = load_some(from + at, own.left);
        if (is_max) {
            total += load_some(winners + at, own.left) == (float)own.line ? outer : (floatn)0;
        } else {
            total += outer * share;
        }
    }
    deliver(total, to + (sample * pixels + own.line) * channels + own.at, own.left, add, LINEAR);
}

// Softmax and cross-entropy for one sample, which only fills up the batch if its label is -1.
kernel void cross_entropy(int batch, int classes, float scale, global const float* scores, global const float* labels,
                          int labels_at, global float* gradient, global float* losses) {
    const int sample = get_global_id(0);
    if (sample >= batch) {
        return;
    }
    const int label = (int)labels[labels_at + sample];
    scores += sample * classes;
    gradient += sample * classes;
    float top = scores[0];
    for (int index = 1; index < classes; ++index) {
        top = scores[index] > top ? scores[index] : top;
    }
    float total = 0;
    for (int index = 0; index < classes; ++index) {
        // Smaller shares would lead to subnormal gradients, which slow many CPUs down.
        gradient[index] = scores[index] - top < -30 ? 0 : exp(scores[index] - top);
        total += gradient[index];
    }
    for (int index = 0; index < classes; ++index) {
        gradient[index] = label < 0 ? 0 : (gradient[index] / total - (index == label)) * scale;
    }
    if (label >= 0) {
        losses[sample] += log(total) + top - scores[label];
    }
}
