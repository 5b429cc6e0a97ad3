#pragma once

#include "programs/gemm/tiling.hpp"
#include "programs/network/graph.hpp"

#include <bit>
#include <functional>
#include <map>

namespace paretune::network {

/// Launches with their arguments, worked out once and replayed for every batch.
using Steps = std::vector<std::function<void()>>;

/// Floats on the device, from an offset on.
struct View {
    host::Buffer buffer;
    int at = 0;

    View operator+(std::int64_t more) const { return {buffer, static_cast<int>(at + more)}; }
};

/// Offsets on the device.
struct Table {
    host::Buffer buffer;
    int size = 0;
};

struct Axis {
    std::int64_t count;
    std::int64_t stride;
};

/// Its element (i, p) is values[rows[i] + columns[p]].
struct Matrix {
    View values;
    Table rows;
    Table columns;
};

/// Stretches of floats that begin at values[starts[i]].
struct Lines {
    View values;
    Table starts;
};

/// What happens to a result on its way to memory.
struct Delivery {
    bool adds = false;
    Activation activation = Activation::linear;
};

/// In the order of kernels/network/product.cl.
enum class Bias { none, add_last_row, sum_columns };

/// A 1-bit message has two levels for each column of a stripe.
constexpr int stripe_rows = 256;
constexpr int stripe_lanes = widest_vector;

/// The samples that one work-item takes through all of an LSTM's steps.
constexpr int band_samples = 4;

/// A device with the kernels built. It allocates, and writes Steps that stay valid while it lives.
class Machine {
public:
    Machine(host::Device device, const gemm::Tiling& tiling, const std::vector<std::string>& flags);
    Machine(const Machine&) = delete;
    Machine& operator=(const Machine&) = delete;

    const host::Device& device() const { return device_; }

    /// Throws InputError if an array of so many numbers cannot be indexed, or overfills the device. Returns `count`.
    int reserve(std::int64_t count);
    /// A vector may be read from any of them, even the last.
    View zeros(std::int64_t count);
    Table table(const std::vector<int>& offsets) const;
    /// The offsets of nested loops, of which the last runs fastest.
    Table grid(std::initializer_list<Axis> axes);
    Matrix row_major(const View& values, std::int64_t rows, std::int64_t columns);

    int lanes() const { return tiling_.lanes; }
    /// The work-items for a line of floats.
    std::size_t vectors(std::int64_t length) const { return (length + tiling_.lanes - 1) / tiling_.lanes; }

    /// One of layers.cl, memory.cl or descent.cl.
    const host::Kernel& kernel(const std::string& name) const;
    /// The kernel of the file with its name, whose source follows `prelude`.
    host::Kernel build(const std::string& name, const std::vector<host::Define>& defines,
                       const std::string& prelude = "") const;

    /// Over two axes. Each argument must have the kernel's own type.
    void run(const host::Kernel& chosen, std::size_t items, std::size_t repeats, const auto&... arguments) const {
        const std::size_t group = std::min<std::size_t>({chosen.most_items, 64, std::bit_ceil(items)});
        device_.run(chosen, {items, repeats}, {group, 1}, arguments...);
    }

    /// The same, for later.
    void launch(Steps& steps, const host::Kernel& chosen, const auto&... arguments) const {
        steps.emplace_back([this, chosen, arguments...] { run(chosen, arguments...); });
    }
    void launch(Steps& steps, const char* name, const auto&... arguments) const {
        launch(steps, kernel(name), arguments...);
    }

    /// c = a b, where b and c have `n` columns.
    void multiply(Steps& steps, const Matrix& a, const View& b, int n, const View& c, Bias bias,
                  Delivery delivery) const;
    /// The same with biases, keeping the highest over all the `shifts` of `a`. Returns the offsets of the rows that
    /// won.
    View multiply_and_pool(Steps& steps, const Matrix& a, const Table& shifts, const View& b, int n, const View& c,
                           Activation activation);
    /// `count` sums of `terms` each. `sum` must write the steps that store those of each `span` terms, side by side.
    void sum_in_slices(Steps& steps, int terms, int count, const View& totals,
                       const std::function<void(const View& partial, int span, int slices)>& sum);
    /// The gradient of the weights that multiplied `a`, from that of their product.
    void weigh(Steps& steps, const Matrix& a, const View& outer, int n, const View& gradient, Bias bias);
    /// The weights that carry a gradient back through a product.
    View turn(Steps& steps, const View& weights, int taps, int inputs, int outputs);
    void copy(Steps& steps, const Lines& from, const Lines& to, std::int64_t length, Delivery delivery = {}) const;

private:
    void multiply_slices(Steps& steps, const Matrix& a, const View& b, int n, const View& c, Bias bias,
                         Delivery delivery, int span) const;

    host::Device device_;
    gemm::Tiling tiling_;
    std::vector<std::string> flags_;
    host::Kernel product_;
    host::Program others_;
    mutable std::map<std::string, host::Kernel> kernels_;
    std::uint64_t reserved_bytes_ = 0;
};

} // namespace paretune::network
