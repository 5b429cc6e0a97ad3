// Stochastic gradient descent over the messages of all replicas. Each adds them in the same order, so their weights
// stay equal.
//
// For 1-bit messages, each layer's weights are cut into stripes of up to STRIPE_ROWS rows by STRIPE_LANES columns. A
// column is sent as its signs and two levels: the means of its negative and of its other numbers. A stripe's message
// has the same columns, with a row for every 32 signs and one for each level.

#define SIGN_ROWS (STRIPE_ROWS / 32)
#define STRIPE_WORDS ((SIGN_ROWS + 2) * STRIPE_LANES)

typedef WIDE(uint) uintn;

INLINE floatn accelerate(floatn gradient, float momentum, float clip, global float* stored) {
    floatn velocity = momentum * LOAD_FLOATS(stored) + limit(gradient, -clip, clip);
    // Without a gradient it would fade into the subnormal numbers.
    velocity = fabs(velocity) < 1e-20f ? (floatn)0 : velocity;
    STORE_FLOATS(velocity, stored);
    return velocity;
}

INLINE void move(floatn velocity, float rate, float decay, global float* stored) {
    const floatn weight = LOAD_FLOATS(stored);
    STORE_FLOATS(weight - rate * (velocity + decay * weight), stored);
}

// `count` is a multiple of STRIPE_LANES.
kernel void descend(float rate, float decay, int replicas, int count, global const float* messages,
                    global float* weights, float momentum, float clip, global float* velocities) {
    const int at = get_global_id(0) * LANES;
    if (at < count) {
        floatn gradient = 0;
        for (int replica = 0; replica < replicas; ++replica) {
            gradient += LOAD_FLOATS(messages + replica * count + at);
        }
        move(accelerate(gradient, momentum, clip, velocities + at), rate, decay, weights + at);
    }
}

// What the levels miss stays in `errors`, and joins the next message. Momentum comes first, for it would otherwise
// multiply those errors. `starts` has one more entry than there are stripes.
kernel void quantize(int stripes, global const int* starts, global const float* gradient, float momentum, float clip,
                     global float* velocities, global float* errors, global uint* messages, int message_at) {
    const int stripe = get_global_id(0) * LANES / STRIPE_LANES;
    const int column = get_global_id(0) * LANES % STRIPE_LANES;
    if (stripe >= stripes) {
        return;
    }
    const int first = starts[stripe] + column;
    const int rows = (starts[stripe + 1] - starts[stripe]) / STRIPE_LANES;
    global uint* const message = messages + message_at + stripe * STRIPE_WORDS + column;

    floatn low = 0;
    floatn high = 0;
    floatn negatives = 0;
    for (int row = 0; row < rows; ++row) {
        const int at = first + row * STRIPE_LANES;
        const floatn velocity = accelerate(LOAD_FLOATS(gradient + at), momentum, clip, velocities + at);
        const floatn owed = velocity + LOAD_FLOATS(errors + at);
        STORE_FLOATS(owed, errors + at);
        low += owed < 0 ? owed : (floatn)0;
        high += owed < 0 ? (floatn)0 : owed;
        negatives += owed < 0 ? (floatn)1 : (floatn)0;
    }
    low /= fmax(negatives, 1.0f);
    high /= fmax((float)rows - negatives, 1.0f);
    STORE(WIDE(as_uint)(low), message + SIGN_ROWS * STRIPE_LANES);
    STORE(WIDE(as_uint)(high), message + (SIGN_ROWS + 1) * STRIPE_LANES);

    for (int word = 0; word < SIGN_ROWS; ++word) {
        uintn signs = 0;
        for (int row = word * 32; row < min(rows, word * 32 + 32); ++row) {
            const int at = first + row * STRIPE_LANES;
            const floatn owed = LOAD_FLOATS(errors + at);
            signs |= owed < 0 ? (uintn)(1u << row % 32) : (uintn)0;
            STORE_FLOATS(owed - (owed < 0 ? low : high), errors + at);
        }
        STORE(signs, message + word * STRIPE_LANES);
    }
}

// The second axis counts stripes. What a replica still owes will move the weights soon, so it takes its next gradient
// at `foreseen`, where that has happened. At `weights` it would go on pushing for the same move, and overshoot.
kernel void descend_by_signs(float rate, float decay, int replicas, int words, global const uint* messages,
                             global float* weights, global const int* starts, global const float* errors,
                             global float* foreseen) {
    const int stripe = get_global_id(1);
    const int within = get_global_id(0) * LANES;
    const int row = within / STRIPE_LANES;
    if (starts[stripe] + within >= starts[stripe + 1]) {
        return;
    }
    messages += stripe * STRIPE_WORDS + within % STRIPE_LANES;
    floatn velocity = 0;
    for (int replica = 0; replica < replicas; ++replica, messages += words) {
        const uintn is_low = LOAD(messages + row / 32 * STRIPE_LANES) & (1u << row % 32);
        velocity += WIDE(as_float)(is_low != 0 ? LOAD(messages + SIGN_ROWS * STRIPE_LANES)
                                               : LOAD(messages + (SIGN_ROWS + 1) * STRIPE_LANES));
    }
    const int at = starts[stripe] + within;
    move(velocity, rate, decay, weights + at);
    STORE_FLOATS(LOAD_FLOATS(weights + at) - rate * LOAD_FLOATS(errors + at), foreseen + at);
}
