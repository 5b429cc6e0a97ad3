#pragma once

#include "tuner/expression/expression.hpp"
#include "tuner/expression/tree.hpp"

#include <cmath>

// Python's rules for numbers. The operator is a template argument so that loops compile to straight code.

namespace paretune::expression {

[[noreturn]] void overflow();

inline std::int64_t narrow(__int128_t wide) {
    if (wide != static_cast<std::int64_t>(wide)) {
        overflow();
    }
    return static_cast<std::int64_t>(wide);
}

struct Division {
    std::int64_t quotient;
    std::int64_t remainder;
};

/// Rounds down. The divisor is not zero. The quotient wraps for the lowest integer over -1.
inline Division divide_down(std::int64_t a, std::int64_t b) {
    // Narrow division is several times faster on most processors.
    if (static_cast<std::uint64_t>(a | b) >> 32 == 0) {
        const auto top = static_cast<std::uint32_t>(a);
        const auto bottom = static_cast<std::uint32_t>(b);
        return {top / bottom, top % bottom};
    }
    if (b == -1) {
        return {static_cast<std::int64_t>(-static_cast<std::uint64_t>(a)), 0};
    }
    const std::int64_t rest = a % b;
    return rest != 0 && (rest ^ b) < 0 ? Division{a / b - 1, rest + b} : Division{a / b, rest};
}

Value whole_power(std::int64_t base, std::int64_t exponent, Scratch& scratch);
Value real_power(double base, double exponent, Scratch& scratch);
std::int64_t shift(Op op, std::int64_t number, std::int64_t count);
double real_modulo(double a, double b);
double real_floor_divide(double a, double b);

constexpr bool is_comparison(Op op) {
    return op >= Op::less && op <= Op::not_equal;
}

constexpr bool is_bitwise(Op op) {
    return op >= Op::shift_left && op <= Op::bit_or;
}

template <Op op, typename T>
bool compare(const T& a, const T& b) {
    return op == Op::less            ? a < b
           : op == Op::less_equal    ? a <= b
           : op == Op::greater       ? a > b
           : op == Op::greater_equal ? a >= b
           : op == Op::equal         ? a == b
                                     : a != b;
}

/// Whether a double holds it without rounding.
inline bool is_small(std::int64_t number) {
    constexpr std::int64_t limit = std::int64_t{1} << 53;
    return number >= -limit && number <= limit;
}

template <Op op>
[[gnu::always_inline]] inline Value on_wholes(std::int64_t a, std::int64_t b, Scratch& scratch) {
    if constexpr (op <= Op::multiply) {
        std::int64_t result = 0;
        if (op == Op::add        ? __builtin_add_overflow(a, b, &result)
            : op == Op::subtract ? __builtin_sub_overflow(a, b, &result)
                                 : __builtin_mul_overflow(a, b, &result)) {
            overflow();
        }
        return Value::of(result);
    } else if constexpr (op <= Op::modulo) {
        if (b == 0) {
            return scratch.divide_by_zero();
        }
        if (op == Op::divide) {
            return Value::of(is_small(a) && is_small(b) ? static_cast<double>(a) / static_cast<double>(b)
                                                        : static_cast<double>(static_cast<long double>(a) / b));
        }
        if (op == Op::floor_divide && b == -1) {
            return Value::of(narrow(-__int128_t{a}));
        }
        const Division division = divide_down(a, b);
        return Value::of(op == Op::modulo ? division.remainder : division.quotient);
    } else if constexpr (op == Op::power) {
        return whole_power(a, b, scratch);
    } else if constexpr (op <= Op::shift_right) {
        return Value::of(op == Op::shift_right && b >= 0 && b < 64 ? a >> b : shift(op, a, b));
    } else if constexpr (is_bitwise(op)) {
        return Value::of(op == Op::bit_and ? a & b : op == Op::bit_xor ? a ^ b : a | b);
    } else {
        return Value::of(compare<op>(a, b));
    }
}

/// Not for bitwise operators.
template <Op op>
[[gnu::always_inline]] inline Value on_reals(double a, double b, Scratch& scratch) {
    if constexpr (op <= Op::multiply) {
        return Value::of(op == Op::add ? a + b : op == Op::subtract ? a - b : a * b);
    } else if constexpr (op <= Op::modulo) {
        if (b == 0) {
            return scratch.divide_by_zero();
        }
        return Value::of(op == Op::divide ? a / b : op == Op::modulo ? real_modulo(a, b) : real_floor_divide(a, b));
    } else if constexpr (op == Op::power) {
        return real_power(a, b, scratch);
    } else {
        return Value::of(compare<op>(a, b));
    }
}

/// Strings, sequences, and operands that do not go together.
Value on_others(Op op, Value a, Value b, Scratch& scratch);

/// Any operator from `add` to `not_equal`.
template <Op op>
[[gnu::always_inline]] inline Value apply(Value a, Value b, Scratch& scratch) {
    if (a.is_whole() && b.is_whole()) {
        Value result = on_wholes<op>(a.whole, b.whole, scratch);
        if (op >= Op::bit_and && op <= Op::bit_or && a.kind == Kind::boolean && b.kind == Kind::boolean) {
            result.kind = Kind::boolean;
        }
        return result;
    }
    if constexpr (!is_bitwise(op)) {
        const auto rounds = [](Value value) { return value.is_whole() && !is_small(value.whole); };
        if (a.is_number() && b.is_number() && !(is_comparison(op) && (rounds(a) || rounds(b)))) {
            return on_reals<op>(a.number(), b.number(), scratch);
        }
    }
    return on_others(op, a, b, scratch);
}

/// Calls `action.template operator()<op>()` for an operator from `add` to `not_equal`.
template <Op candidate = Op::add>
[[gnu::always_inline]] inline auto with_operator(Op op, const auto& action) {
    if constexpr (candidate != Op::not_equal) {
        if (op != candidate) {
            return with_operator<static_cast<Op>(static_cast<int>(candidate) + 1)>(op, action);
        }
    }
    return action.template operator()<candidate>();
}

/// The same where speed matters less than size.
Value apply(Op op, Value a, Value b, Scratch& scratch);

Value apply_unary(Op op, Value operand);

bool contains(Value container, Value item, Scratch& scratch);
Value element(Value container, Value index, Scratch& scratch);
Value slice(Value container, std::span<const std::optional<Value>, 3> bounds, Scratch& scratch);

/// All the elements as a list or tuple.
Value collect(Kind kind, Value container, Scratch& scratch);

/// Throws unless it is an int or a bool. `role` says what it is for.
std::int64_t need_whole(Value value, std::string_view role);

} // namespace paretune::expression
