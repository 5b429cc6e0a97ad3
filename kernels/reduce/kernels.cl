// The kernels around a reduction function. The outputs are ENTRIES floats: sums up to SUMS_END, then minima up to
// MINIMA_END, then maxima.
//
// A float sum drifts as it grows, so the function only ever adds a short span of rows to zero. After each span, a
// group moves its outputs to totals that are kept as two floats each, the second of which holds the first one's error.

#if FORM == A_ROW
#define BATCH 1
#endif
#ifndef SPAN
#define SPAN 512
#endif

// The rows that a group takes in one step, and between two moves to its totals.
#define STEP (FORM == THE_GROUP ? BATCH : BATCH * GROUP)
#define SPAN_OF_GROUP ((SPAN * COPIES + STEP - 1) / STEP * STEP)

INLINE float identity(int entry) {
    return entry < SUMS_END ? 0.0f : entry < MINIMA_END ? INFINITY : -INFINITY;
}

// The sum is Knuth's TwoSum, which -cl-fast-relaxed-math would simplify away.
INLINE void combine(int entry, float* total, float* error, float part) {
    if (entry < SUMS_END) {
        const float sum = *total + part;
        const float taken = sum - *total;
        *error += (*total - (sum - taken)) + (part - taken);
        *total = sum;
    } else if (entry < MINIMA_END ? part < *total : part > *total) {
        *total = part;
    }
}

// `copies` has COPIES sets of outputs for each group, and `totals` has ENTRIES totals and ENTRIES errors for each.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
reduce_chunk(global const float* restrict rows, ulong first, uint count, global const InputVariables* restrict in,
             global float* copies, global float* restrict totals) {
    const uint group = get_group_id(0);
#if SUMS == IN_LOCAL
    local float sums[ENTRIES];
#else
    global float* sums = copies + (ulong)group * COPIES * ENTRIES;
#endif
#if FORM == THE_GROUP
    local float scratch[SCRATCH] __attribute__((aligned(64)));
#endif
    const Outputs out = (SUMS_SPACE OutputVariables*)(sums + ITEM % COPIES * ENTRIES);
    rows += first * WIDTH;
    totals += (ulong)group * 2 * ENTRIES;

    const uint share = ((count + STEP - 1) / STEP + get_num_groups(0) - 1) / get_num_groups(0) * STEP;
    const uint end = min((group + 1) * share, count);
    for (uint start = group * share; start < end; start += SPAN_OF_GROUP) {
        for (int copy = 0; copy < COPIES; ++copy) {
            for (int entry = ITEM; entry < ENTRIES; entry += GROUP) {
                sums[copy * ENTRIES + entry] = identity(entry);
            }
        }
        SYNC();
        const uint stop = min(start + SPAN_OF_GROUP, end);
        for (uint at = start + (FORM == THE_GROUP ? 0 : ITEM * BATCH); at < stop; at += STEP) {
#if FORM == A_ROW
            reduce(rows + (ulong)at * WIDTH, in, out);
#elif FORM == A_BATCH
            reduce(rows + (ulong)at * WIDTH, min(stop - at, (uint)BATCH), in, out);
#else
            reduce(rows + (ulong)at * WIDTH, min(stop - at, (uint)BATCH), in, out, scratch);
            SYNC();
#endif
        }
        SYNC();
        for (int entry = ITEM; entry < ENTRIES; entry += GROUP) {
            float total = totals[entry];
            float error = totals[ENTRIES + entry];
            for (int copy = 0; copy < COPIES; ++copy) {
                combine(entry, &total, &error, sums[copy * ENTRIES + entry]);
            }
            totals[entry] = total;
            totals[ENTRIES + entry] = error;
        }
        SYNC();
    }
}

// Moves all the groups' totals to `result`, which is laid out like one of them.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
collect(global float* restrict totals, uint groups, global float* restrict result) {
    for (int entry = get_group_id(0) * GROUP + ITEM; entry < ENTRIES; entry += get_num_groups(0) * GROUP) {
        float total = identity(entry);
        float error = 0;
        for (uint group = 0; group < groups; ++group) {
            global float* own = totals + (ulong)group * 2 * ENTRIES + entry;
            combine(entry, &total, &error, own[0]);
            error += own[ENTRIES];
            own[0] = identity(entry);
            own[ENTRIES] = 0;
        }
        result[entry] = total;
        result[ENTRIES + entry] = error;
    }
}
