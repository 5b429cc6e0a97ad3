// Every work-item handles LANES neighbouring values as one vector: 1 suits most GPUs, 8 or 16 a CPU,
// whose compilers do not vectorise these kernels across work-items. Conditions are combined with & and | and
// used through ?:, which mean the same for scalars and vectors.

#define INLINE static inline __attribute__((always_inline))
#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)

#if LANES == 1
#define WIDE(name) name
#define LOAD(address) (*(address))
#define STORE(value, address) (*(address) = (value))
#define EVEN(a, b) (a)
#define ODD(a, b) (b)
#define FIRST(v) (v)
#define LAST(v) (v)
#else
#define WIDE(name) JOIN(name, LANES)
#define LOAD(address) WIDE(vload)(0, address)
#define STORE(value, address) WIDE(vstore)(value, 0, address)
#define EVEN(a, b) ((floatn)((a).even, (b).even))
#define ODD(a, b) ((floatn)((a).odd, (b).odd))
#define FIRST(v) (v).s0
#define LAST(v) (v).JOIN(LAST_OF_, LANES)
#define LAST_OF_2 s1
#define LAST_OF_4 s3
#define LAST_OF_8 s7
#define LAST_OF_16 sf
#endif

typedef WIDE(float) floatn;
typedef WIDE(int) intn;
#define TO_FLOAT WIDE(convert_float)
#define TO_INT WIDE(convert_int)

// LOAD for floats in a hot loop. PoCL may break vloadn into pairs of floats, but keeps this load whole.
typedef struct __attribute__((packed, aligned(4))) {
    floatn value;
} UnalignedFloats;
#define LOAD_FLOATS(address) (((__global const UnalignedFloats*)(address))->value)

// The lanes of a vector, combined pairwise by an operator.
#define FOLD1(v, op) (v)
#define FOLD2(v, op) ((v).lo op(v).hi)
#define FOLD4(v, op) FOLD2(FOLD2(v, op), op)
#define FOLD8(v, op) FOLD2(FOLD4(v, op), op)
#define FOLD16(v, op) FOLD2(FOLD8(v, op), op)
#define FOLD JOIN(FOLD, LANES)

// The list f(lane 0), f(lane 1), ... for the lanes of v.
#define EACH1(f, v) f(v)
#define EACH2(f, v) f((v).lo), f((v).hi)
#define EACH4(f, v) EACH2(f, (v).lo), EACH2(f, (v).hi)
#define EACH8(f, v) EACH4(f, (v).lo), EACH4(f, (v).hi)
#define EACH16(f, v) EACH8(f, (v).lo), EACH8(f, (v).hi)
#define EACH JOIN(EACH, LANES)

// Plain comparisons: the built-in functions' rules for NaN cost PoCL several instructions each.
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

__constant int lane_numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

INLINE intn lanes_from(int first) {
    return first + LOAD(lane_numbers);
}

INLINE bool any_lane(intn condition) {
    return FOLD(condition, |) != 0;
}

INLINE floatn limit(floatn value, float low, float high) {
    value = MAX(value, (floatn)low);
    return MIN(value, (floatn)high);
}

INLINE intn limit_index(intn value, int high) {
    value = MAX(value, (intn)0);
    return MIN(value, (intn)high);
}

INLINE floatn gather(__global const float* values, intn index) {
#define VALUE(i) values[(uint)(i)]
    return (floatn)(EACH(VALUE, index));
#undef VALUE
}
