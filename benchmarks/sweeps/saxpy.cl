kernel void saxpy(global float* out, global const float* x, global const float* y, float a, int count) {
    const int first = get_group_id(0) * WG * ITEMS + get_local_id(0);
    for (int item = 0; item < ITEMS; ++item) {
        const int at = first + item * WG;
        if (at < count) {
            out[at] = a * x[at] + y[at];
        }
    }
}
