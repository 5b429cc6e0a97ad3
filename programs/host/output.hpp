#pragma once

#include "support/scalar.hpp"

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace paretune::host {

/// A JSON object on one line, which the tuner reads if it is printed last. JSON has no infinity or NaN, so such a
/// metric is left out.
std::string metrics_line(const Metrics& metrics);

/// Call this before the work. Throws InputError if writing one of the `outputs` would lose one of the `inputs` or
/// another output, or if its folder is missing. Empty names are passed over.
void check_outputs(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs);

/// A PNG file of `samples`: rows from the top, each of `width` pixels of 1 (grey) or 3 (colour) channels.
std::string encode_png(std::span<const std::uint8_t> samples, std::size_t width, unsigned channels);

/// A PNG file of 16-bit grey.
std::string encode_png(std::span<const std::uint16_t> samples, std::size_t width);

} // namespace paretune::host
