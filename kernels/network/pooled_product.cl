// A convolution and the max pool after it, so that the unpooled values never reach memory. A has a row for each of the
// pool's windows, and `shifts` moves it to each of the `taps` places in one. B ends with a row of biases. `winners`,
// whose rows are filled up to whole vectors, receives the offset in `a` of the patch that gave each maximum.
kernel __attribute__((reqd_work_group_size(WG_N, WG_M, 1))) void
pooled_product(int m, int n, int k, global const float* a, global const int* rows, global const int* columns, int taps,
               global const int* shifts, global const float* b, int b_at, global float* c, global int* winners,
               int winner_pitch, int activation) {
    local float a_block[A_BLOCK];
    local floatn b_block[B_BLOCK];
    b += b_at;

    floatn highest[ROWS][VECTORS];
    intn highest_shift[ROWS][VECTORS];
    EACH_ROW {
        EACH_VECTOR {
            highest[r][v] = -FLT_MAX;
            highest_shift[r][v] = 0;
        }
    }
    for (int tap = 0; tap < taps; ++tap) {
        floatn sums[ROWS][VECTORS];
        const Left left = {a + shifts[tap], 0, true, rows, columns};
        multiply(left, b, m, n, 0, k, a_block, b_block, sums);
        EACH_ROW {
            EACH_VECTOR {
                // Written so that NaN wins, and diverged weights are noticed.
                const intn stays = sums[r][v] <= highest[r][v];
                highest[r][v] = stays ? highest[r][v] : sums[r][v];
                highest_shift[r][v] = stays ? highest_shift[r][v] : (intn)shifts[tap];
            }
        }
    }
    EACH_VECTOR {
        const int column = first_column() + v * VECTOR_GAP;
        if (column < n) {
            const floatn bias = load_some(b + k * n + column, n - column);
            EACH_ROW {
                const int row = first_row() + r;
                if (row < m) {
                    // No activation ever falls, so it may as well follow the maximum.
                    deliver(highest[r][v] + bias, c + row * n + column, n - column, false, activation);
                    *(global intn*)(winners + row * winner_pitch + column) = rows[row] + highest_shift[r][v];
                }
            }
        }
    }
}
