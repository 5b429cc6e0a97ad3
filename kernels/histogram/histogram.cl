// Counts how many pixels have each of the 256 grey levels. `bins` starts at zero.
//
//   WG          work-items in a group
//   ITEMS       pixels for each work-item
//   VEC         pixels in one load
//   STRIDED     neighbouring work-items read neighbouring vectors; otherwise each reads one stretch
//   COUNTERS    where the counting happens: IN_GLOBAL, IN_LOCAL or IN_PRIVATE
//   COPIES      sets of counters, so that equal pixels close together need not wait for one another
//   PAIRS       a lone work-item counts two pixels with each addition, in a table of all pairs of levels
//   MERGE_RUNS  if defined, a run of equal pixels is added in one go

#define BINS 256
#define IN_GLOBAL 0
#define IN_LOCAL 1
#define IN_PRIVATE 2

// Copies in local memory are interleaved, which spreads one level over several banks. Private ones follow one another,
// with a gap that keeps them from sharing cache sets.
#if COUNTERS == IN_GLOBAL
#define ADD(level, lane, amount) atomic_add(&bins[level], amount)
#elif COUNTERS == IN_LOCAL
#define COUNTER(level, copy) counters[(level) * COPIES + (copy)]
#define ADD(level, lane, amount) atomic_add(&COUNTER(level, (id + (lane)) % COPIES), amount)
#else
#define COUNTER(level, copy) counters[copy][level]
#define ADD(level, lane, amount) COUNTER(level, (lane) % COPIES) += amount
#endif

#ifdef MERGE_RUNS
#define COUNT(level, lane)                                                                                             \
    if ((level) != run_level) {                                                                                        \
        ADD(run_level, lane, run_length);                                                                              \
        run_level = level;                                                                                             \
        run_length = 0;                                                                                                \
    }                                                                                                                  \
    ++run_length
#else
#define COUNT(level, lane) ADD(level, lane, 1u)
#endif

// Whole words are loaded and taken apart with shifts. The order of their bytes does not matter to a histogram.
#if VEC == 1
#define LEVEL(vector, lane) (vector)
typedef uchar Vector;
#elif VEC == 4
#define LEVEL(vector, lane) ((vector) >> 8 * (lane) & 255)
typedef uint Vector;
#elif VEC == 8
#define LEVEL(vector, lane) (uint)((vector) >> 8 * (lane) & 255)
typedef ulong Vector;
#else
#define LEVEL(vector, lane) (uint)(((lane) < 8 ? (vector).x : (vector).y) >> 8 * ((lane) % 8) & 255)
typedef ulong2 Vector;
#endif

// Loads in one pass of the main loop: enough for every copy to have a fixed lane.
#define LOADS (COPIES > VEC ? COPIES / VEC : 1)

#if PAIRS
// Neighbours are alike, so the part of the table in use stays in a CPU's fastest cache. Each level then occurs as often
// as its row and its column add up to. ITEMS is below 2^17, so no count outgrows 16 bits.
static inline void count_pairs(global const ushort* pairs, uint count, uint* levels) {
    ushort16 table[BINS][BINS / 16] = {{0}};
#pragma unroll 8
    for (uint at = 0; at < count; ++at) {
        ++((ushort*)table)[pairs[at]];
    }
    ushort16 columns[BINS / 16] = {0};
    for (uint row = 0; row < BINS; ++row) {
        ushort16 sum = 0;
#pragma unroll
        for (uint part = 0; part < BINS / 16; ++part) {
            sum += table[row][part];
            columns[part] += table[row][part];
        }
        const ushort8 eight = sum.lo + sum.hi;
        const ushort4 four = eight.lo + eight.hi;
        levels[row] += four.x + four.y + four.z + four.w;
    }
    for (uint level = 0; level < BINS; ++level) {
        levels[level] += ((ushort*)columns)[level];
    }
}
#endif

kernel __attribute__((reqd_work_group_size(WG, 1, 1))) void
histogram(global const uchar* restrict pixels, ulong total_length, global uint* restrict bins) {
    const uint id = get_local_id(0);
#if COUNTERS == IN_LOCAL
    local uint counters[BINS * COPIES];
    for (uint at = id; at < BINS * COPIES; at += WG) {
        counters[at] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#elif COUNTERS == IN_PRIVATE
    uint counters[COPIES][BINS + 8] = {{0}};
#endif
#ifdef MERGE_RUNS
    uint run_level = 0;
    uint run_length = 0;
#endif

    const ulong group_start = (ulong)get_group_id(0) * WG * ITEMS;
    const uint group_length = min(total_length - group_start, (ulong)WG * ITEMS);
    global const Vector* vectors = (global const Vector*)(pixels + group_start);
    const uint stride = STRIDED ? WG : 1;
    uint at = STRIDED ? id : id * (ITEMS / VEC);
    const uint end = min(at + stride * (ITEMS / VEC), group_length / VEC);
#if PAIRS
    at = end / 2 * 2;
    count_pairs((global const ushort*)vectors, at * VEC / 2, counters[0]);
#endif
    for (; at + stride * (LOADS - 1) < end; at += stride * LOADS) {
#pragma unroll
        for (uint load = 0; load < LOADS; ++load) {
            const Vector vector = vectors[at + stride * load];
#pragma unroll
            for (uint lane = 0; lane < VEC; ++lane) {
                COUNT(LEVEL(vector, lane), load * VEC + lane);
            }
        }
    }
#ifdef MERGE_RUNS
    ADD(run_level, 0, run_length);
#endif

    // Only the end of the image leaves vectors short of a pass, or pixels short of a vector.
    for (; at < end; at += stride) {
        for (uint lane = 0; lane < VEC; ++lane) {
            ADD(pixels[group_start + at * VEC + lane], 0, 1u);
        }
    }
    for (at = group_length / VEC * VEC + id; at < group_length; at += WG) {
        ADD(pixels[group_start + at], 0, 1u);
    }

#if COUNTERS != IN_GLOBAL
#if COUNTERS == IN_LOCAL
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    for (uint level = COUNTERS == IN_LOCAL ? id : 0; level < BINS; level += COUNTERS == IN_LOCAL ? WG : 1) {
        uint total = 0;
#pragma unroll
        for (uint copy = 0; copy < COPIES; ++copy) {
            total += COUNTER(level, copy);
        }
        if (total != 0) {
            atomic_add(&bins[level], total);
        }
    }
#endif
}
