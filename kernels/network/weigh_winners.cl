// The weights' gradient for a convolution that was max-pooled. Only the winner of each window has a gradient, so this
// takes a quarter of the dense product's terms, or fewer. `winners` says where each one's patch starts in `inputs`.
//
// A patch has DOWN rows of ACROSS pixels, INPUT_PITCH apart. A work-item sums one vector of each such row, for
// OUTPUTS of the FILTERS. The second axis cuts the windows into slices of `span`, each with a gradient of its own.

#define ROW_LENGTH (ACROSS * CHANNELS)
#define ROW_VECTORS ((ROW_LENGTH + LANES - 1) / LANES)
#define EACH_OUTPUT UNROLLED for (int output = 0; output < OUTPUTS; ++output)
#define EACH_PATCH_ROW UNROLLED for (int row = 0; row < DOWN; ++row)

RARE void store_column(floatn vector, global float* to, int count) {
    float lanes[LANES];
    STORE(vector, lanes);
    for (int lane = 0; lane < min(count, LANES); ++lane) {
        to[lane * FILTERS] = lanes[lane];
    }
}

kernel void weigh_winners(int windows, int span, global const float* inputs, global const int* winners,
                          global const float* outer, global float* gradient, int gradient_at) {
    const int first = get_global_id(0) / ROW_VECTORS * OUTPUTS;
    const int at = get_global_id(0) % ROW_VECTORS * LANES;
    const int slice = get_global_id(1);
    if (first >= FILTERS) {
        return;
    }
    floatn sums[OUTPUTS][DOWN] = {0};
    float biases[OUTPUTS] = {0};
    for (int window = slice * span; window < min(windows, slice * span + span); ++window) {
        global const int* const starts = winners + window * WINNER_PITCH + first;
        global const float* const factors = outer + window * FILTERS + first;
        EACH_OUTPUT {
            // Lanes past the row's end are dropped below, and the host leaves room for them after the last.
            global const float* const patch = inputs + at + starts[output];
            biases[output] += factors[output];
            EACH_PATCH_ROW {
                sums[output][row] += factors[output] * LOAD_FLOATS(patch + row * INPUT_PITCH);
            }
        }
    }

    gradient += gradient_at + slice * (DOWN * ROW_LENGTH + 1) * FILTERS + first;
    EACH_OUTPUT {
        EACH_PATCH_ROW {
            store_column(sums[output][row], gradient + (row * ROW_LENGTH + at) * FILTERS + output, ROW_LENGTH - at);
        }
        if (at == 0) {
            gradient[DOWN * ROW_LENGTH * FILTERS + output] = biases[output];
        }
    }
}
