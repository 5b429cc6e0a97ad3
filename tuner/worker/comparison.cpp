#include "tuner/worker/comparison.hpp"

#include "support/random.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace paretune::worker {
namespace {

using datasets::NumberType;

/// Room for a changed order of operations and for relaxed mathematics, but not for a lost term.
double default_rtol(NumberType type) {
    return type == NumberType::f16 ? 1e-2 : type == NumberType::f32 ? 1e-4 : 1e-9;
}

template <typename Number>
Number number_at(std::string_view bytes, std::size_t index) {
    Number number;
    std::memcpy(&number, bytes.data() + index * sizeof number, sizeof number);
    return number;
}

/// The lower quartile of the non-zero magnitudes. The largest would let one huge entry excuse errors in all the rest.
template <typename Number>
double typical_magnitude(std::string_view bytes) {
    constexpr std::size_t most_kept = 4096;
    const std::size_t count = bytes.size() / sizeof(Number);
    const std::size_t stride = count / (16 * most_kept) + 1;
    Random random(0);
    std::vector<double> magnitudes;
    for (std::size_t index = 0; index < count; index += 1 + random.below(2 * stride - 1)) {
        const double magnitude = std::abs(static_cast<double>(number_at<Number>(bytes, index)));
        if (magnitude > 0 && std::isfinite(magnitude)) {
            magnitudes.push_back(magnitude);
        }
    }
    if (magnitudes.empty()) {
        return 0;
    }
    const auto quartile = magnitudes.begin() + static_cast<std::ptrdiff_t>(magnitudes.size() / 4);
    std::ranges::nth_element(magnitudes, quartile);
    return *quartile;
}

} // namespace

unsigned char poison_byte(datasets::ElementType type) {
    return type.is_float() ? 0xff : 0xa5;
}

ExpectedOutput::ExpectedOutput(std::string name, datasets::ElementType type, const program::Tolerance& tolerance,
                               std::shared_ptr<const std::string> content)
    : name_(std::move(name)), type_(type), content_(std::move(content)), total_error_(tolerance.total_error) {
    if (!type.is_float()) {
        rtol_ = tolerance.rtol.value_or(0);
        atol_ = tolerance.atol.value_or(0);
        return;
    }
    const double usual = default_rtol(type.number);
    rtol_ = tolerance.rtol.value_or(tolerance.atol ? 0 : usual);
    // Sums that cancel leave errors in proportion to their terms, not to their result.
    atol_ = tolerance.atol ? *tolerance.atol
                           : std::min(rtol_, usual) * datasets::with_number_type(type.number, [&](auto zero) {
                                 return typical_magnitude<decltype(zero)>(*content_);
                             });
}

Comparison ExpectedOutput::compare(std::string_view actual) const {
    return datasets::with_number_type(type_.number, [&](auto zero) { return compare_as<decltype(zero)>(actual); });
}

template <typename Number>
Comparison ExpectedOutput::compare_as(std::string_view actual) const {
    const std::string_view expected = *content_;
    const std::string poison(sizeof(Number), static_cast<char>(poison_byte(type_)));
    const auto is_poison = [&](std::string_view bytes, std::size_t index) {
        return bytes.substr(index * sizeof(Number), sizeof(Number)) == poison;
    };
    Comparison comparison;
    double total_error = 0;
    const auto matches = [&](std::size_t index) {
        // A double cannot tell all 64-bit integers apart.
        using Wide = std::conditional_t<std::is_integral_v<Number> && sizeof(Number) == 8, long double, double>;
        const auto got = static_cast<Wide>(number_at<Number>(actual, index));
        const auto wanted = static_cast<Wide>(number_at<Number>(expected, index));
        if (const auto error = static_cast<double>(std::abs(got - wanted)); std::isfinite(error)) {
            comparison.max_error = std::max(comparison.max_error, error);
            total_error += error;
            return error <= atol_ + rtol_ * std::abs(wanted);
        }
        return got == wanted ||
               (std::isnan(got) && std::isnan(wanted) && is_poison(actual, index) == is_poison(expected, index));
    };

    // Most outputs agree to the bit, and memcmp passes over those at the speed of memory.
    constexpr std::size_t block = 1024;
    const std::size_t count = std::min(actual.size(), expected.size()) / sizeof(Number);
    std::size_t differing = 0;
    std::size_t first = 0;
    for (std::size_t start = 0; start < count; start += block) {
        const std::size_t end = std::min(count, start + block);
        const std::size_t at = start * sizeof(Number);
        if (std::memcmp(&actual[at], &expected[at], (end - start) * sizeof(Number)) == 0) {
            continue;
        }
        for (std::size_t index = start; index < end; ++index) {
            const bool is_padding = type_.lanes == 3 && index % 4 == 3;
            if (!is_padding && !matches(index) && differing++ == 0) {
                first = index;
            }
        }
    }
    if (differing > 0) {
        const auto shown = [&](std::string_view bytes) -> std::string {
            if (is_poison(bytes, first)) {
                return "unwritten";
            }
            if constexpr (std::is_integral_v<Number>) {
                return std::to_string(number_at<Number>(bytes, first));
            } else {
                return fmt::format("{:.{}g}", static_cast<double>(number_at<Number>(bytes, first)),
                                   sizeof(Number) == 8 ? 12 : 6);
            }
        };
        comparison.mismatch = fmt::format("{}[{}] is {}, but should be {}; {} of {} numbers differ", name_, first,
                                          shown(actual), shown(expected), differing, count);
    } else if (total_error > total_error_.value_or(total_error)) {
        comparison.mismatch =
            fmt::format("the errors in {} add up to {:g}, which is over {:g}", name_, total_error, *total_error_);
    }
    return comparison;
}

} // namespace paretune::worker
