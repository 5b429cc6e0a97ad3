// One step of an LSTM, whose arrays go by step and sample. `cells` and `outputs` start with a step of zeros. `gates`
// has the sums for the input, forget, candidate and output gates side by side, and receives their values.
INLINE void step_on(Place own, int batch, int units, int time, global float* gates, global float* cells,
                    global float* outputs) {
    gates += (time * batch + own.line) * 4 * units + own.at;
    floatn gate[4];
    for (int index = 0; index < 4; ++index) {
        gate[index] = activate(load_some(gates + index * units, own.left), index == 2 ? TANH : SIGMOID);
        store_some(gate[index], gates + index * units, own.left);
    }
    const int before = (time * batch + own.line) * units + own.at;
    const int after = before + batch * units;
    const floatn cell = gate[1] * load_some(cells + before, own.left) + gate[0] * gate[2];
    store_some(cell, cells + after, own.left);
    store_some(gate[3] * squash(cell), outputs + after, own.left);
}

// That step backwards. `gates` receives the gradients of the sums. `carried` holds the cell's between steps.
INLINE void step_back(Place own, int batch, int units, int time, int is_last, global float* gates,
                      global const float* cells, global const float* output_gradients, global float* carried) {
    gates += (time * batch + own.line) * 4 * units + own.at;
    carried += own.line * units + own.at;
    const int before = (time * batch + own.line) * units + own.at;
    const int after = before + batch * units;
    const floatn in = load_some(gates, own.left);
    const floatn keep = load_some(gates + units, own.left);
    const floatn candidate = load_some(gates + 2 * units, own.left);
    const floatn out = load_some(gates + 3 * units, own.left);
    const floatn squashed = squash(load_some(cells + after, own.left));
    const floatn outer = load_some(output_gradients + after, own.left);
    const floatn cell = outer * out * (1 - squashed * squashed) + (is_last ? (floatn)0 : load_some(carried, own.left));
    store_some(cell * candidate * in * (1 - in), gates, own.left);
    store_some(cell * load_some(cells + before, own.left) * keep * (1 - keep), gates + units, own.left);
    store_some(cell * in * (1 - candidate * candidate), gates + 2 * units, own.left);
    store_some(outer * squashed * out * (1 - out), gates + 3 * units, own.left);
    store_some(cell * keep, carried, own.left);
}

kernel void remember(int batch, int units, int time, global float* gates, global float* cells, global float* outputs) {
    const Place own = place_in_lines(units);
    if (own.line < batch) {
        step_on(own, batch, units, time, gates, cells, outputs);
    }
}

kernel void remember_back(int batch, int units, int time, int is_last, global float* gates, global const float* cells,
                          global const float* output_gradients, global float* carried) {
    const Place own = place_in_lines(units);
    if (own.line < batch) {
        step_back(own, batch, units, time, is_last, gates, cells, output_gradients, carried);
    }
}

// The rest takes all the steps in one launch, with their products. A work-item has a band of BAND samples to itself,
// and the second axis counts the bands.

#define BAND_VECTORS (LANES == 16 ? 4 : 2)
#define EACH_SAMPLE UNROLLED for (int sample = 0; sample < BAND; ++sample)
#define EACH_BAND_VECTOR UNROLLED for (int v = 0; v < BAND_VECTORS; ++v)
#define EACH_PLACE(own)                                                                                                \
    for (Place own = {first}; own.line < first + samples; ++own.line)                                                  \
        for (own.at = 0, own.left = units; own.left > 0; own.at += LANES, own.left -= LANES)

// C = A B, or that added to C, where A has `samples` rows. Lanes past B's edge read on, and are dropped.
INLINE void multiply_band(int samples, int n, int k, global const float* a, global const float* b, global float* c,
                          int add) {
    for (int column = 0; column < n; column += BAND_VECTORS * LANES) {
        floatn sums[BAND][BAND_VECTORS] = {0};
        for (int p = 0; p < k; ++p) {
            EACH_BAND_VECTOR {
                const floatn across = LOAD_FLOATS(b + p * n + min(column + v * LANES, n - 1));
                EACH_SAMPLE {
                    sums[sample][v] += a[min(sample, samples - 1) * k + p] * across;
                }
            }
        }
        EACH_SAMPLE {
            EACH_BAND_VECTOR {
                const int at = column + v * LANES;
                deliver(sums[sample][v], c + sample * n + at, sample < samples ? n - at : 0, add, LINEAR);
            }
        }
    }
}

kernel void remember_all(int batch, int units, int steps, global const float* weights, int weights_at,
                         global float* gates, global float* cells, global float* outputs) {
    const int first = get_global_id(1) * BAND;
    const int samples = min(BAND, batch - first);
    for (int time = 0; time < steps; ++time) {
        const int at = (time * batch + first) * units;
        if (time > 0) {
            multiply_band(samples, 4 * units, units, outputs + at, weights + weights_at, gates + 4 * at, true);
        }
        EACH_PLACE(own) {
            step_on(own, batch, units, time, gates, cells, outputs);
        }
    }
}

// `add` is set if every step's output has a gradient of its own.
kernel void remember_all_back(int batch, int units, int steps, int add, global const float* turned, global float* gates,
                              global const float* cells, global float* output_gradients, global float* carried) {
    const int first = get_global_id(1) * BAND;
    const int samples = min(BAND, batch - first);
    for (int time = steps - 1; time >= 0; --time) {
        const int at = (time * batch + first) * units;
        EACH_PLACE(own) {
            step_back(own, batch, units, time, time == steps - 1, gates, cells, output_gradients, carried);
        }
        if (time > 0) {
            multiply_band(samples, units, 4 * units, gates + 4 * at, turned, output_gradients + at, add);
        }
    }
}
