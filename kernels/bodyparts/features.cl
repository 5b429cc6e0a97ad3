// A feature is the difference of the depths at two offsets from a pixel. Offsets are in millimetres, so they shrink in
// the image as the pixel's depth grows. All of it is integer arithmetic, so that every device finds the same.

// What a probe finds outside the image, or where the camera measured nothing.
#define FAR 65535

// A node is four ints. Each offset has x in its low half and y in its high half. A leaf has no child and no offsets,
// and its threshold is free for other use. The left child takes values below the threshold; the right one follows it.
enum { FIRST_OFFSET, SECOND_OFFSET, THRESHOLD, CHILD };

// LANES pixels. `image` is where each one's image starts, and `scale` its pixels a millimetre, times 2^SCALE_BITS.
typedef struct {
    intn image, x, y, depth, scale;
} Pixels;

INLINE intn gather_ints(__global const int* values, intn index) {
#define VALUE(i) values[(uint)(i)]
    return (intn)(EACH(VALUE, index));
#undef VALUE
}

INLINE intn probe(__global const ushort* depths, int2 size, Pixels at, intn offset) {
    const int rounding = 1 << (SCALE_BITS - 1);
    const intn x = at.x + (((((offset & 0xffff) ^ 0x8000) - 0x8000) * at.scale + rounding) >> SCALE_BITS);
    const intn y = at.y + (((offset >> 16) * at.scale + rounding) >> SCALE_BITS);
    const intn inside = (WIDE(as_uint)(x) < (uint)size.x) & (WIDE(as_uint)(y) < (uint)size.y);
    const intn index = inside != 0 ? at.image + y * size.x + x : (intn)0;
#define DEPTH(i) (int)depths[(uint)(i)]
    const intn depth = (intn)(EACH(DEPTH, index));
#undef DEPTH
    return (inside & (depth != 0)) != 0 ? depth : (intn)FAR;
}

// 1 where the value reaches the threshold, and otherwise 0. Oclgrind miscounts if this is written as a comparison.
INLINE intn reaches(intn value, intn threshold) {
    return -((threshold - 1 - value) >> 31);
}

// Takes each pixel from its node down to a leaf.
INLINE intn descend(__global const int* nodes, intn node, __global const ushort* depths, int2 size, Pixels at) {
#if TOGETHER
    // Neighbouring pixels mostly go the same way. Until they part, one node serves them all.
    int shared = FIRST(node);
    while (!any_lane(node != shared)) {
        __global const int* test = nodes + 4 * shared;
        if (test[CHILD] == 0) {
            return node;
        }
        const intn second = test[SECOND_OFFSET] == 0 ? at.depth : probe(depths, size, at, test[SECOND_OFFSET]);
        const intn value = probe(depths, size, at, test[FIRST_OFFSET]) - second;
        node = test[CHILD] + reaches(value, test[THRESHOLD]);
        shared = FIRST(node);
    }
#endif
    for (intn child; child = gather_ints(nodes + CHILD, 4 * node), any_lane(child);) {
        const intn value = probe(depths, size, at, gather_ints(nodes + FIRST_OFFSET, 4 * node)) -
                           probe(depths, size, at, gather_ints(nodes + SECOND_OFFSET, 4 * node));
        node = child != 0 ? child + reaches(value, gather_ints(nodes + THRESHOLD, 4 * node)) : node;
    }
    return node;
}
