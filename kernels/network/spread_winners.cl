// The input's gradient for a convolution that was max-pooled: each winner adds its filter, of DOWN x ACROSS pixels, to
// its own patch. Patches overlap, so a work-item has one vector of the CHANNELS of a whole sample to itself.
// `filters` goes by filter, row, column and channel. The second axis counts samples.

#define EACH_TAP UNROLLED for (int tap = 0; tap < DOWN * ACROSS; ++tap)

kernel void spread_winners(int windows, int pixels, global const int* winners, global const float* outer,
                           global const float* filters, global float* gradient, int add) {
    const int at = get_global_id(0) * LANES;
    const int sample = get_global_id(1);
    if (at >= CHANNELS) {
        return;
    }
    gradient += at;
    for (int pixel = 0; !add && pixel < pixels; ++pixel) {
        STORE_FLOATS((floatn)0, gradient + (sample * pixels + pixel) * CHANNELS);
    }
    for (int filter = 0; filter < FILTERS; ++filter) {
        floatn weights[DOWN * ACROSS];
        EACH_TAP {
            weights[tap] = LOAD_FLOATS(filters + (filter * DOWN * ACROSS + tap) * CHANNELS + at);
        }
        for (int window = sample * windows; window < (sample + 1) * windows; ++window) {
            global float* const patch = gradient + winners[window * WINNER_PITCH + filter];
            const float factor = outer[window * FILTERS + filter];
            EACH_TAP {
                global float* const to = patch + tap / ACROSS * INPUT_PITCH + tap % ACROSS * CHANNELS;
                STORE_FLOATS(LOAD_FLOATS(to) + factor * weights[tap], to);
            }
        }
    }
}
