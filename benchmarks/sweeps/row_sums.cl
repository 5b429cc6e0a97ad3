// Each work-group sums one row of a matrix.
#define PASTE(a, b) a##b
#define VECTOR_OF(width) PASTE(float, width)
typedef VECTOR_OF(VEC) Vector;

float sum_of_lanes(Vector vector) {
    union {
        Vector whole;
        float lanes[VEC];
    } parts = {vector};
    float sum = 0;
    for (int lane = 0; lane < VEC; ++lane) {
        sum += parts.lanes[lane];
    }
    return sum;
}

kernel void row_sums(global float* sums, global const Vector* matrix, int columns) {
    local float partial[WG];
    const int item = get_local_id(0);
    const int vectors = columns / VEC;
    global const Vector* row = matrix + get_group_id(0) * vectors;
    Vector own = 0;
    for (int step = 0; step < vectors / WG; ++step) {
        own += row[STRIDED ? step * WG + item : item * (vectors / WG) + step];
    }
    partial[item] = sum_of_lanes(own);
    for (int reach = WG / 2; reach > 0; reach /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < reach) {
            partial[item] += partial[item + reach];
        }
    }
    if (item == 0) {
        sums[get_group_id(0)] = partial[0];
    }
}
