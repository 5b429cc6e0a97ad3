#include "tuner/expression/arithmetic.hpp"

#include <algorithm>

namespace paretune::expression {

void overflow() {
    throw EvaluationError("an integer overflows 64 bits; use smaller numbers, or a float such as 2.0");
}

Value whole_power(std::int64_t base, std::int64_t exponent, Scratch& scratch) {
    if (exponent < 0) {
        return real_power(static_cast<double>(base), static_cast<double>(exponent), scratch);
    }
    std::int64_t result = 1;
    for (; exponent > 0; exponent >>= 1) {
        if ((exponent & 1) != 0) {
            result = narrow(__int128_t{result} * base);
        }
        if (exponent > 1) {
            base = narrow(__int128_t{base} * base);
        }
    }
    return Value::of(result);
}

Value real_power(double base, double exponent, Scratch& scratch) {
    const double result = std::pow(base, exponent);
    if (!std::isfinite(result) && std::isfinite(base) && std::isfinite(exponent)) {
        if (base == 0) {
            return scratch.divide_by_zero();
        }
        throw EvaluationError("{} to the power of {} is {}", base, exponent,
                              std::isnan(result) ? "not a real number" : "too large for a float");
    }
    return Value::of(result);
}

std::int64_t shift(Op op, std::int64_t number, std::int64_t count) {
    if (count < 0) {
        throw EvaluationError("cannot shift by the negative count {}", count);
    }
    return op == Op::shift_right ? number >> std::min<std::int64_t>(count, 63)
                                 : narrow(__int128_t{number} << std::min<std::int64_t>(count, 64));
}

double real_modulo(double a, double b) {
    const double rest = std::fmod(a, b);
    if (rest == 0) {
        return std::copysign(0.0, b);
    }
    return (rest < 0) != (b < 0) ? rest + b : rest;
}

double real_floor_divide(double a, double b) {
    // Not floor(a / b): that quotient is rounded, and 1 // 0.1 is 9.
    const double rest = std::fmod(a, b);
    const double near_whole = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0) ? 1 : 0);
    if (near_whole == 0) {
        return std::copysign(0.0, a / b);
    }
    const double below = std::floor(near_whole);
    return near_whole - below > 0.5 ? below + 1 : below;
}

Value apply(Op op, Value a, Value b, Scratch& scratch) {
    return with_operator(op, [&]<Op known>() { return apply<known>(a, b, scratch); });
}

Value apply_unary(Op op, Value operand) {
    if (op == Op::logical_not) {
        return Value::of(!operand.truth());
    }
    if (operand.is_whole()) {
        const std::int64_t number = operand.whole;
        return Value::of(op == Op::negate ? narrow(-__int128_t{number}) : op == Op::invert ? ~number : number);
    }
    if (operand.kind != Kind::real || op == Op::invert) {
        throw EvaluationError("\"{}\" does not work on {}", spelling(op), type_name(operand));
    }
    return Value::of(op == Op::negate ? -operand.real : operand.real);
}

std::int64_t need_whole(Value value, std::string_view role) {
    if (!value.is_whole()) {
        throw EvaluationError("{} must be an int, not {}{}", role, type_name(value),
                              value.kind == Kind::real ? "; divide with // or use int()" : "");
    }
    return value.whole;
}

} // namespace paretune::expression
