#include "programs/network/machine.hpp"

#include "support/error.hpp"

#include <algorithm>

namespace paretune::network {

namespace {

constexpr const char* too_large = "lower --batch, or use smaller layers";

std::string source_after_common(const std::string& own) {
    return host::bundled_source("host", {"lanes"}) + host::bundled_source("gemm", {"edges"}) +
           host::bundled_source("network", {"activation"}) + own;
}

} // namespace

Machine::Machine(host::Device device, const gemm::Tiling& tiling, const std::vector<std::string>& flags)
    : device_(std::move(device)), tiling_(tiling.settled(device_)), flags_(flags) {
    // Two programs, so that other tiles leave the second in the driver's cache.
    product_ = build("product", tiling_.defines(), host::bundled_source("gemm", {"tile"}));
    others_ = device_.build(source_after_common(host::bundled_source("network", {"layers", "memory", "descent"})),
                            {{"LANES", tiling_.lanes},
                             {"BAND", band_samples},
                             {"STRIPE_ROWS", stripe_rows},
                             {"STRIPE_LANES", stripe_lanes}},
                            flags);
}

host::Kernel Machine::build(const std::string& name, const std::vector<host::Define>& defines,
                            const std::string& prelude) const {
    return device_.build(source_after_common(prelude + host::bundled_source("network", {name})), defines, flags_)
        .kernel(name);
}

const host::Kernel& Machine::kernel(const std::string& name) const {
    if (!kernels_.contains(name)) {
        kernels_[name] = others_.kernel(name);
    }
    return kernels_[name];
}

int Machine::reserve(std::int64_t count) {
    if (count > 1 << 30) {
        throw InputError("one array would hold {} numbers, and the limit is 2^30; {}", count, too_large);
    }
    reserved_bytes_ += count * sizeof(float);
    if (const auto most = device_.info<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE); reserved_bytes_ > most) {
        throw InputError("the network needs more than the {} MiB of {}; {}", most >> 20, device_.name(), too_large);
    }
    return static_cast<int>(count);
}

View Machine::zeros(std::int64_t count) {
    const host::Buffer buffer = device_.buffer((reserve(count) + widest_vector) * sizeof(float), too_large);
    device_.fill(buffer, 0.0F);
    return {{buffer.handle, count * sizeof(float)}};
}

Table Machine::table(const std::vector<int>& offsets) const {
    return {device_.upload(offsets), static_cast<int>(offsets.size())};
}

Table Machine::grid(std::initializer_list<Axis> axes) {
    std::int64_t count = 1;
    for (const Axis& axis : axes) {
        count *= axis.count;
    }
    std::vector<int> offsets(reserve(count));
    std::int64_t done = 1;
    for (std::size_t left = axes.size(); left > 0; --left) {
        const Axis& axis = std::data(axes)[left - 1];
        for (std::int64_t at = done; at < done * axis.count; ++at) {
            offsets[at] = static_cast<int>(offsets[at - done] + axis.stride);
        }
        done *= axis.count;
    }
    return table(offsets);
}

Matrix Machine::row_major(const View& values, std::int64_t rows, std::int64_t columns) {
    return {values, grid({{rows, columns}}), grid({{columns, 1}})};
}

void Machine::multiply_slices(Steps& steps, const Matrix& a, const View& b, int n, const View& c, Bias bias,
                              Delivery delivery, int span) const {
    const int k = a.columns.size;
    const host::Range items = tiling_.items(a.rows.size, n, (k + span - 1) / span);
    steps.emplace_back([=, this] {
        device_.run(product_, items, tiling_.group(), a.rows.size, n, k, span, a.values.buffer, a.values.at,
                    a.rows.buffer, a.columns.buffer, b.buffer, b.at, c.buffer, c.at, bias, int{delivery.adds},
                    delivery.activation);
    });
}

void Machine::multiply(Steps& steps, const Matrix& a, const View& b, int n, const View& c, Bias bias,
                       Delivery delivery) const {
    multiply_slices(steps, a, b, n, c, bias, delivery, a.columns.size);
}

View Machine::multiply_and_pool(Steps& steps, const Matrix& a, const Table& shifts, const View& b, int n, const View& c,
                                Activation activation) {
    const auto pitch = static_cast<int>(host::round_up(n, widest_vector));
    View winners = zeros(std::int64_t{a.rows.size} * pitch);
    // The maxima take registers too, so a narrow layer gets no vectors that it would leave empty.
    gemm::Tiling tiling = tiling_;
    tiling.vectors = std::min(tiling.vectors, (n - 1) / (tiling.wg_n * tiling.lanes) + 1);
    const host::Kernel product = build("pooled_product", tiling.defines(), host::bundled_source("gemm", {"tile"}));
    steps.emplace_back([=, this] {
        device_.run(product, tiling.items(a.rows.size, n), tiling.group(), a.rows.size, n, a.columns.size,
                    a.values.buffer, a.rows.buffer, a.columns.buffer, shifts.size, shifts.buffer, b.buffer, b.at,
                    c.buffer, winners.buffer, pitch, activation);
    });
    return winners;
}

void Machine::sum_in_slices(Steps& steps, int terms, int count, const View& totals,
                            const std::function<void(const View&, int, int)>& sum) {
    // A convolution has few weights with very many terms each. Slices give every core work that fits its cache.
    const int wanted = std::min(terms / 512, (1 << 20) / count);
    if (wanted < 2) {
        sum(totals, terms, 1);
        return;
    }
    const int span = (terms + wanted - 1) / wanted;
    const int slices = (terms + span - 1) / span;
    const View partial = zeros(std::int64_t{slices} * count);
    sum(partial, span, slices);
    launch(steps, "add_slices", vectors(count), 1, count, slices, partial.buffer, totals.buffer, totals.at);
}

void Machine::weigh(Steps& steps, const Matrix& a, const View& outer, int n, const View& gradient, Bias bias) {
    const int count = (a.columns.size + (bias == Bias::sum_columns ? 1 : 0)) * n;
    sum_in_slices(steps, a.rows.size, count, gradient, [&](const View& partial, int span, int) {
        multiply_slices(steps, {a.values, a.columns, a.rows}, outer, n, partial, bias, {}, span);
    });
}

View Machine::turn(Steps& steps, const View& weights, int taps, int inputs, int outputs) {
    View turned = zeros(std::int64_t{taps} * inputs * outputs);
    launch(steps, "turn_weights", vectors(inputs), static_cast<std::size_t>(taps) * outputs, taps, inputs, outputs,
           weights.buffer, weights.at, turned.buffer);
    return turned;
}

void Machine::copy(Steps& steps, const Lines& from, const Lines& to, std::int64_t length, Delivery delivery) const {
    launch(steps, "copy_lines", from.starts.size * vectors(length), 1, from.starts.size, static_cast<int>(length),
           from.values.buffer, from.values.at, from.starts.buffer, to.values.buffer, to.values.at, to.starts.buffer,
           int{delivery.adds}, delivery.activation);
}

} // namespace paretune::network
