// A camera is the float4 (fx, fy, cx, cy). A pose is the float16 of a 4 x 4 matrix, row after row.

// One point or direction a lane.
typedef struct {
    floatn x, y, z;
} Points;

INLINE Points points(floatn x, floatn y, floatn z) {
    const Points result = {x, y, z};
    return result;
}

INLINE Points minus(Points a, Points b) {
    return points(a.x - b.x, a.y - b.y, a.z - b.z);
}

INLINE floatn inner(Points a, Points b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

INLINE Points outer(Points a, Points b) {
    return points(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

// Unit length where `wanted`, otherwise zero. Zero stays zero.
INLINE Points unit(Points a, intn wanted) {
    const floatn square = inner(a, a);
    const floatn scale = wanted ? 1.0f / sqrt(MAX(square, (floatn)1e-30f)) : (floatn)0.0f;
    return points(a.x * scale, a.y * scale, a.z * scale);
}

INLINE Points turned(float16 pose, Points a) {
    return points(pose.s0 * a.x + pose.s1 * a.y + pose.s2 * a.z, pose.s4 * a.x + pose.s5 * a.y + pose.s6 * a.z,
                  pose.s8 * a.x + pose.s9 * a.y + pose.sa * a.z);
}

INLINE Points turned_back(float16 pose, Points a) {
    return turned(pose.s048c159d26ae37bf, a);
}

INLINE Points moved(float16 pose, Points a) {
    a = turned(pose, a);
    return points(a.x + pose.s3, a.y + pose.s7, a.z + pose.sb);
}

// What pixel (u, v) sees at this depth.
INLINE Points vertex(float4 camera, intn u, intn v, floatn depth) {
    return points((TO_FLOAT(u) - camera.z) * (1.0f / camera.x) * depth,
                  (TO_FLOAT(v) - camera.w) * (1.0f / camera.y) * depth, depth);
}

#define NEAREST_VISIBLE 1e-4f

// The pixel that a point falls on. (u, v) lies in the image even where the projection is not usable.
typedef struct {
    intn u, v, usable;
    floatn inverse_depth;
} Projection;

INLINE Projection project(float4 camera, int2 size, Points a) {
    Projection result;
    result.inverse_depth = 1.0f / MAX(a.z, (floatn)NEAREST_VISIBLE);
    const floatn u = camera.x * a.x * result.inverse_depth + (camera.z + 0.5f);
    const floatn v = camera.y * a.y * result.inverse_depth + (camera.w + 0.5f);
    result.usable =
        (a.z >= NEAREST_VISIBLE) & (u >= 0.0f) & (u <= (float)(size.x - 1)) & (v >= 0.0f) & (v <= (float)(size.y - 1));
    result.u = TO_INT(result.usable ? u : (floatn)0.0f);
    result.v = TO_INT(result.usable ? v : (floatn)0.0f);
    return result;
}

// The model as the last raycast saw it, in that camera's frame: one float4 (normal, depth) a pixel, so that
// tracking needs a single scattered read. The depth is 0 for a miss, and negated where too far to track against.
typedef struct {
    Points normal;
    floatn depth;
} Surface;

INLINE Surface surface_at(__global const float4* model, intn index) {
    int at[LANES];
    float packed[4 * LANES];
    STORE(index, at);
#pragma unroll
    for (int lane = 0; lane < LANES; ++lane) {
        vstore4(model[(uint)at[lane]], lane, packed);
    }
    const floatn a = LOAD(packed), b = LOAD(packed + LANES), c = LOAD(packed + 2 * LANES), d = LOAD(packed + 3 * LANES);
    const floatn xz_low = EVEN(a, b), xz_high = EVEN(c, d), yw_low = ODD(a, b), yw_high = ODD(c, d);
    const Surface surface = {{EVEN(xz_low, xz_high), EVEN(yw_low, yw_high), ODD(xz_low, xz_high)},
                             ODD(yw_low, yw_high)};
    return surface;
}

INLINE void store_surface(Surface surface, __global float4* model) {
    float x[LANES], y[LANES], z[LANES], depth[LANES];
    STORE(surface.normal.x, x);
    STORE(surface.normal.y, y);
    STORE(surface.normal.z, z);
    STORE(surface.depth, depth);
    for (int lane = 0; lane < LANES; ++lane) {
        model[lane] = (float4)(x[lane], y[lane], z[lane], depth[lane]);
    }
}
