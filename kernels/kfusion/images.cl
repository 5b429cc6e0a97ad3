// Images are stored in rows of whole vectors.
INLINE int pitch(int2 size) {
    return (size.x + LANES - 1) / LANES * LANES;
}

// The first pixel of an image's n-th vector. Its y is past the image for work-items that only fill up a group.
INLINE int2 block_position(uint n, int2 size) {
    const uint across = pitch(size) / LANES;
    return (int2)((int)(n % across) * LANES, (int)(n / across));
}

// The pixels from (x, y) rightwards, with coordinates clamped to the image.
INLINE floatn pixels_at(__global const float* image, int2 size, int x, int y) {
    __global const float* row = image + MIN(MAX(y, 0), size.y - 1) * pitch(size);
    if (LANES > 1 && x >= 0 && x + LANES <= size.x) {
        return LOAD(row + x);
    }
    return gather(row, limit_index(lanes_from(x), size.x - 1));
}
