// One iteration of point-to-plane ICP, matching and summing in one pass so that no Jacobian reaches memory.

#define FARTHEST_MATCH 0.1f
#define LEAST_COSINE 0.8f

// The upper triangle of the sum of r r^T for r = (J, e), row after row, then the number of matches.
#define SUMS 29

// With `matched` one above `wrong_normal`, the choice between them compiles to a sum that Oclgrind gets wrong.
enum Outcome { no_input, matched, outside_view, no_model, too_far, wrong_normal };

// Works in the frame of the last raycast's camera, which `pose` maps into. The small coordinates there also keep
// float sums accurate. Each group takes one stretch of the image and writes SUMS values for the host to add.
__kernel void track(int2 size, __global const float* depth, __global const float* normals, float4 camera,
                    int2 model_size, __global const float4* model, float4 model_camera, float16 pose,
                    __global uchar* outcomes, __global float* group_sums, __local float* item_sums) {
    const int item = get_local_id(0), items = get_local_size(0), groups = get_num_groups(0);
    const int plane = pitch(size) * size.y;
    const int stretch = (plane / LANES + groups - 1) / groups;
    const int first = get_group_id(0) * stretch, end = MIN(first + stretch, plane / LANES);

    floatn sums[SUMS];
#pragma unroll
    for (int k = 0; k < SUMS; ++k) {
        sums[k] = 0.0f;
    }
    for (int block = first + item; block < end; block += items) {
        const int2 at = block_position(block, size);
        const int index = block * LANES;
        const Points own =
            points(LOAD(normals + index), LOAD(normals + plane + index), LOAD(normals + 2 * plane + index));
        const Points point = moved(pose, vertex(camera, lanes_from(at.x), (intn)at.y, LOAD(depth + index)));
        const Projection seen = project(model_camera, model_size, point);
        const Surface surface = surface_at(model, seen.v * pitch(model_size) + seen.u);
        const Points gap = minus(vertex(model_camera, seen.u, seen.v, surface.depth), point);

        intn outcome = inner(turned(pose, own), surface.normal) < LEAST_COSINE ? (intn)wrong_normal : (intn)matched;
        outcome = inner(gap, gap) > FARTHEST_MATCH * FARTHEST_MATCH ? (intn)too_far : outcome;
        outcome = surface.depth > 0.0f ? outcome : (intn)no_model;
        outcome = seen.usable ? outcome : (intn)outside_view;
        outcome = inner(own, own) > 0.0f ? outcome : (intn)no_input;
        STORE(WIDE(convert_uchar)(outcome), outcomes + index);

        const floatn used = outcome == (intn)matched ? (floatn)1.0f : (floatn)0.0f;
        const Points normal = points(used * surface.normal.x, used * surface.normal.y, used * surface.normal.z);
        const Points lever = outer(point, normal);
        const floatn row[7] = {normal.x, normal.y, normal.z, lever.x, lever.y, lever.z, inner(normal, gap)};
#pragma unroll
        for (int i = 0; i < 7; ++i) {
#pragma unroll
            for (int j = 0; j < 7; ++j) {
                if (j >= i) {
                    sums[i * (13 - i) / 2 + j] += row[i] * row[j];
                }
            }
        }
        sums[SUMS - 1] += used;
    }

#pragma unroll
    for (int k = 0; k < SUMS; ++k) {
        item_sums[item * SUMS + k] = FOLD(sums[k], +);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = item; k < SUMS; k += items) {
        float total = 0.0f;
        for (int other = 0; other < items; ++other) {
            total += item_sums[other * SUMS + k];
        }
        group_sums[get_group_id(0) * SUMS + k] = total;
    }
}
