// C = A B for square matrices. Each work-item keeps a block of C in registers.
kernel void gemm(global float* c, global const float* a, global const float* b, int side) {
    const int column = get_global_id(0) * BLOCK_X;
    const int row = get_global_id(1) * BLOCK_Y;
    float sums[BLOCK_Y][BLOCK_X] = {{0}};
    for (int k = 0; k < side; ++k) {
#pragma unroll
        for (int y = 0; y < BLOCK_Y; ++y) {
#pragma unroll
            for (int x = 0; x < BLOCK_X; ++x) {
                sums[y][x] += a[(row + y) * side + k] * b[k * side + column + x];
            }
        }
    }
    for (int y = 0; y < BLOCK_Y; ++y) {
        for (int x = 0; x < BLOCK_X; ++x) {
            c[(row + y) * side + column + x] = sums[y][x];
        }
    }
}
