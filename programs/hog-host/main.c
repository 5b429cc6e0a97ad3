/* Variant 0 of the `hog` kernel, for the same blocks: one cell of 8 directions under a Gaussian window. */

#include "../filter/picture.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { BINS = 8, MOST = 1 << 20 };

/* A gradient's strength, shared between `bin` and the one after it. */
typedef struct {
    float first;
    float second;
    int bin;
} Vote;

/* By the gradient's y and x, from -255 to 255. */
static Vote votes[511][511];

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void fill_votes(void) {
    for (int y = -255; y <= 255; ++y) {
        for (int x = -255; x <= 255; ++x) {
            const float strength = sqrtf((float)(x * x + y * y));
            const float position = BINS * atan2f((float)y, (float)x) / (2 * (float)M_PI) - 0.5f + BINS;
            const int bin = (int)position;
            const float second = strength * (position - (float)bin);
            votes[y + 255][x + 255] = (Vote){strength - second, second, bin % BINS};
        }
    }
}

/* The centre of block `index / 4` along one axis, as programs/hog/program.json scatters them. */
static double centre(long index, long pixels, long side) {
    uint64_t draw = 1;
    for (uint64_t base = 950706376, left = (uint64_t)index + 1; left > 0; left /= 2, base = base * base % 2147483647) {
        draw = left % 2 == 1 ? draw * base % 2147483647 : draw;
    }
    const uint64_t room = pixels - 3 > side ? (uint64_t)(pixels - 3 - side) : 0;
    return (double)side / 2 + 1 + (double)(draw * 64 * room >> 31) / 64;
}

static float bell(double offset, long side) {
    return expf((float)(-2 * offset * offset / (double)(side * side)));
}

/* `window` has room for a row of the block. */
static void describe(const uint8_t* image, long width, long height, const double* middle, long side, float* window,
                     double* histogram) {
    const long left = (long)fmax(1, ceil(middle[0] - (double)side / 2));
    const long right = (long)fmin((double)width - 2, floor(middle[0] + (double)side / 2));
    const long bottom = (long)fmin((double)height - 2, floor(middle[1] + (double)side / 2));
    for (long x = left; x <= right; ++x) {
        window[x - left] = bell((double)x - middle[0], side);
    }
    for (long y = (long)fmax(1, ceil(middle[1] - (double)side / 2)); y <= bottom; ++y) {
        const uint8_t* row = image + y * width;
        float sums[BINS + 1] = {0};
        for (long x = left; x <= right; ++x) {
            const Vote vote = votes[255 + row[x + width] - row[x - width]][255 + row[x + 1] - row[x - 1]];
            sums[vote.bin] += window[x - left] * vote.first;
            sums[vote.bin + 1] += window[x - left] * vote.second;
        }
        const float weight = bell((double)y - middle[1], side);
        for (int bin = 0; bin <= BINS; ++bin) {
            histogram[bin % BINS] += weight * sums[bin];
        }
    }
}

static long argument(int argc, char** argv, int index) {
    char* end = NULL;
    const long value = argc == 5 ? strtol(argv[index], &end, 10) : 0;
    if (value < 1 || value > MOST || *end != '\0') {
        fprintf(stderr, "usage: hog-host PICTURE WIDTH SIDE BLOCKS, with numbers from 1 to %d\n", MOST);
        exit(2);
    }
    return value;
}

static void* allocate(size_t count, size_t size) {
    void* memory = calloc(count, size);
    if (memory == NULL) {
        perror("hog-host");
        exit(1);
    }
    return memory;
}

int main(int argc, char** argv) {
    const long width = argument(argc, argv, 2);
    const long side = argument(argc, argv, 3);
    const long blocks = argument(argc, argv, 4);
    const Picture picture = read_picture(argv[1]);
    const long height = (long)picture.count / width;
    uint8_t* image = allocate(picture.count, 1);
    for (size_t i = 0; i < picture.count; ++i) {
        image[i] = (uint8_t)picture.pixels[i];
    }
    double(*middles)[2] = allocate((size_t)blocks, sizeof *middles);
    for (long block = 0; block < blocks; ++block) {
        middles[block][0] = centre(4 * block, width, side);
        middles[block][1] = centre(4 * block + 1, height, side);
    }
    double(*histograms)[BINS] = allocate((size_t)blocks, sizeof *histograms);
    float* window = allocate((size_t)side + 1, sizeof *window);
    fill_votes();

    /* The second pass is timed, as a kernel is timed with its data in place. */
    double seconds = 0;
    for (int pass = 0; pass < 2; ++pass) {
        const double start = now();
        for (long block = 0; block < blocks; ++block) {
            for (int bin = 0; bin < BINS; ++bin) {
                histograms[block][bin] = 0;
            }
            describe(image, width, height, middles[block], side, window, histograms[block]);
        }
        seconds = now() - start;
    }
    for (long block = 0; block < blocks; ++block) {
        for (int bin = 0; bin < BINS; ++bin) {
            printf("%.3f%c", histograms[block][bin], bin + 1 < BINS ? ' ' : '\n');
        }
    }
    printf("{\"time\": %.9f}\n", fmax(seconds, 1e-9));
    free(window);
    free(histograms);
    free(middles);
    free(image);
    free(picture.pixels);
    return 0;
}
