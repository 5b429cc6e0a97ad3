#include "tuner/program/fill.hpp"

#include "datasets/narrow.hpp"
#include "support/random.hpp"
#include "tuner/expression/expression.hpp"

#include <algorithm>
#include <cstring>

namespace paretune::program {
namespace {

using datasets::NumberType;

template <typename Number>
Number fitted(const Scalar& value, NumberType type) {
    std::optional<Number> number;
    if (const auto* integer = std::get_if<std::int64_t>(&value)) {
        number = datasets::narrow<Number>(*integer);
    } else if (const auto* real = std::get_if<double>(&value)) {
        // Past 2^53, a double may already be the rounding of another integer.
        const bool is_exact = !std::is_integral_v<Number> || std::abs(*real) <= 0x1p53;
        number = is_exact ? datasets::narrow<Number>(*real) : std::nullopt;
    } else if (const auto* truth = std::get_if<bool>(&value)) {
        number = static_cast<Number>(*truth ? 1 : 0);
    }
    if (!number) {
        throw InputError("{} does not fit the type {}; change the value or the type", to_text(value),
                         datasets::ElementType{type}.name());
    }
    return *number;
}

template <typename Number>
void generate(std::span<std::byte> out, auto next) {
    for (std::size_t at = 0; at + sizeof(Number) <= out.size(); at += sizeof(Number)) {
        const Number number = next();
        std::memcpy(&out[at], &number, sizeof(Number));
    }
}

template <typename Number>
void fill_random(const Fill& fill, std::span<std::byte> out) {
    Random random(fill.seed);
    const double low = fill.low;
    const double high = fill.high;
    if constexpr (std::is_integral_v<Number>) {
        const auto start = static_cast<std::int64_t>(low);
        const auto choices = static_cast<std::uint64_t>(static_cast<std::int64_t>(high) - start);
        generate<Number>(out, [=]() mutable { return static_cast<Number>(start + random.below(choices)); });
    } else {
        generate<Number>(out, [=]() mutable {
            const double share = random.uniform();
            const auto number = static_cast<Number>(low * (1 - share) + high * share);
            // Rounding to the type can reach `high`.
            return static_cast<double>(number) < high ? number : static_cast<Number>(low);
        });
    }
}

template <typename Number>
void fill_normal(const Fill& fill, std::span<std::byte> out) {
    generate<Number>(out, [random = Random(fill.seed)]() mutable { return static_cast<Number>(random.normal()); });
}

/// Repeats the first `period` bytes over the rest.
void repeat(std::span<std::byte> out, std::size_t period) {
    constexpr std::size_t cached_bytes = 1 << 16;
    for (std::size_t done = period; done < out.size();) {
        const std::size_t length = std::min(period, out.size() - done);
        std::memcpy(&out[done], out.data(), length);
        done += length;
        period = period < cached_bytes ? done : period;
    }
}

template <typename Number>
void fill_formula(const Fill& fill, NumberType type, const Bindings& sizes, std::span<std::byte> out) {
    std::vector<std::string> names = {"i"};
    for (const auto& [name, value] : sizes) {
        names.push_back(name);
    }
    const expression::Expression formula(fill.formula, names);
    if (std::ranges::count(formula.variables(), "i") == 0) {
        store_number(formula.evaluate(sizes), type, out.data());
        repeat(out, sizeof(Number));
        return;
    }
    std::vector<Scalar> values(4096);
    for (std::size_t first = 0, count = out.size() / sizeof(Number); first < count; first += values.size()) {
        values.resize(std::min(values.size(), count - first));
        formula.tabulate(sizes, "i", static_cast<std::int64_t>(first), values);
        generate<Number>(out.subspan(first * sizeof(Number), values.size() * sizeof(Number)),
                         [type, value = values.begin()]() mutable { return fitted<Number>(*value++, type); });
    }
}

} // namespace

void store_number(const Scalar& value, NumberType type, void* out) {
    datasets::with_number_type(type, [&]<typename Number>(Number) {
        const auto number = fitted<Number>(value, type);
        std::memcpy(out, &number, sizeof number);
    });
}

void materialize(const Fill& fill, datasets::ElementType type, const Bindings& sizes, std::span<std::byte> out) {
    if (out.empty()) {
        return;
    }
    if (fill.kind == Fill::Kind::data) {
        const std::size_t length = std::min(fill.data->size(), out.size());
        std::memcpy(out.data(), fill.data->data(), length);
        std::memset(out.data() + length, 0, out.size() - length);
        return;
    }
    datasets::with_number_type(type.number, [&]<typename Number>(Number) {
        if (fill.kind == Fill::Kind::random) {
            fill_random<Number>(fill, out);
            return;
        }
        if (fill.kind == Fill::Kind::normal) {
            fill_normal<Number>(fill, out);
            return;
        }
        try {
            fill_formula<Number>(fill, type.number, sizes, out);
        } catch (const InputError& error) {
            throw InputError("the fill \"{}\" fails: {}", fill.formula, error.what());
        }
    });
}

} // namespace paretune::program
