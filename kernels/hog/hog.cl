// Histograms of oriented gradients. Each work-group takes one block of the image and writes its CELLS x CELLS
// histograms of BINS directions. A work-item takes a band of the block's rows, in strips of VEC columns.
//
//   WG_X, WG_Y  work-items across and down a block, which sets how many pixels each one takes
//   VEC         pixels side by side in a strip
//   SUMS        where votes are added: IN_LOCAL, IN_PRIVATE or IN_LANES
//   POLYNOMIAL  polynomials take the place of atan2 and exp

#include "lanes.cl"

// One set of histograms for the group, updated atomically.
#define IN_LOCAL 0
// One set for each work-item.
#define IN_PRIVATE 1
// One set for each lane. Every pixel then adds to every bin, mostly a zero, but nothing is indexed at run time.
#define IN_LANES 2

#define GROUP (WG_X * WG_Y)
#define ENTRIES (CELLS * CELLS * BINS)

// One direction of a block. A pixel's weight in a cell is the product of a weight for its column and one for its row.
typedef struct {
    int first;
    int last;
    float origin;
    float size;
} Axis;

// Pixels on the image's border have no gradient.
Axis make_axis(float centre, float size, int pixels) {
    const float origin = centre - 0.5f * size;
    const Axis axis = {max(1, convert_int_sat(ceil(origin))), min(pixels - 2, convert_int_sat(floor(origin + size))),
                       origin, size};
    return axis;
}

// Defines `name` for one column or row, or for a vector of them: its weight in each cell along the axis.
#define DEFINE_WEIGHTS(name, Type)                                                                                     \
    void name(Axis axis, Type position, Type weights[CELLS]) {                                                         \
        const Type offset = position - axis.origin;                                                                    \
        const Type share = offset * (1 / axis.size);                                                                   \
        const Type squared = (2 * share - 1) * (2 * share - 1);                                                        \
        const Type window = GAUSS ? BELL(squared) : (Type)1;                                                           \
        _Pragma("unroll") for (int cell = 0; cell < CELLS; ++cell) {                                                   \
            if (SPATIAL && CELLS > 1) {                                                                                \
                const Type away = CELLS * share - (cell + 0.5f);                                                   \
                const Type tent = 1 - LARGER(away, -away);                                                     \
                weights[cell] = window * LARGER(tent, (Type)0);                                                        \
            } else {                                                                                                   \
                /* Products, unlike quotients, are exact when a pixel lies on the edge of a cell. */                   \
                const Type begun = cell == 0 ? window : CELLS * offset >= cell * axis.size ? window : (Type)0;         \
                weights[cell] = cell == CELLS - 1 ? begun : CELLS * offset < (cell + 1) * axis.size ? begun : (Type)0; \
            }                                                                                                          \
        }                                                                                                              \
    }

DEFINE_WEIGHTS(weigh_row, float)
DEFINE_WEIGHTS(weigh_columns, Floats)

// A pixel's strength, shared between `bin` and the one after it.
typedef struct {
    Ints bin;
    Floats lower;
    Floats upper;
} Votes;

#define LEVELS(pointer) WIDE(convert_int)(LOAD(pointer))

__attribute__((always_inline)) Votes cast_votes(global const uchar* pixel, int width) {
    const Floats gx = WIDE(convert_float)(LEVELS(pixel + 1) - LEVELS(pixel - 1));
    const Floats gy = WIDE(convert_float)(LEVELS(pixel + width) - LEVELS(pixel - width));
    const Floats strength = sqrt(gx * gx + gy * gy);
    // One whole turn of the bins is added, so that truncating rounds down.
    const Floats position = FULL_CIRCLE ? direction(gx, gy) * (0.5f * BINS) + (BINS - 0.5f)
                                        : direction(gx, gy) * BINS + (1.5f * BINS - 0.5f);
    Votes votes;
    votes.bin = WIDE(convert_int)(position);
    votes.upper = strength * (position - WIDE(convert_float)(votes.bin));
    votes.lower = strength - votes.upper;
    for (int turn = 0; turn < (FULL_CIRCLE ? 1 : 2); ++turn) {
        votes.bin = votes.bin >= BINS ? votes.bin - BINS : votes.bin;
    }
    return votes;
}

#if SUMS == IN_LOCAL
#define SUMS_SPACE local

// OpenCL 1.2 has no atomic addition for floats.
void add(volatile local float* sum, float amount) {
    volatile local uint* bits = (volatile local uint*)sum;
    uint seen = 0;
    uint expected;
    do {
        expected = seen;
        seen = atomic_cmpxchg(bits, expected, as_uint(as_float(expected) + amount));
    } while (seen != expected);
}
#else
#define SUMS_SPACE private

void add(float* sum, float amount) {
    *sum += amount;
}
#endif

