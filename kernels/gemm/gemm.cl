// C = A B, with all three stored row by row.
kernel __attribute__((reqd_work_group_size(WG_N, WG_M, 1))) void
gemm(int m, int n, int k, global const float* restrict a, global const float* restrict b, global float* restrict c) {
    local float a_block[A_BLOCK];
    local floatn b_block[B_BLOCK];
    floatn sums[ROWS][VECTORS];
    const Left left = {a, k, false, 0, 0};
    multiply(left, b, m, n, 0, k, a_block, b_block, sums);
    EACH_ROW {
        EACH_VECTOR {
            const int row = first_row() + r;
            const int column = first_column() + v * VECTOR_GAP;
            if (row < m) {
                store_some(sums[r][v], c + row * n + column, n - column);
            }
        }
    }
}
