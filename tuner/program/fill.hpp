#pragma once

#include "datasets/element_type.hpp"
#include "support/scalar.hpp"

#include <memory>
#include <span>

namespace paretune::program {

/// A recipe for a buffer's content. A longer buffer starts with the content of a shorter one.
struct Fill {
    enum class Kind { none, formula, random, data, normal };
    Kind kind = Kind::none;
    /// Over the sizes and `i`, the index of a number in the buffer.
    std::string formula;
    std::uint64_t seed = 0;
    /// Random numbers lie in [low, high).
    double low = 0;
    double high = 1;
    /// Already in the buffer's type. Zeros follow if the buffer is longer.
    std::shared_ptr<const std::string> data;
};

/// Writes all of `out`. Not for `Kind::none`. Throws InputError if a formula fails or a value does not fit.
void materialize(const Fill& fill, datasets::ElementType type, const Bindings& sizes, std::span<std::byte> out);

/// Writes one number. Throws InputError if it does not fit the type.
void store_number(const Scalar& value, datasets::NumberType type, void* out);

} // namespace paretune::program
