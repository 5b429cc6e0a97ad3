#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    int32_t* pixels;
    size_t count;
} Picture;

/* Reads a binary PGM file, scaled to 0..255, or little-endian int32 grey levels without a header.
   Prints the reason and exits with status 2 if it cannot. */
Picture read_picture(const char* path);

/* Zeroed pixels. Exits with status 1 if there is no memory. */
int32_t* allocate_pixels(size_t count);
