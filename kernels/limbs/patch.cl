// The picture is searched one patch at a time. A patch, and each filter's responses to it, are planes of floats with
// `pitch` floats to a row and `plane` floats in all, one for each colour channel.

// Copies a patch out of the picture's red, green and blue bytes. Beyond the picture its edge is repeated.
__kernel void cut(__global const uchar* picture, int2 size, int2 corner, __global float* patch, int pitch, int plane) {
    const int x = get_global_id(0) * LANES;
    const int y = get_global_id(1);
    if (x >= pitch) {
        return;
    }
    __global const uchar* row = picture + (size_t)clamp(corner.y + y, 0, size.y - 1) * size.x * 3;
    const intn columns = 3 * limit_index(lanes_from(corner.x + x), size.x - 1);
    for (int channel = 0; channel < 3; ++channel) {
#define BYTE(column) (int)row[(column) + channel]
        STORE(TO_FLOAT((intn)(EACH(BYTE, columns))), patch + channel * plane + y * pitch + x);
#undef BYTE
    }
}

// Pairs the responses of BATCH filters to the left and right of each pixel, and keeps the best limb so far. A limb
// needs a step up on one side and a step down on the other, and is as strong as the weaker one. `sides` holds the way
// from a limb's middle to its edge, and `centre` the place in the responses of the pixel at `corner`.
__kernel void pair_edges(__global const float* responses, int pitch, int plane, int centre, __global const int* sides,
                         int first_filter, int width, int2 corner, int map_pitch, __global float* scores,
                         __global uchar* filters) {
    const int x = get_global_id(0) * LANES;
    const int y = get_global_id(1);
    if (x >= width) {
        return;
    }
    const size_t place = (size_t)(corner.y + y) * map_pitch + corner.x + x;
    floatn best = 0;
    intn chosen = 0;
    if (first_filter > 0) {
        best = LOAD_FLOATS(scores + place);
        chosen = TO_INT(LOAD(filters + place));
    }
    for (int filter = 0; filter < BATCH; ++filter) {
        const int side = sides[first_filter + filter];
        floatn score = 0;
#pragma unroll
        for (int channel = 0; channel < 3; ++channel) {
            __global const float* middle = responses + (3 * filter + channel) * plane + centre + y * pitch + x;
            const floatn left = LOAD_FLOATS(middle - side);
            const floatn right = -LOAD_FLOATS(middle + side);
            const floatn light = MIN(left, right);
            const floatn dark = -MAX(left, right);
            const floatn either = MAX(light, dark);
            score += MAX(either, (floatn)0);
        }
        score *= 1.0f / 3;
        chosen = score > best ? (intn)(first_filter + filter) : chosen;
        best = MAX(score, best);
    }
    STORE(best, scores + place);
    STORE(WIDE(convert_uchar)(chosen), filters + place);
}