#if SUMS == IN_LANES
// A strip's columns keep their weights, so those are applied once, at its foot.
void add_strip(global const uchar* column, int width, Axis rows, const Floats across[CELLS], float* sums) {
    Floats lanes[CELLS][BINS] = {{0}};
    for (int y = rows.first; y <= rows.last; ++y) {
        const Votes votes = cast_votes(column + y * width, width);
        float down[CELLS];
        weigh_row(rows, y, down);
#pragma unroll
        for (int bin = 0; bin < BINS; ++bin) {
            const Floats vote = (votes.bin == bin ? votes.lower : (Floats)0) +
                                (votes.bin == (bin + BINS - 1) % BINS ? votes.upper : (Floats)0);
#pragma unroll
            for (int row = 0; row < CELLS; ++row) {
                lanes[row][bin] += vote * down[row];
            }
        }
    }
    for (int cell = 0; cell < CELLS * CELLS; ++cell) {
#pragma unroll
        for (int bin = 0; bin < BINS; ++bin) {
            sums[cell * BINS + bin] += sum_of_lanes(lanes[cell / CELLS][bin] * across[cell % CELLS]);
        }
    }
}
#else
void add_strip(global const uchar* column, int width, Axis rows, const Floats across[CELLS], SUMS_SPACE float* sums) {
    float weights[CELLS][VEC];
    for (int cell = 0; cell < CELLS; ++cell) {
        STORE(across[cell], weights[cell]);
    }
    for (int y = rows.first; y <= rows.last; ++y) {
        const Votes votes = cast_votes(column + y * width, width);
        int bin[VEC];
        float lower[VEC];
        float upper[VEC];
        float down[CELLS];
        STORE(votes.bin, bin);
        STORE(votes.lower, lower);
        STORE(votes.upper, upper);
        weigh_row(rows, y, down);
        for (int cell = 0; cell < CELLS * CELLS; ++cell) {
            for (int lane = 0; lane < VEC && down[cell / CELLS] > 0; ++lane) {
                const float weight = down[cell / CELLS] * weights[cell % CELLS][lane];
                if (weight > 0) {
                    add(&sums[cell * BINS + bin[lane]], weight * lower[lane]);
                    add(&sums[cell * BINS + (bin[lane] + 1 == BINS ? 0 : bin[lane] + 1)], weight * upper[lane]);
                }
            }
        }
    }
}
#endif

// `image` is followed by VEC spare bytes, for the lanes that hang over its last row.
// A block is its centre's x and y, its width and its height.
kernel __attribute__((reqd_work_group_size(WG_X, WG_Y, 1))) void
hog(global const uchar* restrict image, int width, int height, global const float4* restrict regions,
    global float* restrict histograms) {
    const int id = get_local_id(1) * WG_X + get_local_id(0);
    const float4 region = regions[get_group_id(0)];
    global float* out = histograms + get_group_id(0) * ENTRIES;
#if SUMS == IN_LOCAL
    local float sums[ENTRIES];
    for (int entry = id; entry < ENTRIES; entry += GROUP) {
        sums[entry] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#else
    float sums[ENTRIES] = {0};
#endif

    const Axis columns = make_axis(region.x, region.z, width);
    Axis rows = make_axis(region.y, region.w, height);
    const int band = max(rows.last - rows.first + WG_Y, 0) / WG_Y;
    rows.first += band * get_local_id(1);
    rows.last = min(rows.last, rows.first + band - 1);
    for (int left = columns.first + VEC * get_local_id(0); left <= columns.last; left += VEC * WG_X) {
        const Ints x = left + LOAD(lane_numbers);
        Floats across[CELLS];
        weigh_columns(columns, WIDE(convert_float)(x), across);
        for (int cell = 0; cell < CELLS; ++cell) {
            across[cell] = x <= columns.last ? across[cell] : (Floats)0;
        }
#if SUMS == IN_PRIVATE
        // Summing each strip by itself keeps the rounding errors of a large block small.
        float strip[ENTRIES] = {0};
        add_strip(image + left, width, rows, across, strip);
        for (int entry = 0; entry < ENTRIES; ++entry) {
            sums[entry] += strip[entry];
        }
#else
        add_strip(image + left, width, rows, across, sums);
#endif
    }

#if SUMS == IN_LOCAL || GROUP == 1
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int entry = id; entry < ENTRIES; entry += GROUP) {
        out[entry] = sums[entry];
    }
#else
    // One cell at a time, so that a large group fits in local memory.
    local float parts[GROUP][BINS];
    for (int cell = 0; cell < CELLS * CELLS; ++cell) {
        for (int bin = 0; bin < BINS; ++bin) {
            parts[id][bin] = sums[cell * BINS + bin];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int bin = id; bin < BINS; bin += GROUP) {
            float total = 0;
            for (int item = 0; item < GROUP; ++item) {
                total += parts[item][bin];
            }
            out[cell * BINS + bin] = total;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#endif
}
