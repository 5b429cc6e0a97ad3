// One step of k-means: finds each row's nearest centre.
//
// It sums the rows' offsets from their centres, not the rows themselves, and takes distances from differences, not from
// dot products. Both stay accurate however far the data lie from the origin.
//
//   LANES    rows side by side in a vector
//   VECTORS  vectors of rows that a work-item holds
//   CENTRES  centres that it compares them with at once

#pragma reduce form batch
#pragma reduce size K = 125
#pragma reduce input centres[K][WIDTH]
#pragma reduce sum offsets[K][WIDTH]
#pragma reduce sum counts[K]
#pragma reduce sum inertias[K]

#ifndef VECTORS
#define VECTORS 1
#endif
#ifndef CENTRES
#define CENTRES 4
#endif
#define BATCH (LANES * VECTORS)
#define SPAN 4096

#if WIDTH <= 8
#define UNROLL_COLUMNS UNROLL
#else
#define UNROLL_COLUMNS
#endif

// Of equally near centres, the first wins. Indices are floats, so that they share the distances' vector type.
INLINE void find_nearest(float columns[WIDTH][BATCH], Inputs in, float* indices, float* distances) {
    Floats nearest[VECTORS];
    Floats least[VECTORS];
    UNROLL for (int v = 0; v < VECTORS; ++v) {
        nearest[v] = SPREAD(0);
        least[v] = SPREAD(INFINITY);
    }
    Floats index = SPREAD(0);
    for (int first = 0; first < K; first += CENTRES) {
        Floats squares[CENTRES][VECTORS];
        UNROLL for (int c = 0; c < CENTRES; ++c) {
            UNROLL for (int v = 0; v < VECTORS; ++v) {
                const Floats gap = LOAD(&columns[0][v * LANES]) - in->centres[min(first + c, K - 1)][0];
                squares[c][v] = gap * gap;
            }
        }
        UNROLL_COLUMNS for (int column = 1; column < WIDTH; ++column) {
            UNROLL for (int c = 0; c < CENTRES; ++c) {
                UNROLL for (int v = 0; v < VECTORS; ++v) {
                    const Floats gap = LOAD(&columns[column][v * LANES]) - in->centres[min(first + c, K - 1)][column];
                    squares[c][v] += gap * gap;
                }
            }
        }
        UNROLL for (int c = 0; c < CENTRES; ++c) {
            UNROLL for (int v = 0; v < VECTORS; ++v) {
                nearest[v] = squares[c][v] < least[v] ? index : nearest[v];
                least[v] = squares[c][v] < least[v] ? squares[c][v] : least[v];
            }
            index += 1.0f;
        }
    }
    UNROLL for (int v = 0; v < VECTORS; ++v) {
        STORE(nearest[v], indices + v * LANES);
        STORE(least[v], distances + v * LANES);
    }
}

void reduce(global const float* rows, int count, Inputs in, Outputs out) {
    float columns[WIDTH][BATCH] __attribute__((aligned(4 * LANES)));
    for (int row = 0; row < BATCH; ++row) {
        UNROLL_COLUMNS for (int column = 0; column < WIDTH; ++column) {
            columns[column][row] = rows[min(row, count - 1) * WIDTH + column];
        }
    }
    float indices[BATCH];
    float distances[BATCH];
    find_nearest(columns, in, indices, distances);

    for (int row = 0; row < count; ++row) {
        const int k = min((int)indices[row], K - 1);
        global const float* own = rows + row * WIDTH;
        for (int column = 0; column + LANES <= WIDTH; column += LANES) {
            ADD_LANES(out->offsets[k][column], LOAD(own + column) - LOAD(&in->centres[k][column]), LANES);
        }
        UNROLL_COLUMNS for (int column = WIDTH / LANES * LANES; column < WIDTH; ++column) {
            ADD(out->offsets[k][column], own[column] - in->centres[k][column]);
        }
        ADD(out->counts[k], 1.0f);
        ADD(out->inertias[k], distances[row]);
    }
}
