// The model is a cube of side^3 voxels, x running fastest. Truncated distances and weights are separate arrays,
// because raycasting reads only the distances. Poses here map between the camera and voxel indices.

#define BRICK 8
#define FULL_DISTANCE 32766.0f
#define CLOSE_TO_SURFACE (0.8f * FULL_DISTANCE)
#define MOST_WEIGHT 100

// A byte for each brick of BRICK^3 voxels tells whether any of them has ever been close to a surface.
INLINE uint brick_of(uint x, uint y, uint z, uint side) {
    return (z / BRICK * (side / BRICK) + y / BRICK) * (side / BRICK) + x / BRICK;
}

// Items may mark the same brick at once, but all write the same value.
INLINE void mark_bricks(__global uchar* first, intn close) {
#if LANES > BRICK
    if (FOLD8(close.lo, |) != 0) {
        first[0] = 1;
    }
    if (FOLD8(close.hi, |) != 0) {
        first[1] = 1;
    }
#else
    if (any_lane(close)) {
        first[0] = 1;
    }
#endif
}

// The part of `span` where at_zero + slope x >= 0.
INLINE float2 clip(float2 span, float at_zero, float slope) {
    if (slope > 1e-12f) {
        span.lo = MAX(span.lo, -at_zero / slope);
    } else if (slope < -1e-12f) {
        span.hi = MIN(span.hi, -at_zero / slope);
    } else if (at_zero < -1e-6f) {
        span.hi = -2.0f;
    }
    return span;
}

// The four sides of the view as planes through the camera, each non-negative inside.
INLINE float4 view_margins(float4 camera, int2 size, float3 point) {
    const float u = camera.x * point.x + (camera.z + 0.5f) * point.z;
    const float v = camera.y * point.y + (camera.w + 0.5f) * point.z;
    return (float4)(u, (size.x - 1) * point.z - u, v, (size.y - 1) * point.z - v);
}

// Dimension 1 counts rows of voxels; the items of dimension 0 share a row. Only its stretch in view is visited.
__kernel void integrate(int2 size, __global const float* depth, float4 camera, float16 to_camera, float mu, int side,
                        __global short* distances, __global uchar* weights, __global uchar* bricks) {
    const uint row = get_global_id(1);
    const uint y = row % side, z = row / side;
    const float3 step = to_camera.s048;
    const float3 start = to_camera.s159 * (float)y + to_camera.s26a * (float)z + to_camera.s37b;

    const float4 margins = view_margins(camera, size, start), slopes = view_margins(camera, size, step);
    float2 span = (float2)(0.0f, side - 1.0f);
    span = clip(clip(span, margins.s0, slopes.s0), margins.s1, slopes.s1);
    span = clip(clip(span, margins.s2, slopes.s2), margins.s3, slopes.s3);
    if (!(span.lo <= span.hi + 1.0f)) {
        return;
    }
    const int last = MIN((int)span.hi + 1, side - 1), stride = get_global_size(0) * LANES;

    for (int x = ((int)span.lo / LANES + get_global_id(0)) * LANES; x <= last; x += stride) {
        const floatn along = TO_FLOAT(lanes_from(x));
        const Points centre = points(start.x + along * step.x, start.y + along * step.y, start.z + along * step.z);
        const Projection seen = project(camera, size, centre);
        const floatn measured = gather(depth, seen.v * pitch(size) + seen.u);
        const floatn ahead = (measured - centre.z) * sqrt(inner(centre, centre)) * seen.inverse_depth;
        const intn update = seen.usable & (measured > 0.0f) & (ahead > -mu);
        if (!any_lane(update)) {
            continue;
        }
        const int index = row * side + x;
        const intn old = TO_INT(LOAD(distances + index)), weight = TO_INT(LOAD(weights + index));
        const floatn fresh = limit(ahead * (FULL_DISTANCE / mu), -FULL_DISTANCE, FULL_DISTANCE);
        const intn mean = TO_INT((TO_FLOAT(weight * old) + fresh) / TO_FLOAT(weight + 1));
        STORE(WIDE(convert_short)(update ? mean : old), distances + index);
        STORE(WIDE(convert_uchar)((update & (weight < MOST_WEIGHT)) ? weight + 1 : weight), weights + index);
        mark_bricks(bricks + brick_of(x, y, z, side), update & (mean <= (int)CLOSE_TO_SURFACE + 1));
    }
}
