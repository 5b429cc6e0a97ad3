#pragma once

#include <stddef.h>
#include <stdint.h>

/* Makes each pixel white (255) if its magnitude is above 100, and black (0) otherwise. */
void threshold(const int32_t* restrict in, int32_t* restrict out, size_t count);
