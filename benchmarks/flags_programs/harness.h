/* What the three programs share. Each takes a seed, and prints a checksum and then the seconds that its work took. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static uint64_t random_state;

static uint32_t next_random(void) {
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(random_state >> 33);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void generate(void);
static uint64_t work(void);

int main(int argc, char** argv) {
    random_state = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
    generate();
    const double start = now();
    const uint64_t checksum = work();
    const double seconds = now() - start;
    printf("%llu\n{\"time\": %.9f}\n", (unsigned long long)checksum, seconds);
    return 0;
}
