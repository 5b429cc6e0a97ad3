// Labels LANES pixels of a row. A leaf's threshold is its number times CLASSES, plus its likeliest class. `votes` has
// the leaves' shares of each class, out of 255.
__kernel void label(__global const ushort* depths, int2 size, int focal, __global const int* nodes,
                    __global const uchar16* votes, __global uchar* labels, int label_pitch) {
    const int x = get_global_id(0) * LANES;
    const int y = get_global_id(1);
    if (x >= size.x) {
        return;
    }
    const intn depth = TO_INT(LOAD(depths + y * size.x + x));
    const Pixels at = {0, lanes_from(x), y, depth, focal / MAX(depth, (intn)NEAREST)};
    int leaves[TREES][LANES];
    intn differing = 0;
    for (int tree = 0; tree < TREES; ++tree) {
        const intn leaf = gather_ints(nodes + THRESHOLD, 4 * descend(nodes, tree, depths, size, at));
        STORE(leaf, leaves[tree]);
        differing |= (leaf ^ LOAD(leaves[0])) & (CLASSES - 1);
    }

    // Where the trees agree, so does their sum.
    intn best = LOAD(leaves[0]) & (CLASSES - 1);
    if (any_lane(differing)) {
        int winners[LANES];
        for (int lane = 0; lane < LANES; ++lane) {
            int16 low = 0, high = 0;
            for (int tree = 0; tree < TREES; ++tree) {
                const int first = leaves[tree][lane] / CLASSES * 2;
                low += convert_int16(votes[first]);
                high += convert_int16(votes[first + 1]);
            }
            // The class rides in the low bits, so that the first of equal sums wins.
            const int16 ranks = CLASSES - 1 - vload16(0, lane_numbers);
            const int16 top16 = MAX(low * CLASSES + ranks, high * CLASSES + ranks - 16);
            const int8 top8 = MAX(top16.lo, top16.hi);
            const int4 top4 = MAX(top8.lo, top8.hi);
            const int2 top2 = MAX(top4.lo, top4.hi);
            winners[lane] = CLASSES - 1 - (MAX(top2.x, top2.y) & (CLASSES - 1));
        }
        best = LOAD(winners);
    }
    STORE(WIDE(convert_uchar)(depth != 0 ? best : (intn)0), labels + y * label_pitch + x);
}
