#include "tuner/expression/functions.hpp"

#include "tuner/expression/arithmetic.hpp"

#include <algorithm>
#include <charconv>
#include <list>
#include <numeric>

namespace paretune::expression {
namespace {

using Arguments = std::span<const Value>;

constexpr std::size_t any_number = SIZE_MAX;
const Value zero = Value::of(std::int64_t{0});
const Value one = Value::of(std::int64_t{1});

double need_number(Value value) {
    if (!value.is_number()) {
        throw EvaluationError("a number is needed, not {}", type_name(value));
    }
    return value.number();
}

Arguments items_of(Value container, Scratch& scratch) {
    return collect(Kind::list, container, scratch).sequence->items;
}

template <Op better>
Value extreme(Arguments given, Scratch& scratch) {
    const Arguments items = given.size() == 1 ? items_of(given[0], scratch) : given;
    if (items.empty()) {
        throw EvaluationError("an empty list has no min or max");
    }
    Value best = items[0];
    for (const Value item : items.subspan(1)) {
        best = apply<better>(item, best, scratch).truth() ? item : best;
    }
    return best;
}

Value fold(Op op, Value total, Value container, Scratch& scratch) {
    for (const Value item : items_of(container, scratch)) {
        total = apply(op, total, item, scratch);
    }
    return total;
}

template <typename Number>
Value read_number(const std::string& text) {
    const std::size_t begin = std::min(text.find_first_not_of(" +"), text.size());
    const char* end = text.data() + std::max(begin, text.find_last_not_of(' ') + 1);
    Number number{};
    const auto [stop, error] = std::from_chars(text.data() + begin, end, number);
    if (error != std::errc{} || stop != end) {
        throw EvaluationError("{} is not {}", excerpt(text), type_name(Value::of(number)));
    }
    return Value::of(number);
}

template <double (*rounding)(double)>
Value to_whole(Arguments given, Scratch& /*scratch*/) {
    if (given[0].is_whole()) {
        return Value::of(given[0].whole);
    }
    const double rounded = rounding(need_number(given[0]));
    if (!(rounded >= -0x1p63 && rounded < 0x1p63)) {
        throw EvaluationError("{} does not fit a 64-bit integer", rounded);
    }
    return Value::of(static_cast<std::int64_t>(rounded));
}

Value round_to_digits(Arguments given, Scratch& scratch) {
    if (given.size() == 1) {
        return to_whole<::rint>(given, scratch);
    }
    const double number = need_number(given[0]);
    const std::int64_t digits = std::clamp<std::int64_t>(need_whole(given[1], "a number of digits"), -400, 400);
    if (digits >= 0) {
        // Printing rounds the exact binary value, as Python does: round(2.675, 2) is 2.67.
        return given[0].is_whole() ? Value::of(given[0].whole)
                                   : read_number<double>(fmt::format("{:.{}f}", number, digits));
    }
    const long double unit = std::pow(10.0L, -digits);
    const long double exact = given[0].is_whole() ? static_cast<long double>(given[0].whole) : number;
    const long double rounded = std::rint(exact / unit) * unit;
    return given[0].is_whole() ? Value::of(narrow(static_cast<__int128_t>(rounded)))
                               : Value::of(static_cast<double>(rounded));
}

template <double (*function)(double)>
Value real_function(Arguments given, Scratch& /*scratch*/) {
    const double argument = need_number(given[0]);
    const double result = function(argument);
    if ((std::isnan(result) && !std::isnan(argument)) || (std::isinf(result) && std::isfinite(argument))) {
        throw EvaluationError("a math function has no finite value at {}", argument);
    }
    return Value::of(result);
}

Value logarithm(Arguments given, Scratch& scratch) {
    const Value natural = real_function<::log>(given, scratch);
    return given.size() == 1 ? natural
                             : apply(Op::divide, natural, real_function<::log>(given.subspan(1), scratch), scratch);
}

Value absolute(Arguments given, Scratch& /*scratch*/) {
    return apply_unary(std::signbit(need_number(given[0])) ? Op::negate : Op::plus, given[0]);
}

Value ceil_div(Arguments given, Scratch& scratch) {
    return apply_unary(Op::negate, apply<Op::floor_divide>(apply_unary(Op::negate, given[0]), given[1], scratch));
}

Value range(Arguments given, Scratch& scratch) {
    const auto bound = [&](std::size_t at) { return need_whole(given[at], "an argument of range"); };
    return given.size() == 1 ? scratch.range(0, bound(0), 1)
                             : scratch.range(bound(0), bound(1), given.size() == 3 ? bound(2) : 1);
}

Value power(Arguments given, Scratch& scratch) {
    if (given.size() == 2) {
        return apply(Op::power, given[0], given[1], scratch);
    }
    const std::int64_t modulus = need_whole(given[2], "a modulus");
    std::int64_t exponent = need_whole(given[1], "an exponent with a modulus");
    if (modulus == 0 || exponent < 0) {
        throw EvaluationError("pow needs a modulus other than 0, and with it an exponent of at least 0");
    }
    __int128_t result = 1;
    for (__int128_t base = need_whole(given[0], "a base with a modulus"); exponent > 0; exponent >>= 1) {
        result = (exponent & 1) != 0 ? result * base % modulus : result;
        base = base * base % modulus;
    }
    return Value::of(divide_down(narrow(result), modulus).remainder);
}

template <bool least_multiple>
Value common_factor(Arguments given, Scratch& /*scratch*/) {
    std::int64_t result = least_multiple ? 1 : 0;
    for (const Value value : given) {
        const __int128_t number = need_whole(value, "an argument of gcd or lcm");
        const std::int64_t size = narrow(number < 0 ? -number : number);
        const std::int64_t divisor = std::gcd(result, size);
        result = least_multiple && divisor != 0 ? narrow(__int128_t{result / divisor} * size) : divisor;
    }
    return Value::of(result);
}

Value sorted(Arguments given, Scratch& scratch) {
    const Arguments unsorted = items_of(given[0], scratch);
    // A merge sort stays in bounds even when a NaN breaks the order.
    std::list<Value> items(unsorted.begin(), unsorted.end());
    items.sort([&](Value a, Value b) {
        scratch.spend(1);
        return apply(Op::less, a, b, scratch).truth();
    });
    return scratch.sequence(Kind::list, {items.begin(), items.end()});
}

template <bool wanted>
Value find_truth(Arguments given, Scratch& scratch) {
    const Arguments items = items_of(given[0], scratch);
    return Value::of(std::ranges::any_of(items, [](Value item) { return item.truth() == wanted; }) == wanted);
}

const auto table = std::to_array<Function>({
    {"abs", 1, 1, absolute},
    {"all", 1, 1, find_truth<false>},
    {"any", 1, 1, find_truth<true>},
    {"bool", 1, 1, [](Arguments given, Scratch&) { return Value::of(given[0].truth()); }},
    {"ceil_div", 2, 2, ceil_div},
    {"divmod", 2, 2,
     [](Arguments given, Scratch& scratch) {
         return scratch.sequence(Kind::tuple, {apply(Op::floor_divide, given[0], given[1], scratch),
                                               apply(Op::modulo, given[0], given[1], scratch)});
     }},
    {"float", 1, 1,
     [](Arguments given, Scratch&) {
         return given[0].kind == Kind::string ? read_number<double>(*given[0].string)
                                              : Value::of(need_number(given[0]));
     }},
    {"int", 1, 1,
     [](Arguments given, Scratch& scratch) {
         return given[0].kind == Kind::string ? read_number<std::int64_t>(*given[0].string)
                                              : to_whole<::trunc>(given, scratch);
     }},
    {"len", 1, 1, [](Arguments given, Scratch& scratch) { return Value::of(scratch.elements(given[0]).length); }},
    {"list", 1, 1, [](Arguments given, Scratch& scratch) { return collect(Kind::list, given[0], scratch); }},
    {"max", 1, any_number, extreme<Op::greater>},
    {"min", 1, any_number, extreme<Op::less>},
    {"pow", 2, 3, power},
    {"range", 1, 3, range},
    {"round", 1, 2, round_to_digits},
    {"round_up", 2, 2,
     [](Arguments given, Scratch& scratch) {
         return apply<Op::multiply>(ceil_div(given, scratch), given[1], scratch);
     }},
    {"sorted", 1, 1, sorted},
    {"str", 1, 1,
     [](Arguments given, Scratch& scratch) {
         return given[0].kind == Kind::string ? given[0] : scratch.string(represent(given[0], scratch));
     }},
    {"sum", 1, 2,
     [](Arguments given, Scratch& scratch) {
         return fold(Op::add, given.size() == 2 ? given[1] : zero, given[0], scratch);
     }},
    {"tuple", 1, 1, [](Arguments given, Scratch& scratch) { return collect(Kind::tuple, given[0], scratch); }},
    {"math.acos", 1, 1, real_function<::acos>},
    {"math.asin", 1, 1, real_function<::asin>},
    {"math.atan", 1, 1, real_function<::atan>},
    {"math.atan2", 2, 2,
     [](Arguments given, Scratch&) { return Value::of(std::atan2(need_number(given[0]), need_number(given[1]))); }},
    {"math.ceil", 1, 1, to_whole<::ceil>},
    {"math.cos", 1, 1, real_function<::cos>},
    {"math.exp", 1, 1, real_function<::exp>},
    {"math.fabs", 1, 1, real_function<::fabs>},
    {"math.floor", 1, 1, to_whole<::floor>},
    {"math.gcd", 1, any_number, common_factor<false>},
    {"math.lcm", 1, any_number, common_factor<true>},
    {"math.log", 1, 2, logarithm},
    {"math.log10", 1, 1, real_function<::log10>},
    {"math.log2", 1, 1, real_function<::log2>},
    {"math.pow", 2, 2,
     [](Arguments given, Scratch& scratch) {
         return real_power(need_number(given[0]), need_number(given[1]), scratch);
     }},
    {"math.prod", 1, 1, [](Arguments given, Scratch& scratch) { return fold(Op::multiply, one, given[0], scratch); }},
    {"math.sin", 1, 1, real_function<::sin>},
    {"math.sqrt", 1, 1, real_function<::sqrt>},
    {"math.tan", 1, 1, real_function<::tan>},
    {"math.tanh", 1, 1, real_function<::tanh>},
    {"math.trunc", 1, 1, to_whole<::trunc>},
});

} // namespace

std::span<const Function> functions() {
    return table;
}

} // namespace paretune::expression
