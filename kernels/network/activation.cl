// In the order of the host's Activation.
enum { LINEAR, RELU, TANH, SIGMOID };

RARE floatn sigmoid(floatn x) {
    // The bound keeps exp finite, which relaxed mathematics assumes.
    return 1 / (1 + exp(x < -80 ? (floatn)80 : -x));
}

INLINE floatn squash(floatn x) {
    return 2 * sigmoid(2 * x) - 1;
}

INLINE floatn activate(floatn x, int activation) {
    if (activation == RELU) {
        return x < 0 ? (floatn)0 : x;
    }
    if (activation == LINEAR) {
        return x;
    }
    const float stretch = activation == TANH ? 2 : 1;
    return stretch * sigmoid(stretch * x) + (1 - stretch);
}

// Stores a result, after adding it to what is there if `add` is set.
INLINE void deliver(floatn value, global float* to, int left, int add, int activation) {
    if (add) {
        value += load_some(to, left);
    }
    store_some(activate(value, activation), to, left);
}
