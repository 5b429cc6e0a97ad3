// The sums that give a covariance matrix, in one pass. Rows are measured from `shift`, a point amid the data, so that
// little cancels when the mean is taken out. Only the upper triangle of `products` is complete.
//
// A group stages a batch in local memory. Each work-item then sums blocks of the matrix in registers.
//
//   BLOCK_ROWS, VECTORS  a block's height, and its width in vectors of LANES floats
//   TILE                 the most rows in a batch

#pragma reduce form group
#pragma reduce input shift[WIDTH]
#pragma reduce sum products[WIDTH][WIDTH]
#pragma reduce sum sums[WIDTH]
#pragma reduce sum rows

#ifndef BLOCK_ROWS
#define BLOCK_ROWS 4
#endif
#ifndef VECTORS
#define VECTORS (LANES == 1 ? 4 : 1)
#endif
#ifndef TILE
#define TILE 64
#endif

#define BLOCK_COLUMNS (VECTORS * LANES)
#define DOWN ((WIDTH + BLOCK_ROWS - 1) / BLOCK_ROWS)
#define ACROSS ((WIDTH + BLOCK_COLUMNS - 1) / BLOCK_COLUMNS)
// Staged rows are padded with zeros to whole blocks, and to whole vectors.
#define LEAST_PITCH (DOWN * BLOCK_ROWS > ACROSS * BLOCK_COLUMNS ? DOWN * BLOCK_ROWS : ACROSS * BLOCK_COLUMNS)
#define PITCH ((LEAST_PITCH + LANES - 1) / LANES * LANES)
#define BATCH (TILE * PITCH <= SCRATCH_ROOM ? TILE : SCRATCH_ROOM / PITCH)
#define SCRATCH (BATCH * PITCH)
#define SPAN (32 * BATCH)
// Floats of the next batch to fetch for each row of each block, so that memory is busy while the blocks are summed.
#define AHEAD min((2 * WIDTH + DOWN * ACROSS - 1) / (DOWN * ACROSS), 16)

INLINE void stage(global const float* rows, int count, Inputs in, local float* tile) {
    // One work-item has the registers to keep `shift` in, and many read memory best as one flat run.
    const int at_once = GROUP == 1 ? PITCH / LANES : 1;
    for (int first = ITEM * at_once; first < count * (PITCH / LANES); first += GROUP * at_once) {
        const int row = first / (PITCH / LANES);
        for (int next = 0; next < at_once; ++next) {
            const int column = (GROUP == 1 ? next : first % (PITCH / LANES)) * LANES;
            if (column + LANES <= WIDTH) {
                STORE(LOAD(rows + row * WIDTH + column) - LOAD(in->shift + column), tile + row * PITCH + column);
                continue;
            }
            for (int at = column; at < column + LANES; ++at) {
                tile[row * PITCH + at] = at < WIDTH ? rows[row * WIDTH + at] - in->shift[at] : 0.0f;
            }
        }
    }
}

INLINE void add_block(local const float* tile, int count, int top, int left, global const float* ahead, Outputs out) {
    Floats block[BLOCK_ROWS][VECTORS];
    UNROLL for (int i = 0; i < BLOCK_ROWS; ++i) {
        UNROLL for (int v = 0; v < VECTORS; ++v) {
            block[i][v] = SPREAD(0);
        }
    }
    for (local const float* row = tile; row < tile + count * PITCH; row += PITCH) {
        PREFETCH(ahead);
        ahead += AHEAD;
        UNROLL for (int i = 0; i < BLOCK_ROWS; ++i) {
            UNROLL for (int v = 0; v < VECTORS; ++v) {
                block[i][v] += row[top + i] * LOAD(row + left + v * LANES);
            }
        }
    }
    UNROLL for (int i = 0; i < BLOCK_ROWS; ++i) {
        UNROLL for (int v = 0; v < VECTORS; ++v) {
            const int column = left + v * LANES;
            if ((WIDTH % BLOCK_ROWS == 0 || top + i < WIDTH) & (WIDTH % BLOCK_COLUMNS == 0 || column < WIDTH)) {
                ADD_LANES(out->products[top + i][column], block[i][v], WIDTH % LANES == 0 ? LANES : WIDTH - column);
            }
        }
    }
}

void reduce(global const float* rows, int count, Inputs in, Outputs out, local float* tile) {
    stage(rows, count, in, tile);
    SYNC();
    global const float* ahead = rows + count * WIDTH;
    for (int block = ITEM; block < DOWN * ACROSS; block += GROUP) {
        const int top = block / ACROSS * BLOCK_ROWS;
        const int left = block % ACROSS * BLOCK_COLUMNS;
        if (left + BLOCK_COLUMNS > top) {
            add_block(tile, count, top, left, ahead, out);
            ahead += count * AHEAD;
        }
    }
    for (int column = ITEM * LANES; column < WIDTH; column += GROUP * LANES) {
        Floats sum = SPREAD(0);
        for (int row = 0; row < count; ++row) {
            sum += LOAD(tile + row * PITCH + column);
        }
        ADD_LANES(out->sums[column], sum, WIDTH - column);
    }
    if (ITEM == 0) {
        ADD(out->rows, count);
    }
}
