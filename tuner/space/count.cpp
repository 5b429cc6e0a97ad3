#include "tuner/space/count.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

namespace paretune::space {
namespace {

constexpr std::int64_t base = 1'000'000'000'000'000'000;

void combine(std::vector<std::int64_t>& limbs, const std::vector<std::int64_t>& other, int sign) {
    limbs.resize(std::max(limbs.size(), other.size()) + 1);
    std::int64_t carry = 0;
    for (std::size_t at = 0; at < limbs.size(); ++at) {
        const std::int64_t total = limbs[at] + (at < other.size() ? sign * other[at] : 0) + carry;
        carry = total < 0 ? -1 : total / base;
        limbs[at] = total - carry * base;
    }
    while (!limbs.empty() && limbs.back() == 0) {
        limbs.pop_back();
    }
}

} // namespace

Natural::Natural(std::uint64_t number) {
    for (; number > 0; number /= base) {
        limbs_.push_back(static_cast<std::int64_t>(number % base));
    }
}

void Natural::add(const Natural& other) {
    combine(limbs_, other.limbs_, 1);
}

void Natural::subtract(const Natural& other) {
    combine(limbs_, other.limbs_, -1);
}

std::string Natural::digits() const {
    std::string text;
    for (std::size_t at = limbs_.size(); at-- > 0;) {
        text += fmt::format("{:0{}}", limbs_[at], text.empty() ? 1 : 18);
    }
    return text.empty() ? "0" : text;
}

Count exact_count(Natural whole) {
    return {std::strtold(whole.digits().c_str(), nullptr), true, std::move(whole)};
}

Count difference(const Count& all, const Count& part) {
    if (!all.exact || !part.exact) {
        return {std::max(all.value - part.value, 0.0L), false};
    }
    Natural rest = all.whole;
    rest.subtract(part.whole);
    return exact_count(std::move(rest));
}

std::string to_digits(const Count& count) {
    return count.exact ? count.whole.digits() : fmt::format("{:.3g}", count.value);
}

} // namespace paretune::space
