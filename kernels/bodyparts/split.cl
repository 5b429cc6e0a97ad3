// Chooses each node's split by information gain. OpenCL rounds sums and products of floats exactly, but not logarithms
// or contracted expressions. Without those, every device grows the same tree.
#pragma OPENCL FP_CONTRACT OFF

// count * log2(count), to about one part in ten million.
INLINE floatn weighted_log(intn count) {
    const floatn value = TO_FLOAT(count);
    // Parts the value into a power of two and a factor between sqrt(1/2) and sqrt(2).
    const intn exponent = (WIDE(as_int)(value) - as_int(M_SQRT1_2_F)) >> 23;
    const floatn x = WIDE(as_float)(WIDE(as_int)(value) - exponent * (1 << 23)) - 1;
    floatn sum = 0.165176996f * x - 0.270929629f;
    sum = sum * x + 0.298261073f;
    sum = sum * x - 0.359203663f;
    sum = sum * x + 0.480402304f;
    sum = sum * x - 0.721368399f;
    sum = sum * x + 1.44270101f;
    return value * (sum * x + TO_FLOAT(exponent));
}

// A later split replaces an earlier one only if it is better by this much, so that rounding settles no tie.
INLINE floatn margin(intn total) {
    return 1e-5f * weighted_log(total);
}

// Finds the best threshold of each feature in each node. `first_rows` has each node's first row, and the end.
__kernel void rate(__global const intn* histograms, int vectors, __global const int* first_rows, int count,
                   __global floatn* gains, __global intn* thresholds) {
    const int vector = get_global_id(0);
    const int node = get_global_id(1);
    if (vector >= vectors || node >= count) {
        return;
    }
    // The samples up to each bin, and the sums over classes of what each threshold leaves on its two sides.
    intn lefts[BINS];
    floatn sums[BINS];
#pragma unroll
    for (int bin = 0; bin < BINS; ++bin) {
        lefts[bin] = 0;
        sums[bin] = 0;
    }
    for (int row = first_rows[node]; row < first_rows[node + 1]; ++row) {
        intn left[BINS];
        intn total = 0;
#pragma unroll
        for (int bin = 0; bin < BINS; ++bin) {
            total += histograms[(row * BINS + bin) * vectors + vector];
            left[bin] = total;
            lefts[bin] += total;
        }
        if (FIRST(total) > 1) {
#pragma unroll
            for (int bin = 0; bin < BINS - 1; ++bin) {
                sums[bin] += weighted_log(left[bin]) + weighted_log(total - left[bin]);
            }
            sums[BINS - 1] += weighted_log(total);
        }
    }

    const intn total = lefts[BINS - 1];
    const floatn before = weighted_log(total) - sums[BINS - 1];
    floatn best = 0;
    intn chosen = 0;
#pragma unroll
    for (int bin = 0; bin < BINS - 1; ++bin) {
        const floatn gain = before - (weighted_log(lefts[bin]) + weighted_log(total - lefts[bin]) - sums[bin]);
        const intn is_better = gain > best + margin(total);
        chosen = is_better ? (intn)bin : chosen;
        best = is_better ? gain : best;
    }
    gains[node * vectors + vector] = best;
    thresholds[node * vectors + vector] = chosen;
}

// Gives each node its best feature, or -1, and that feature's threshold; and each row its samples on the two sides.
__kernel void choose(__global const int* histograms, int features, __global const int* first_rows, int count,
                     __global const float* gains, __global const int* thresholds, __global int2* choices,
                     __global int2* sides) {
    const int node = get_global_id(0);
    if (node >= count) {
        return;
    }
    int total = 0;
    for (int line = first_rows[node] * BINS; line < first_rows[node + 1] * BINS; ++line) {
        total += histograms[line * features];
    }
    const float least = FIRST(margin(total));
    float best = 0;
    int chosen = -1;
    for (int feature = 0; feature < features; ++feature) {
        if (gains[node * features + feature] > best + least) {
            best = gains[node * features + feature];
            chosen = feature;
        }
    }
    const int feature = MAX(chosen, 0);
    const int threshold = thresholds[node * features + feature];
    choices[node] = (int2)(chosen, threshold);
    for (int row = first_rows[node]; row < first_rows[node + 1]; ++row) {
        int2 counts = 0;
        for (int bin = 0; bin < BINS; ++bin) {
            const int samples = histograms[(row * BINS + bin) * features + feature];
            counts += bin <= threshold ? (int2)(samples, 0) : (int2)(0, samples);
        }
        sides[row] = counts;
    }
}
