// The softened gravitational potential at each body.
kernel void nbody(global float* potentials, global const float4* bodies, int count) {
    const int first = get_global_id(0) * BODIES;
    float sums[BODIES] = {0};
    for (int other = 0; other < count; other += UNROLL) {
#pragma unroll
        for (int step = 0; step < UNROLL; ++step) {
            const float4 source = bodies[other + step];
#pragma unroll
            for (int body = 0; body < BODIES; ++body) {
                const float4 gap = bodies[first + body] - source;
                sums[body] += source.w * rsqrt(gap.x * gap.x + gap.y * gap.y + gap.z * gap.z + 0.01f);
            }
        }
    }
    for (int body = 0; body < BODIES; ++body) {
        potentials[first + body] = sums[body];
    }
}
