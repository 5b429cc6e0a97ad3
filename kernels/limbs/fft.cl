// Half of a two-dimensional Fourier transform, with the exponent's sign positive. A work-group transforms a strip of
// LANES columns in local memory, each column in its own lane, so that no butterfly needs a shuffle.

typedef struct {
    floatn re, im;
} Complex;

// Where strips lie in a buffer, counted in vectors. `to_imaginary` is 0 for real data.
typedef struct {
    int channel, pair, strip, row, to_imaginary;
} Layout;

INLINE Complex from_parts(floatn re, floatn im) {
    const Complex result = {re, im};
    return result;
}

INLINE Complex plus(Complex a, Complex b) {
    return from_parts(a.re + b.re, a.im + b.im);
}

INLINE Complex minus(Complex a, Complex b) {
    return from_parts(a.re - b.re, a.im - b.im);
}

INLINE Complex times_i(Complex a) {
    return from_parts(-a.im, a.re);
}

INLINE Complex times(Complex a, floatn re, floatn im) {
    return from_parts(a.re * re - a.im * im, a.re * im + a.im * re);
}

INLINE Complex scaled(Complex a, float factor) {
    return from_parts(a.re * factor, a.im * factor);
}

// a + factor * b
INLINE Complex plus_scaled(Complex a, Complex b, float factor) {
    return from_parts(a.re + factor * b.re, a.im + factor * b.im);
}

INLINE void sum_and_difference(Complex a, Complex b, Complex* sum, Complex* difference) {
    *sum = plus(a, b);
    *difference = minus(a, b);
}

INLINE void butterfly3(Complex* x) {
    const Complex sum = plus(x[1], x[2]);
    const Complex turned = times_i(scaled(minus(x[1], x[2]), 0.866025404f));
    sum_and_difference(plus_scaled(x[0], sum, -0.5f), turned, x + 1, x + 2);
    x[0] = plus(x[0], sum);
}

INLINE void butterfly4(Complex* x) {
    const Complex a = plus(x[0], x[2]), b = minus(x[0], x[2]);
    const Complex c = plus(x[1], x[3]), d = times_i(minus(x[1], x[3]));
    sum_and_difference(a, c, x, x + 2);
    sum_and_difference(b, d, x + 1, x + 3);
}

INLINE void butterfly5(Complex* x) {
    const float cos1 = 0.309016994f, cos2 = -0.809016994f, sin1 = 0.951056516f, sin2 = 0.587785252f;
    const Complex a = plus(x[1], x[4]), b = plus(x[2], x[3]);
    const Complex c = times_i(minus(x[1], x[4])), d = times_i(minus(x[2], x[3]));
    sum_and_difference(plus_scaled(plus_scaled(x[0], a, cos1), b, cos2), plus_scaled(scaled(c, sin1), d, sin2), x + 1,
                       x + 4);
    sum_and_difference(plus_scaled(plus_scaled(x[0], a, cos2), b, cos1), plus_scaled(scaled(c, sin2), d, -sin1), x + 2,
                       x + 3);
    x[0] = plus(x[0], plus(a, b));
}

INLINE void butterfly8(Complex* x) {
    Complex even[4] = {x[0], x[2], x[4], x[6]};
    Complex odd[4] = {x[1], x[3], x[5], x[7]};
    butterfly4(even);
    butterfly4(odd);
    sum_and_difference(even[0], odd[0], x, x + 4);
    sum_and_difference(even[1], scaled(plus(times_i(odd[1]), odd[1]), M_SQRT1_2_F), x + 1, x + 5);
    sum_and_difference(even[2], times_i(odd[2]), x + 2, x + 6);
    sum_and_difference(even[3], scaled(minus(times_i(odd[3]), odd[3]), M_SQRT1_2_F), x + 3, x + 7);
}

INLINE void butterfly2(Complex* x) {
    sum_and_difference(x[0], x[1], x, x + 1);
}

INLINE Complex fetch(__local const floatn* values, int index) {
    return from_parts(values[2 * index], values[2 * index + 1]);
}

INLINE void keep(__local floatn* values, int index, Complex value) {
    values[2 * index] = value.re;
    values[2 * index + 1] = value.im;
}

