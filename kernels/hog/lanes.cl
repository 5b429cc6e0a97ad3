// Types and mathematics for VEC pixels at a time.

#if VEC == 1
#define WIDE(name) name
#define LOAD(pointer) (*(pointer))
#define STORE(vector, pointer) (*(pointer) = (vector))
#else
#define PASTE(name, width) name##width
#define WITH_WIDTH(name, width) PASTE(name, width)
#define WIDE(name) WITH_WIDTH(name, VEC)
#define LOAD(pointer) WIDE(vload)(0, pointer)
#define STORE(vector, pointer) WIDE(vstore)(vector, 0, pointer)
#endif

typedef WIDE(float) Floats;
typedef WIDE(int) Ints;

constant int lane_numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define MAGNITUDE(a) WIDE(as_float)(WIDE(as_int)(a) & 0x7fffffff)

float sum_of_lanes(Floats lanes) {
#if VEC == 1
    return lanes;
#else
#if VEC == 16
    const float8 eight = lanes.lo + lanes.hi;
#elif VEC == 8
    const float8 eight = lanes;
#endif
#if VEC >= 8
    const float4 four = eight.lo + eight.hi;
#else
    const float4 four = lanes;
#endif
    const float2 two = four.lo + four.hi;
    return two.x + two.y;
#endif
}

// The direction of (x, y) in half turns, from -1 to 1. Both are whole numbers, and (0, 0) gives 0.
Floats direction(Floats x, Floats y) {
#if POLYNOMIAL
    const Floats across = MAGNITUDE(x);
    const Floats down = MAGNITUDE(y);
    const Floats longer = LARGER(across, down);
    const Floats slope = (across + down - longer) / LARGER(longer, (Floats)1);
    // A minimax fit to atan(slope) / pi on [0, 1], within 2.5e-7 radians.
    const Floats s = slope * slope;
    const Floats high = -0.0421230289f + s * (0.0253449879f + s * (-0.0106965427f + s * 0.00216825672f));
    Floats angle = slope * (0.318308648f + s * (-0.106052476f + s * (0.0630502335f + s * high)));
    angle = down > across ? 0.5f - angle : angle;
    angle = x < 0 ? 1 - angle : angle;
    return y < 0 ? -angle : angle;
#else
    // Relaxed mathematics leaves atan2(0, 0) undefined.
    return atan2(y, x == 0 && y == 0 ? (Floats)1 : x) * M_1_PI_F;
#endif
}

// exp(-u / 2) for a float or a vector in [0, 1]. The polynomial is a least-squares fit, within 1e-8.
#if POLYNOMIAL
#define BELL(u)                                                                                                        \
    (1 + (u) * (-0.49999939f +                                                                                         \
                (u) * (0.124992815f + (u) * (-0.0208022514f + (u) * (0.00254282745f - (u) * 0.00020334149f)))))
#else
#define BELL(u) exp(-0.5f * (u))
#endif
