// gemm's tiles, with what a layer needs around them.

// In the order of the host's Bias.
enum { NO_BIAS, ADD_LAST_ROW, SUM_COLUMNS };

// C = A B, where tables place the elements of A. With ADD_LAST_ROW, B has one more row, which is added to each of C's.
// With SUM_COLUMNS, C has one more, for the sums of B's columns. The third axis cuts the terms into slices of `span`,
// each with a C of its own.
kernel __attribute__((reqd_work_group_size(WG_N, WG_M, 1))) void
product(int m, int n, int k, int span, global const float* a, int a_at, global const int* rows,
        global const int* columns, global const float* b, int b_at, global float* c, int c_at, int bias, int add,
        int activation) {
    local float a_block[A_BLOCK];
    local floatn b_block[B_BLOCK];
    const int slice = get_group_id(2);
    const int begin = slice * span;
    const int end = min(k, begin + span);
    b += b_at;
    c += c_at + slice * (m + (bias == SUM_COLUMNS)) * n;

    floatn sums[ROWS][VECTORS];
    const Left left = {a + a_at, 0, true, rows, columns};
    multiply(left, b, m, n, begin, end, a_block, b_block, sums);
    EACH_VECTOR {
        const int column = first_column() + v * VECTOR_GAP;
        if (column < n) {
            const floatn shift = bias == ADD_LAST_ROW ? load_some(b + k * n + column, n - column) : (floatn)0;
            EACH_ROW {
                const int row = first_row() + r;
                if (row < m) {
                    deliver(sums[r][v] + shift, c + row * n + column, n - column, add, activation);
                }
            }
        }
    }

    if (bias == SUM_COLUMNS && first_row() == 0) {
        for (int v = 0, column = first_column(); v < VECTORS && column < n; ++v, column += VECTOR_GAP) {
            floatn total = 0;
            for (int p = begin; p < end; ++p) {
                // As in `multiply`, lanes past the edge may read on into the next row.
                total += load_some(b + p * n + column, (end - p) * n - column);
            }
            store_some(total, c + m * n + column, n - column);
        }
    }
}
