/* A translation unit of its own, so that the compiler cannot merge the passes. */

#include "threshold.h"

/* The values of VARIANT. */
#define plain 1  /* an `if`, which the flags may turn into a select */
#define jump 2   /* always branches, so its cost depends on the picture */
#define select 3 /* never branches, so every pixel costs the same */

#ifndef VARIANT
#define VARIANT plain
#endif

enum { LIMIT = 100, WHITE = 255 };

void threshold(const int32_t* restrict in, int32_t* restrict out, size_t count) {
#ifdef _OPENMP
#pragma omp parallel for
#endif
    for (size_t i = 0; i < count; ++i) {
        /* |in[i]| > LIMIT in one comparison, which also holds for the most negative value. */
        const int bright = (uint32_t)in[i] + LIMIT > 2 * LIMIT;
#if VARIANT == select
        out[i] = -bright & WHITE;
#elif VARIANT == jump || VARIANT == plain
        if (bright) {
#if VARIANT == jump
            /* The compiler may not run this for a dark pixel, so the branch has to stay. */
            __asm__ volatile("");
#endif
            out[i] = WHITE;
        } else {
            out[i] = 0;
        }
#else
#error "VARIANT must be plain, jump or select"
#endif
    }
}
