// Sums each row of a matrix. TEAM work-items share a row, and each reads VEC numbers at a time.

#define JOIN(a, b) a##b
#define WIDE(name, lanes) JOIN(name, lanes)

kernel void row_sums(global const float* matrix, global float* sums, int columns) {
    local float parts[TEAM];
    const int member = get_local_id(0);
    global const float* row = matrix + get_group_id(0) * columns;

#if VEC == 1
    float sum = 0;
    for (int at = member; at < columns; at += TEAM) {
        sum += row[at];
    }
#else
    WIDE(float, VEC) wide = 0;
    for (int at = member; at < columns / VEC; at += TEAM) {
        wide += WIDE(vload, VEC)(at, row);
    }
    float lanes[VEC];
    WIDE(vstore, VEC)(wide, 0, lanes);
    float sum = 0;
    for (int lane = 0; lane < VEC; ++lane) {
        sum += lanes[lane];
    }
#endif

    parts[member] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (member == 0) {
        for (int other = 1; other < TEAM; ++other) {
            sum += parts[other];
        }
        sums[get_group_id(0)] = sum;
    }
}
