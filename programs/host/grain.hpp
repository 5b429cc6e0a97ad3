#pragma once

#include "support/random.hpp"

namespace paretune::host {

/// Noise for generated data: nearly normal, with deviation 1, at a tenth of `normal()`'s cost. It is the sum of four
/// uniform numbers.
inline double grain(Random& random) {
    const std::uint64_t bits = random.bits();
    const std::uint64_t sum = (bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48);
    return (static_cast<int>(sum) - 2 * 0xffff) * (std::numbers::sqrt3 / 0x10000);
}

} // namespace paretune::host
