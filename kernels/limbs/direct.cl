// Convolves a patch with BATCH edge filters, for ROWS rows of LANES pixels a work-item. An edge filter changes sign
// about its centre, so each tap stands for two opposite pixels, and all the filters share their difference.
// `taps` holds the ways from the centre, and `weights` BATCH numbers for each.
__kernel void convolve(__global const float* patch, int pitch, int plane, int centre, int width, int tap_count,
                       __global const int* taps, __global const float* weights, __global float* responses) {
    const int x = get_global_id(0) * LANES;
    const int channel = get_global_id(2);
    const int place = channel * plane + get_global_id(1) * ROWS * pitch + x;
    if (x >= width) {
        return;
    }
    __global const float* middle = patch + centre + place;
    floatn sums[ROWS * BATCH];
#pragma unroll
    for (int i = 0; i < ROWS * BATCH; ++i) {
        sums[i] = 0;
    }
    for (int tap = 0; tap < tap_count; ++tap, weights += BATCH) {
        const int way = taps[tap];
        floatn differences[ROWS];
#pragma unroll
        for (int row = 0; row < ROWS; ++row) {
            differences[row] = LOAD_FLOATS(middle + row * pitch + way) - LOAD_FLOATS(middle + row * pitch - way);
        }
#pragma unroll
        for (int i = 0; i < ROWS * BATCH; ++i) {
            sums[i] += weights[i / ROWS] * differences[i % ROWS];
        }
    }
#pragma unroll
    for (int i = 0; i < ROWS * BATCH; ++i) {
        STORE(sums[i], responses + 3 * (i / ROWS) * plane + i % ROWS * pitch + place);
    }
}
