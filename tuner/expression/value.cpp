#include "tuner/expression/value.hpp"

#include "tuner/expression/arithmetic.hpp"

#include <array>

namespace paretune::expression {
namespace {

/// What an allocation costs, in steps.
constexpr std::int64_t allocation = 8;

std::string quote(const std::string& text) {
    const char mark = text.find('\'') != std::string::npos && text.find('"') == std::string::npos ? '"' : '\'';
    std::string quoted(1, mark);
    for (const char letter : text) {
        if (letter == mark || letter == '\\') {
            quoted += '\\';
        }
        quoted += letter;
    }
    return quoted + mark;
}

} // namespace

Value Value::borrow(const Scalar& scalar) {
    return std::visit(
        []<typename T>(const T& held) -> Value {
            if constexpr (std::is_arithmetic_v<T>) {
                return of(held);
            } else {
                return {.kind = Kind::string, .string = &held};
            }
        },
        scalar);
}

void Scratch::spend(std::int64_t steps) {
    work_ += steps;
    if (work_ > max_work) {
        throw EvaluationError("it takes more than {} steps; use shorter ranges or fewer nested loops", max_work);
    }
}

Value Scratch::string(std::string text) {
    check_length(std::ssize(text));
    spend(allocation + std::ssize(text));
    return {.kind = Kind::string, .string = &strings_.emplace_front(std::move(text))};
}

Value Scratch::sequence(Kind kind, std::vector<Value> items) {
    const std::int64_t length = std::ssize(items);
    check_length(length);
    spend(allocation + length);
    return {.kind = kind, .sequence = &sequences_.emplace_front(Sequence{std::move(items), length})};
}

Value Scratch::range(std::int64_t start, std::int64_t stop, std::int64_t step) {
    if (step == 0) {
        throw EvaluationError("a step must not be zero");
    }
    const __int128_t length = (__int128_t{stop} - start + step - (step > 0 ? 1 : -1)) / step;
    spend(allocation);
    const Sequence range{{}, length > 0 ? narrow(length) : 0, start, step};
    return {.kind = Kind::range, .sequence = &sequences_.emplace_front(range)};
}

const Sequence& Scratch::elements(Value value) {
    if (value.is_sequence()) {
        return *value.sequence;
    }
    if (value.kind != Kind::string) {
        throw EvaluationError("{} has no elements; a list, tuple, range or string is needed", type_name(value));
    }
    const std::string& text = *value.string;
    std::vector<Value> letters;
    for (std::size_t begin = 0, end = 1; begin < text.size(); ++end) {
        const bool continues_utf8 = end < text.size() && (text[end] & 0xc0) == 0x80;
        if (!continues_utf8) {
            letters.push_back(string(text.substr(begin, end - begin)));
            begin = end;
        }
    }
    return *sequence(Kind::list, std::move(letters)).sequence;
}

void check_length(__int128_t length) {
    if (length > max_length) {
        throw EvaluationError("a list or string may hold at most {} elements", max_length);
    }
}

std::string_view type_name(Value value) {
    constexpr std::array names{"a bool", "an int", "a float", "a string", "a list", "a tuple", "a range"};
    return names[static_cast<std::size_t>(value.kind)];
}

std::string represent(Value value, Scratch& scratch) {
    scratch.spend(value.kind == Kind::string ? std::ssize(*value.string) + 1 : 1);
    if (value.kind == Kind::boolean) {
        return value.truth() ? "True" : "False";
    }
    if (value.is_number()) {
        return to_text(to_scalar(value));
    }
    if (value.kind == Kind::string) {
        return quote(*value.string);
    }
    const Sequence& sequence = *value.sequence;
    if (value.kind == Kind::range) {
        return fmt::format("range({}, {}{})", sequence.start,
                           sequence.start + __int128_t{sequence.length} * sequence.step,
                           sequence.step == 1 ? "" : fmt::format(", {}", sequence.step));
    }
    std::string text;
    for (const Value item : sequence.items) {
        text += (text.empty() ? "" : ", ") + represent(item, scratch);
    }
    return value.kind == Kind::list ? "[" + text + "]" : "(" + text + (sequence.length == 1 ? ",)" : ")");
}

Scalar to_scalar(Value value) {
    switch (value.kind) {
    case Kind::boolean:
        return value.whole != 0;
    case Kind::integer:
        return value.whole;
    case Kind::real:
        return value.real;
    case Kind::string:
        return *value.string;
    default:
        throw EvaluationError("it gives {} where a number or a string is needed", type_name(value));
    }
}

} // namespace paretune::expression
