// A 7 x 7 filter over an image that has a border of three pixels, optionally through local memory.
#define SPAN 7
#define TILE_X (WG_X + SPAN - 1)
#define TILE_Y (WG_Y * ROWS + SPAN - 1)

kernel void blur(global float* out, global const float* image, constant float* weights, int side) {
    const int pitch = side + SPAN - 1;
    const int left = get_group_id(0) * WG_X;
    const int top = get_group_id(1) * WG_Y * ROWS;
#if STAGED
    local float tile[TILE_Y][TILE_X];
    for (int y = get_local_id(1); y < TILE_Y; y += WG_Y) {
        for (int x = get_local_id(0); x < TILE_X; x += WG_X) {
            tile[y][x] = image[(top + y) * pitch + left + x];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#define PIXEL(x, y) tile[y][x]
#else
#define PIXEL(x, y) image[(top + y) * pitch + left + x]
#endif
    for (int row = 0; row < ROWS; ++row) {
        const int x = get_local_id(0);
        const int y = get_local_id(1) * ROWS + row;
        float sum = 0;
#pragma unroll
        for (int tap = 0; tap < SPAN * SPAN; ++tap) {
            sum += weights[tap] * PIXEL(x + tap % SPAN, y + tap / SPAN);
        }
        out[(top + y) * side + left + x] = sum;
    }
}