// Joins transforms of `span` points in groups of RADIX. Each butterfly has its first point and its angle in `steps`.
#define STAGE(RADIX)                                                                                                   \
    for (int i = get_local_id(0); i < length / RADIX; i += get_local_size(0)) {                                        \
        const int first = steps[2 * i], angle = steps[2 * i + 1];                                                      \
        Complex x[RADIX];                                                                                              \
        x[0] = fetch(values, first);                                                                                   \
        _Pragma("unroll") for (int k = 1; k < RADIX; ++k) {                                                            \
            x[k] = times(fetch(values, first + k * span), roots[2 * k * angle], roots[2 * k * angle + 1]);             \
        }                                                                                                              \
        butterfly##RADIX(x);                                                                                           \
        _Pragma("unroll") for (int k = 0; k < RADIX; ++k) {                                                            \
            keep(values, first + k * span, x[k]);                                                                      \
        }                                                                                                              \
    }                                                                                                                  \
    steps += length / RADIX * 2;

// Writes a square of LANES vectors with its rows as columns. Dealing out the even and odd lanes log2(LANES) times
// transposes it.
INLINE void store_turned(__local const floatn* from, __global floatn* to, int to_row) {
    floatn rows[LANES], dealt[LANES];
#pragma unroll
    for (int k = 0; k < LANES; ++k) {
        rows[k] = from[2 * k];
    }
#pragma unroll
    for (int done = 1; done < LANES; done *= 2) {
#pragma unroll
        for (int k = 0; k < LANES / 2; ++k) {
            dealt[k] = EVEN(rows[2 * k], rows[2 * k + 1]);
            dealt[k + LANES / 2] = ODD(rows[2 * k], rows[2 * k + 1]);
        }
#pragma unroll
        for (int k = 0; k < LANES; ++k) {
            rows[k] = dealt[k];
        }
    }
#pragma unroll
    for (int k = 0; k < LANES; ++k) {
        to[k * to_row] = rows[k];
    }
}

// The groups go over channels, strips and pairs of filters. `length` is a multiple of 16. `plan` holds where each
// butterfly of the first stage, of radix 8, puts its results; then the radix and steps of each later stage.
// With `mask_size`, the input's conjugate is first multiplied by the pair's spectrum, which is laid out like it.
// `rows` results are kept, and with `turn` they become the columns of other strips.
__kernel void transform(int length, __global const int* plan, __global const float* roots, __global const floatn* input,
                        Layout from, __global const floatn* masks, int mask_size, __global floatn* output, Layout to,
                        int rows, int turn, __local floatn* values) {
    const int channel = get_group_id(0), strip = get_group_id(1), pair = get_group_id(2);
    const int eighth = length / 8;
    input += channel * from.channel + pair * from.pair;
    output += channel * to.channel + pair * to.pair;
    masks += pair * mask_size;
    for (int i = get_local_id(0); i < eighth; i += get_local_size(0)) {
        Complex x[8];
#pragma unroll
        for (int k = 0; k < 8; ++k) {
            const int place = strip * from.strip + (i + k * eighth) * from.row;
            x[k] = from_parts(input[place], from.to_imaginary != 0 ? input[place + from.to_imaginary] : (floatn)0);
            if (mask_size != 0) {
                x[k] = times(from_parts(x[k].re, -x[k].im), masks[place], masks[place + from.to_imaginary]);
            }
        }
        butterfly8(x);
        const int first = plan[i];
#pragma unroll
        for (int k = 0; k < 8; ++k) {
            keep(values, first + k, x[k]);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    __global const int* steps = plan + eighth;
    for (int span = 8; span < length;) {
        const int radix = *steps++;
        if (radix == 8) {
            STAGE(8)
        } else if (radix == 5) {
            STAGE(5)
        } else if (radix == 4) {
            STAGE(4)
        } else if (radix == 3) {
            STAGE(3)
        } else {
            STAGE(2)
        }
        span *= radix;
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    if (turn) {
        for (int i = get_local_id(0); i < rows / LANES * 2; i += get_local_size(0)) {
            store_turned(values + i / 2 * 2 * LANES + i % 2,
                         output + i / 2 * to.strip + strip * LANES * to.row + i % 2 * to.to_imaginary, to.row);
        }
    } else {
        for (int i = get_local_id(0); i < rows; i += get_local_size(0)) {
            output[strip * to.strip + i * to.row] = values[2 * i];
            output[strip * to.strip + i * to.row + to.to_imaginary] = values[2 * i + 1];
        }
    }
}
