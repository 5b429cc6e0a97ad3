#include "picture.h"
#include "threshold.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int main(int argc, char** argv) {
    char* end = NULL;
    const long passes = argc == 3 ? strtol(argv[2], &end, 10) : 0;
    if (passes < 1 || passes > 1000000000 || *end != '\0') {
        fprintf(stderr, "usage: filter PICTURE PASSES, with 1 to 1000000000 passes\n");
        return 2;
    }
    const Picture picture = read_picture(argv[1]);
    int32_t* out = allocate_pixels(picture.count);

    /* The first pass pays for the output's pages. */
    threshold(picture.pixels, out, picture.count);
    const double start = now();
    for (long pass = 0; pass < passes; ++pass) {
        threshold(picture.pixels, out, picture.count);
        /* Keeps the passes apart even with link-time optimisation. */
        __asm__ volatile("" : : "r"(out) : "memory");
    }
    const double seconds = now() - start;

    /* FNV-1a over whole pixels. */
    uint64_t checksum = 0xcbf29ce484222325;
    size_t white = 0;
    for (size_t i = 0; i < picture.count; ++i) {
        checksum = (checksum ^ (uint32_t)out[i]) * 0x100000001b3;
        white += out[i] != 0;
    }
    printf("%zu of %zu pixels are white, checksum %016" PRIx64 "\n", white, picture.count, checksum);
    printf("{\"time\": %.9f}\n", seconds);
    free(out);
    free(picture.pixels);
    return 0;
}
