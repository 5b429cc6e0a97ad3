// From the sensor's frame to a pyramid of smoothed depths and their normals. Depths are metres; 0 is missing.

#define SPACE_SIGMA 4.0f
#define DEPTH_SIGMA 0.1f
#define SAME_SURFACE 0.3f

__kernel void reduce(int2 size, __global const ushort* frame, int frame_width, int divisor, __global float* depth) {
    const int2 at = block_position(get_global_id(0), size);
    if (at.y >= size.y) {
        return;
    }
    __global const ushort* row = frame + at.y * divisor * frame_width;
    const intn x = limit_index(lanes_from(at.x), size.x - 1) * divisor;
#define MILLIMETRES(i) (int)row[(uint)(i)]
    STORE(TO_FLOAT((intn)(EACH(MILLIMETRES, x))) / 1000.0f, depth + at.y * pitch(size) + at.x);
#undef MILLIMETRES
}

// 2^x for x <= 0, to 3e-6 of the result. CPUs have no such instruction, and their native_exp2 is the exact one.
INLINE floatn falloff(floatn x) {
#if LANES == 1
    return native_exp2(x);
#else
    x = MAX(x, (floatn)-60.0f);
    const intn whole = TO_INT(x - 0.5f);
    const floatn f = x - TO_FLOAT(whole);
    const floatn power = 1.0f + f * (0.6931242f + f * (0.2402410f + f * (0.0559064f + f * 0.0095828f)));
    return WIDE(as_float)(WIDE(as_int)(power) + whole * (1 << 23));
#endif
}

__kernel void bilateral_filter(int2 size, __global const float* depth, __global float* smooth) {
    const int2 at = block_position(get_global_id(0), size);
    if (at.y >= size.y) {
        return;
    }
    const float by_space = -M_LOG2E_F / (2 * SPACE_SIGMA * SPACE_SIGMA);
    const float by_depth = -M_LOG2E_F / (2 * DEPTH_SIGMA * DEPTH_SIGMA);
    const floatn centre = LOAD(depth + at.y * pitch(size) + at.x);
    floatn sum = 0.0f, weights = 0.0f;
    for (int j = -2; j <= 2; ++j) {
#pragma unroll
        for (int i = -2; i <= 2; ++i) {
            const floatn other = pixels_at(depth, size, at.x + i, at.y + j);
            const floatn gap = other - centre;
            const floatn weight = falloff(by_depth * gap * gap + by_space * (i * i + j * j));
            sum += weight * other;
            weights += other > 0.0f ? weight : (floatn)0.0f;
        }
    }
    const floatn mean = sum / MAX(weights, (floatn)1e-30f);
    STORE(centre > 0.0f ? mean : (floatn)0.0f, smooth + at.y * pitch(size) + at.x);
}

__kernel void halve(int2 size, __global const float* parent, int2 parent_size, __global float* depth) {
    const int2 at = block_position(get_global_id(0), size);
    if (at.y >= size.y) {
        return;
    }
    floatn corners[4];
    for (int j = 0; j < 2; ++j) {
        const floatn left = pixels_at(parent, parent_size, 2 * at.x, 2 * at.y + j);
        const floatn right = pixels_at(parent, parent_size, 2 * at.x + LANES, 2 * at.y + j);
        corners[2 * j] = EVEN(left, right);
        corners[2 * j + 1] = ODD(left, right);
    }
    floatn sum = corners[0], count = 1.0f;
    for (int k = 1; k < 4; ++k) {
        const floatn gap = corners[k] - corners[0];
        const floatn share = gap * gap < SAME_SURFACE * SAME_SURFACE ? (floatn)1.0f : (floatn)0.0f;
        sum += share * corners[k];
        count += share;
    }
    STORE(sum / count, depth + at.y * pitch(size) + at.x);
}

// Writes three planes x, y and z; zero marks an invalid normal. Vertices are cheaper to recompute than to store.
__kernel void find_normals(int2 size, __global const float* depth, float4 camera, __global float* normals) {
    const int2 at = block_position(get_global_id(0), size);
    if (at.y >= size.y) {
        return;
    }
    const intn u = lanes_from(at.x), v = at.y;
    const Points left = vertex(camera, limit_index(u - 1, size.x - 1), v, pixels_at(depth, size, at.x - 1, at.y));
    const Points right = vertex(camera, limit_index(u + 1, size.x - 1), v, pixels_at(depth, size, at.x + 1, at.y));
    const Points up = vertex(camera, u, limit_index(v - 1, size.y - 1), pixels_at(depth, size, at.x, at.y - 1));
    const Points down = vertex(camera, u, limit_index(v + 1, size.y - 1), pixels_at(depth, size, at.x, at.y + 1));
    const intn valid = (u < size.x) & (left.z > 0.0f) & (right.z > 0.0f) & (up.z > 0.0f) & (down.z > 0.0f);
    const Points normal = unit(outer(minus(down, up), minus(right, left)), valid);

    const int plane = pitch(size) * size.y;
    normals += at.y * pitch(size) + at.x;
    STORE(normal.x, normals);
    STORE(normal.y, normals + plane);
    STORE(normal.z, normals + 2 * plane);
}
