// Access to rows that may end within a vector.

#define RARE static __attribute__((noinline))
#define UNROLLED _Pragma("unroll")
// PoCL may break vstoren into pieces, as it does vloadn.
#define STORE_FLOATS(vector, address) (((global UnalignedFloats*)(address))->value = (vector))

RARE floatn load_part(global const float* from, int count) {
    float lanes[LANES] = {0};
    for (int lane = 0; lane < count; ++lane) {
        lanes[lane] = from[lane];
    }
    return LOAD(lanes);
}

RARE void store_part(floatn vector, global float* to, int count) {
    float lanes[LANES];
    STORE(vector, lanes);
    for (int lane = 0; lane < count; ++lane) {
        to[lane] = lanes[lane];
    }
}

// `left` floats remain in the row, which may be none or fewer. Lanes past its end are zero.
INLINE floatn load_some(global const float* from, int left) {
    if (left >= LANES) {
        return LOAD_FLOATS(from);
    }
    return LANES > 1 && left > 0 ? load_part(from, left) : (floatn)0;
}

INLINE void store_some(floatn vector, global float* to, int left) {
    if (left >= LANES) {
        STORE_FLOATS(vector, to);
    } else if (LANES > 1 && left > 0) {
        store_part(vector, to, left);
    }
}
