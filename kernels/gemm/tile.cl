// One tile of the product of A, m x k, and B, k x n, for any shape.
//
// A work-item keeps ROWS x VECTORS vectors of sums in registers. A group has WG_N x WG_M work-items, whose vectors
// interleave along a row, so that neighbours touch neighbouring memory. If STAGED is 1, the group copies DEPTH rows of
// B at a time to local memory, and if it is 2 the matching columns of A too. On a CPU that copy is the packed panel
// which stays in the first-level cache.

#define VECTOR_GAP (WG_N * LANES)
#define TILE_M (WG_M * ROWS)
#define TILE_N (VECTORS * VECTOR_GAP)
// An odd pitch spreads a column over all the banks of local memory.
#define A_PITCH (DEPTH + 1)
#define A_BLOCK (STAGED == 2 ? TILE_M * A_PITCH : 1)
#define B_BLOCK (STAGED ? DEPTH * TILE_N / LANES : 1)

#define EACH_ROW UNROLLED for (int r = 0; r < ROWS; ++r)
#define EACH_VECTOR UNROLLED for (int v = 0; v < VECTORS; ++v)

// A's element (i, p) is values[i * pitch + p], or if `indexed` values[rows[i] + columns[p]]. The tables describe a
// transpose, or the patches of a convolution, without a copy.
typedef struct {
    global const float* values;
    int pitch;
    bool indexed;
    global const int* rows;
    global const int* columns;
} Left;

INLINE int row_offset(Left a, int i) {
    return a.indexed ? a.rows[i] : i * a.pitch;
}

INLINE int column_offset(Left a, int p) {
    return a.indexed ? a.columns[p] : p;
}

INLINE int first_row(void) {
    return (int)get_global_id(1) * ROWS;
}

INLINE int first_column(void) {
    return (int)get_group_id(0) * TILE_N + (int)get_local_id(0) * LANES;
}

// Adds a column of A, given by an expression in r, times the first `vectors` of a row of B, given by one in v.
#define ADD_OUTER_PRODUCT(vectors, from_a, from_b)                                                                     \
    do {                                                                                                               \
        floatn across[VECTORS];                                                                                        \
        EACH_VECTOR {                                                                                                  \
            across[v] = v < (vectors) ? (from_b) : (floatn)0;                                                          \
        }                                                                                                              \
        EACH_ROW {                                                                                                     \
            const float factor = (from_a);                                                                             \
            EACH_VECTOR {                                                                                              \
                if (v < (vectors)) {                                                                                   \
                    sums[r][v] += factor * across[v];                                                                  \
                }                                                                                                      \
            }                                                                                                          \
        }                                                                                                              \
    } while (0)

// Adds the terms from `begin` up to `end`. At the right edge, often only a work-item's first vector has work.
#define ADD_TERMS(begin, end, from_a, from_b)                                                                          \
    do {                                                                                                               \
        if (VECTORS > 1 && first_column() + VECTOR_GAP >= n) {                                                         \
            for (int p = (begin); p < (end); ++p) {                                                                    \
                ADD_OUTER_PRODUCT(1, from_a, from_b);                                                                  \
            }                                                                                                          \
        } else {                                                                                                       \
            for (int p = (begin); p < (end); ++p) {                                                                    \
                ADD_OUTER_PRODUCT(VECTORS, from_a, from_b);                                                            \
            }                                                                                                          \
        }                                                                                                              \
    } while (0)

INLINE void stage(Left a, global const float* b, int m, int n, int begin, int depth, local float* a_block,
                  local floatn* b_block) {
    const uint item = get_local_id(1) * WG_N + get_local_id(0);
    for (uint at = item; at < depth * (TILE_N / LANES); at += WG_M * WG_N) {
        const int column = (int)get_group_id(0) * TILE_N + at % (TILE_N / LANES) * LANES;
        b_block[at] = load_some(b + (begin + at / (TILE_N / LANES)) * n + column, n - column);
    }
    for (uint at = item; STAGED == 2 && at < TILE_M * DEPTH; at += WG_M * WG_N) {
        const int row = (int)get_group_id(1) * TILE_M + at / DEPTH;
        const int p = at % DEPTH;
        a_block[at / DEPTH * A_PITCH + p] =
            row < m && p < depth ? a.values[row_offset(a, row) + column_offset(a, begin + p)] : 0;
    }
}

// Sums the terms from `begin` up to `end`. The whole group must call it. Sums past an edge of the product are rubbish.
INLINE void multiply(Left a, global const float* b, int m, int n, int begin, int end, local float* a_block,
                     local floatn* b_block, floatn sums[ROWS][VECTORS]) {
    const bool has_work = first_row() < m && first_column() < n;
    EACH_ROW {
        EACH_VECTOR {
            sums[r][v] = 0;
        }
    }
    global const float* a_rows[ROWS];
#if STAGED
    for (int block = begin; block < end; block += DEPTH) {
        const int depth = min(DEPTH, end - block);
        stage(a, b, m, n, block, depth, a_block, b_block);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (has_work) {
            local const floatn* const own_b = b_block + get_local_id(0);
#if STAGED == 2
            local const float* const own_a = a_block + get_local_id(1) * ROWS * A_PITCH;
            ADD_TERMS(0, depth, own_a[r * A_PITCH + p], own_b[(p * VECTORS + v) * WG_N]);
#else
            EACH_ROW {
                a_rows[r] = a.values + row_offset(a, min(first_row() + r, m - 1));
            }
            ADD_TERMS(0, depth, a_rows[r][column_offset(a, block + p)], own_b[(p * VECTORS + v) * WG_N]);
#endif
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#else
    if (!has_work) {
        return;
    }
    EACH_ROW {
        a_rows[r] = a.values + row_offset(a, min(first_row() + r, m - 1));
    }
    // A vector that passes the right edge reads on into the next rows, so only B's last rows need care.
    global const float* const own_b = b + first_column();
    const int left = n - first_column();
    const int overrun = (left > VECTOR_GAP ? (VECTORS - 1) * VECTOR_GAP : 0) + LANES - left;
    const int careful = overrun > 0 ? max(begin, end - (overrun + n - 1) / n) : end;
    ADD_TERMS(begin, careful, a_rows[r][column_offset(a, p)], LOAD_FLOATS(own_b + p * n + v * VECTOR_GAP));
    for (int p = careful; p < end; ++p) {
        ADD_OUTER_PRODUCT(VECTORS, a_rows[r][column_offset(a, p)],
                          load_some(own_b + p * n + v * VECTOR_GAP, left - v * VECTOR_GAP));
    }
#endif
}
