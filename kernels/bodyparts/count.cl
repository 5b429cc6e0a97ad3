// Fills histograms. A row of them is one class in one node: BINS lines of `vectors` vectors, a feature to each lane.
// A tree's candidates are laid out alike: a line for each of the two offsets, then one for each threshold.

// A sample is four ints: x and y as two halves; where its image starts; its depth and tree as two halves; its scale.
INLINE Pixels sampled(intn place, intn image, intn depth_and_tree, intn scale) {
    const Pixels at = {image, place & 0xffff, place >> 16, depth_and_tree & 0xffff, scale};
    return at;
}

// Moves each sample on from the node that it last reached to a leaf.
__kernel void route(__global const ushort* depths, int2 size, __global const int* samples, int count,
                    __global const int* nodes, __global intn* reached) {
    const int item = get_global_id(0);
    if (item * LANES >= count) {
        return;
    }
    const intn index = 4 * lanes_from(item * LANES);
    const Pixels at = sampled(gather_ints(samples, index), gather_ints(samples + 1, index),
                              gather_ints(samples + 2, index), gather_ints(samples + 3, index));
    reached[item] = descend(nodes, reached[item], depths, size, at);
}

// The bins of one sample for a vector of features. Features of the latter half compare with the pixel itself.
INLINE intn bins_of(__global const ushort* depths, int2 size, int4 sample, __global const intn* candidates, int vectors,
                    int vector) {
    const Pixels at = sampled(sample.x, sample.y, sample.z, sample.w);
    candidates += (sample.z >> 16) * (BINS + 1) * vectors + vector;
    const intn second = 2 * vector >= vectors ? at.depth : probe(depths, size, at, candidates[vectors]);
    const intn value = probe(depths, size, at, candidates[0]) - second;
    intn bins = 0;
#pragma unroll
    for (int line = 2; line <= BINS; ++line) {
        bins += reaches(value, candidates[line * vectors]);
    }
    return bins;
}

// One way to count. Each entry is a sample and its row.
__kernel void count_atomically(__global const ushort* depths, int2 size, __global const int4* samples,
                               __global const intn* candidates, int vectors, __global const int2* entries, int count,
                               volatile __global int* histograms) {
    const int vector = get_global_id(0);
    if (vector >= vectors || get_global_id(1) >= count) {
        return;
    }
    const int2 entry = entries[get_global_id(1)];
    int bins[LANES];
    STORE(bins_of(depths, size, samples[entry.x], candidates, vectors, vector), bins);
    for (int lane = 0; lane < LANES; ++lane) {
        atomic_inc(histograms + ((entry.y * BINS + bins[lane]) * vectors + vector) * LANES + lane);
    }
}

// The other way reads the images in their order, and then fills the rows in theirs. Each entry is a sample and its
// place when sorted by row.
__kernel void find_bins(__global const ushort* depths, int2 size, __global const int4* samples,
                        __global const intn* candidates, int vectors, __global const int2* entries, int count,
                        __global WIDE(uchar)* sorted) {
    const int vector = get_global_id(0);
    if (vector >= vectors || get_global_id(1) >= count) {
        return;
    }
    const int2 entry = entries[get_global_id(1)];
    sorted[(size_t)entry.y * vectors + vector] =
        WIDE(convert_uchar)(bins_of(depths, size, samples[entry.x], candidates, vectors, vector));
}

// `starts` has each row's first place in `sorted`, and the end. Without `add`, what the rows held is dropped.
__kernel void count_sorted(__global const WIDE(uchar)* sorted, int vectors, __global const int* starts, int rows,
                           int add, __global intn* histograms) {
    const int vector = get_global_id(0);
    const int row = get_global_id(1);
    if (vector >= vectors || row >= rows || (add && starts[row] == starts[row + 1])) {
        return;
    }
    histograms += row * BINS * vectors + vector;
    intn counts[BINS];
#pragma unroll
    for (int bin = 0; bin < BINS; ++bin) {
        counts[bin] = add ? histograms[bin * vectors] : (intn)0;
    }
    // Four bits for each bin fit one word, and count up to 15 samples at a time.
    const int end = starts[row + 1];
    for (int first = starts[row]; first < end; first += 15) {
        WIDE(uint) packed = 0;
        for (int place = first; place < MIN(first + 15, end); ++place) {
            packed += (WIDE(uint))1 << 4 * WIDE(convert_uint)(sorted[(size_t)place * vectors + vector]);
        }
#pragma unroll
        for (int bin = 0; bin < BINS; ++bin) {
            counts[bin] += WIDE(as_int)(packed >> 4 * bin & 15);
        }
    }
#pragma unroll
    for (int bin = 0; bin < BINS; ++bin) {
        histograms[bin * vectors] = counts[bin];
    }
}
