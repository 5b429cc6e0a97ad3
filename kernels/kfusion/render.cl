// The three pictures that a viewer shows. A pixel is 0xRRGGBB.

INLINE intn colour(floatn red, floatn green, floatn blue) {
    return TO_INT(limit(red, 0.0f, 1.0f) * 255.0f) << 16 | TO_INT(limit(green, 0.0f, 1.0f) * 255.0f) << 8 |
           TO_INT(limit(blue, 0.0f, 1.0f) * 255.0f);
}

// Red when near, through green, to blue at the end of the tracking range.
INLINE intn depth_colour(floatn depth) {
    const floatn hue = limit((depth - NEAR_DEPTH) * (4.0f / (TRACKING_DEPTH - NEAR_DEPTH)), 0.0f, 4.0f);
    return depth > 0.0f ? colour(2.0f - hue, MIN(hue, 4.0f - hue), hue - 2.0f) : (intn)0;
}

INLINE intn outcome_colour(intn outcome) {
    intn result = outcome == (intn)matched ? (intn)0x808080 : (intn)0;
    result = outcome == (intn)outside_view ? (intn)0xff0000 : result;
    result = outcome == (intn)no_model ? (intn)0x00ff00 : result;
    result = outcome == (intn)too_far ? (intn)0x0000ff : result;
    return outcome == (intn)wrong_normal ? (intn)0xffff00 : result;
}

// Lit from above and to the left of the camera, so that faces of a box differ.
INLINE intn shade(Surface surface) {
    const floatn facing = inner(surface.normal, points(-0.36f, -0.48f, -0.8f));
    const floatn grey = 0.15f + 0.85f * MAX(facing, (floatn)0.0f);
    return surface.depth != 0.0f ? colour(grey, grey, grey) : (intn)0;
}

// Writes one picture after the other: depth, tracking, model.
__kernel void render(int2 size, __global const float* depth, __global const uchar* outcomes,
                     __global const float4* model, __global int* pictures) {
    const int index = get_global_id(0) * LANES, plane = pitch(size) * size.y;
    if (index >= plane) {
        return;
    }
    STORE(depth_colour(LOAD(depth + index)), pictures + index);
    STORE(outcome_colour(TO_INT(LOAD(outcomes + index))), pictures + plane + index);
    STORE(shade(surface_at(model, lanes_from(index))), pictures + 2 * plane + index);
}
