// Finds the model's surface behind each pixel. Rays are measured by depth, in metres.

#define NEAR_DEPTH 0.4f
#define TRACKING_DEPTH 4.0f
#define PICTURE_DEPTH 8.0f

// Interpolates between a voxel and its neighbour in x, which one read fetches together.
INLINE floatn along_x(__global const short* distances, intn index, floatn share) {
#define PAIR(i) as_int(vload2(0, distances + (uint)(i)))
    const intn pairs = (intn)(EACH(PAIR, index));
#undef PAIR
    const floatn low = TO_FLOAT((pairs << 16) >> 16), high = TO_FLOAT(pairs >> 16);
#ifdef __ENDIAN_LITTLE__
    return low + share * (high - low);
#else
    return high + share * (low - high);
#endif
}

// Trilinear interpolation at a position in voxel indices, clamped to the cube.
INLINE floatn distance_at(__global const short* distances, int side, Points at) {
    at = points(limit(at.x, 0.0f, side - 1.0f), limit(at.y, 0.0f, side - 1.0f), limit(at.z, 0.0f, side - 1.0f));
    const intn last = side - 2;
    const intn x = MIN(TO_INT(at.x), last), y = MIN(TO_INT(at.y), last), z = MIN(TO_INT(at.z), last);
    const Points share = minus(at, points(TO_FLOAT(x), TO_FLOAT(y), TO_FLOAT(z)));
    const intn index = (z * side + y) * side + x;
    const floatn a = along_x(distances, index, share.x);
    const floatn b = along_x(distances + side, index, share.x);
    const floatn c = along_x(distances + side * side, index, share.x);
    const floatn d = along_x(distances + side * side + side, index, share.x);
    const floatn front = a + share.y * (b - a), back = c + share.y * (d - c);
    return front + share.z * (back - front);
}

INLINE Points gradient_at(__global const short* distances, int side, Points at) {
    Points gradient = points(0.0f, 0.0f, 0.0f);
    // A loop rather than six copies of the interpolation, which would double the time to compile.
#pragma unroll 1
    for (int k = 0; k < 6; ++k) {
        const float sign = k % 2 == 0 ? 1.0f : -1.0f;
        const float x = k / 2 == 0 ? sign : 0.0f, y = k / 2 == 1 ? sign : 0.0f, z = k / 2 == 2 ? sign : 0.0f;
        const floatn value = distance_at(distances, side, points(at.x + x, at.y + y, at.z + z));
        gradient = points(gradient.x + x * value, gradient.y + y * value, gradient.z + z * value);
    }
    return gradient;
}

// Narrows [enter, leave] to where the ray lies between two opposite faces of the cube.
INLINE void clip_to_faces(float origin, floatn direction, int side, floatn* enter, floatn* leave) {
    const floatn pace = 1.0f / (direction * direction > 1e-20f ? direction : (floatn)1e-10f);
    const floatn a = (-0.5f - origin) * pace, b = (side - 0.5f - origin) * pace;
    const floatn nearer = MIN(a, b), farther = MAX(a, b);
    *enter = MAX(*enter, nearer);
    *leave = MIN(*leave, farther);
}

INLINE Points point_on(float16 to_voxels, Points direction, floatn depth) {
    return points(to_voxels.s3 + depth * direction.x, to_voxels.s7 + depth * direction.y,
                  to_voxels.sb + depth * direction.z);
}

// Whether no sample between the points a and b can be close to a surface.
INLINE bool is_open_space(__global const uchar* bricks, int side, float3 a, float3 b) {
    // The margin covers the neighbours that interpolation reads, and rounding. Oclgrind miscomputes clamp with
    // scalar bounds.
    const int3 low = clamp(convert_int3(MIN(a, b) - 0.01f), (int3)0, (int3)(side - 1)) & -BRICK;
    const int3 high = clamp(convert_int3(MAX(a, b) + 1.01f), (int3)0, (int3)(side - 1));
    for (int z = low.z; z <= high.z; z += BRICK) {
        for (int y = low.y; y <= high.y; y += BRICK) {
            for (int x = low.x; x <= high.x; x += BRICK) {
                if (bricks[brick_of(x, y, z, side)] != 0) {
                    return false;
                }
            }
        }
    }
    return true;
}

// The depth of the last long step that all of an item's rays take through open space. Their samples there would
// change nothing, and lie on a line between those of the outer two rays, so a few bytes stand in for them all.
INLINE float cross_open_space(__global const uchar* bricks, int side, float3 origin, Points direction, float step,
                              floatn leave) {
    const float3 left = (float3)(FIRST(direction.x), FIRST(direction.y), FIRST(direction.z));
    const float3 right = (float3)(LAST(direction.x), LAST(direction.y), LAST(direction.z));
    const float end = MAX(FIRST(leave), LAST(leave));
    float reached = NEAR_DEPTH;
    for (float depth = NEAR_DEPTH; depth < end; depth += step) {
        if (!is_open_space(bricks, side, origin + depth * left, origin + depth * right)) {
            break;
        }
        reached = depth;
    }
    return reached;
}

// One cast serves both tracking and the shaded picture, which sees farther from the same pose.
__kernel void raycast(int2 size, __global const short* distances, __global const uchar* bricks, int side, float4 camera,
                      float16 to_voxels, float long_step, float short_step, __global float4* model) {
    const int2 at = block_position(get_global_id(0), size);
    if (at.y >= size.y) {
        return;
    }
    const Points direction = turned(to_voxels, vertex(camera, lanes_from(at.x), (intn)at.y, (floatn)1.0f));
    floatn depth = NEAR_DEPTH, leave = PICTURE_DEPTH;
    clip_to_faces(to_voxels.s3, direction.x, side, &depth, &leave);
    clip_to_faces(to_voxels.s7, direction.y, side, &depth, &leave);
    clip_to_faces(to_voxels.sb, direction.z, side, &depth, &leave);
    if (!any_lane(depth > NEAR_DEPTH)) {
        depth = cross_open_space(bricks, side, to_voxels.s37b, direction, long_step, leave);
    }

    // A ray stops at its first negative sample. `before` is then still negative if there was no sample before it.
    floatn step = long_step, before = -1.0f, after = 0.0f;
    intn marching = (depth < leave) & (lanes_from(at.x) < size.x);
    while (any_lane(marching)) {
        const floatn value = distance_at(distances, side, point_on(to_voxels, direction, depth));
        after = marching ? value : after;
        marching &= value >= 0.0f;
        before = marching ? value : before;
        step = (marching & (value < CLOSE_TO_SURFACE)) ? (floatn)short_step : step;
        depth = marching ? depth + step : depth;
        marching &= depth < leave;
    }

    Surface surface = {{0.0f, 0.0f, 0.0f}, 0.0f};
    const intn hit = (after < 0.0f) & (before >= 0.0f);
    if (any_lane(hit)) {
        const floatn crossing = depth + step * after / (hit ? before - after : (floatn)1.0f);
        const Points gradient = gradient_at(distances, side, point_on(to_voxels, direction, crossing));
        const intn valid = hit & (inner(gradient, gradient) > 0.0f);
        surface.normal = unit(turned_back(to_voxels, gradient), valid);
        surface.depth = valid ? (depth < TRACKING_DEPTH ? crossing : -crossing) : (floatn)0.0f;
    }
    store_surface(surface, model + at.y * pitch(size) + at.x);
}
