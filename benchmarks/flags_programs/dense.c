/* Regular loops over floats: a matrix product, and heat spreading over a plate. */
#include "harness.h"

#include <string.h>

enum { side = 200, products = 20, steps = 1500 };

static float a[side][side], b[side][side], c[side][side], plate[2][side][side];

static void generate(void) {
    for (int i = 0; i < side; ++i) {
        for (int j = 0; j < side; ++j) {
            a[i][j] = (float)(next_random() % 1000) / 1000;
            b[i][j] = (float)(next_random() % 1000) / 1000;
        }
    }
}

static void multiply(void) {
    for (int i = 0; i < side; ++i) {
        for (int k = 0; k < side; ++k) {
            for (int j = 0; j < side; ++j) {
                c[i][j] += a[i][k] * b[k][j];
            }
        }
    }
}

static void spread(float (*restrict to)[side], float (*restrict from)[side]) {
    for (int i = 1; i < side - 1; ++i) {
        for (int j = 1; j < side - 1; ++j) {
            to[i][j] = 0.6F * from[i][j] + 0.1F * (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]);
        }
    }
}

static uint64_t work(void) {
    for (int product = 0; product < products; ++product) {
        multiply();
    }
    memcpy(plate[0], c, sizeof c);
    for (int step = 0; step < steps; ++step) {
        spread(plate[1 - step % 2], plate[step % 2]);
    }
    uint64_t checksum = 0;
    for (int i = 0; i < side; ++i) {
        for (int j = 0; j < side; ++j) {
            checksum = checksum * 31 + (uint64_t)(plate[0][i][j] * 65536);
        }
    }
    return checksum;
}
