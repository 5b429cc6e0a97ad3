typedef struct {
    int x, y, filter;
    float score;
} Candidate;

// Whether no pixel within `reach` has a higher score. Of equal ones, the first in reading order wins.
INLINE bool is_highest(__global const float* scores, int2 size, int map_pitch, int x, int y, int reach) {
    const float score = scores[(size_t)y * map_pitch + x];
    for (int v = MAX(y - reach, 0); v <= MIN(y + reach, size.y - 1); ++v) {
        for (int u = MAX(x - reach, 0); u <= MIN(x + reach, size.x - 1); ++u) {
            const float other = scores[(size_t)v * map_pitch + u];
            if (other > score || (other == score && (v < y || (v == y && u < x)))) {
                return false;
            }
        }
    }
    return true;
}

// Lists the pixels that pass the threshold and are the highest within their filter's reach, in no particular order.
__kernel void find_maxima(__global const float* scores, __global const uchar* filters, int2 size, int map_pitch,
                          float threshold, __global const int* reaches, __global Candidate* found,
                          volatile __global int* count) {
    const int first = get_global_id(0) * LANES;
    const int y = get_global_id(1);
    const size_t row = (size_t)y * map_pitch;
    if (first >= size.x || !any_lane(LOAD(scores + row + first) >= threshold)) {
        return;
    }
    for (int x = first; x < MIN(first + LANES, size.x); ++x) {
        const Candidate candidate = {x, y, filters[row + x], scores[row + x]};
        // Nearly every pixel loses to a close neighbour, which spares the wide search.
        if (candidate.score >= threshold && is_highest(scores, size, map_pitch, x, y, 1) &&
            is_highest(scores, size, map_pitch, x, y, reaches[candidate.filter])) {
            found[atomic_inc(count)] = candidate;
        }
    }
}
