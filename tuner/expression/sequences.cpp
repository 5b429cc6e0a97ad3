// The operators of arithmetic.hpp on strings, lists, tuples and ranges.

#include "tuner/expression/arithmetic.hpp"

#include <algorithm>
#include <cstring>

namespace paretune::expression {
namespace {

[[noreturn]] void mismatch(Op op, Value a, Value b) {
    const bool float_bits = is_bitwise(op) && a.is_number() && b.is_number();
    throw EvaluationError("\"{}\" does not work on {} and {}{}", spelling(op), type_name(a), type_name(b),
                          !float_bits         ? ""
                          : op == Op::bit_xor ? "; a power is written **"
                                              : "; divide with // or use int()");
}

template <typename T>
bool compare_as(Op op, const T& a, const T& b) {
    return with_operator(op, [&]<Op known>() { return compare<known>(a, b); });
}

long double widen(Value number) {
    return number.is_whole() ? static_cast<long double>(number.whole) : number.real;
}

bool equal(Value a, Value b, Scratch& scratch) {
    scratch.spend(1);
    return apply(Op::equal, a, b, scratch).truth();
}

bool compare_values(Op op, Value a, Value b, Scratch& scratch) {
    if (a.is_number() && b.is_number()) {
        return compare_as(op, widen(a), widen(b));
    }
    const bool orders = op != Op::equal && op != Op::not_equal;
    if (orders && (a.kind != b.kind || a.kind == Kind::range)) {
        mismatch(op, a, b);
    }
    if (a.kind != b.kind) {
        return op == Op::not_equal;
    }
    if (a.kind == Kind::string) {
        scratch.spend(std::ssize(*a.string) / 16);
        return compare_as(op, a.string->compare(*b.string), 0);
    }
    const Sequence& left = *a.sequence;
    const Sequence& right = *b.sequence;
    for (std::int64_t at = 0; at < std::min(left.length, right.length); ++at) {
        if (!equal(left.at(at), right.at(at), scratch)) {
            return orders ? compare_values(op, left.at(at), right.at(at), scratch) : op == Op::not_equal;
        }
    }
    return compare_as(op, left.length, right.length);
}

bool can_join(Value value) {
    return !value.is_number() && value.kind != Kind::range;
}

template <typename Items>
Items joined(Items items, const Items& more) {
    items.insert(items.end(), more.begin(), more.end());
    return items;
}

template <typename Items>
Items repeated(const Items& items, std::int64_t times) {
    check_length(__int128_t{times} * std::ssize(items));
    Items result;
    for (; times > 0 && !items.empty(); --times) {
        result.insert(result.end(), items.begin(), items.end());
    }
    return result;
}

} // namespace

Value on_others(Op op, Value a, Value b, Scratch& scratch) {
    if (is_comparison(op)) {
        return Value::of(compare_values(op, a, b, scratch));
    }
    if (op == Op::add && a.kind == b.kind && can_join(a)) {
        return a.kind == Kind::string ? scratch.string(joined(*a.string, *b.string))
                                      : scratch.sequence(a.kind, joined(a.sequence->items, b.sequence->items));
    }
    if (op == Op::multiply && a.is_whole()) {
        std::swap(a, b);
    }
    if (op == Op::multiply && can_join(a) && b.is_whole()) {
        return a.kind == Kind::string ? scratch.string(repeated(*a.string, b.whole))
                                      : scratch.sequence(a.kind, repeated(a.sequence->items, b.whole));
    }
    if (op == Op::add && (a.kind == Kind::range || b.kind == Kind::range)) {
        throw EvaluationError("\"+\" does not work on a range; write list(range(...))");
    }
    mismatch(op, a, b);
}

bool contains(Value container, Value item, Scratch& scratch) {
    if (container.kind == Kind::string) {
        if (item.kind != Kind::string) {
            mismatch(Op::in, item, container);
        }
        const std::string& text = *container.string;
        scratch.spend(std::ssize(text) / 16);
        return memmem(text.data(), text.size(), item.string->data(), item.string->size()) != nullptr;
    }
    const Sequence& sequence = scratch.elements(container);
    if (container.kind != Kind::range) {
        return std::ranges::any_of(sequence.items, [&](Value held) { return equal(item, held, scratch); });
    }
    if (item.kind == Kind::real && std::abs(item.real) < 0x1p63 && item.real == std::floor(item.real)) {
        item = Value::of(static_cast<std::int64_t>(item.real));
    }
    if (!item.is_whole()) {
        return false;
    }
    const __int128_t distance = __int128_t{item.whole} - sequence.start;
    const __int128_t steps = distance / sequence.step;
    return steps * sequence.step == distance && steps >= 0 && steps < sequence.length;
}

Value element(Value container, Value index, Scratch& scratch) {
    const Sequence& sequence = scratch.elements(container);
    const std::int64_t at = need_whole(index, "an index");
    if (at < -sequence.length || at >= sequence.length) {
        throw EvaluationError("the index {} is outside {} of length {}", at, type_name(container), sequence.length);
    }
    return sequence.at(at < 0 ? at + sequence.length : at);
}

Value slice(Value container, std::span<const std::optional<Value>, 3> bounds, Scratch& scratch) {
    const Sequence& sequence = scratch.elements(container);
    const std::int64_t step = bounds[2] ? need_whole(*bounds[2], "a step") : 1;
    const std::int64_t low = step < 0 ? -1 : 0;
    const std::int64_t high = sequence.length + low;
    const auto bound = [&](const std::optional<Value>& given, std::int64_t otherwise) {
        if (!given) {
            return otherwise;
        }
        const std::int64_t at = need_whole(*given, "an index");
        return std::clamp(at < 0 ? at + sequence.length : at, low, high);
    };
    const Sequence& picks =
        *scratch.range(bound(bounds[0], step < 0 ? high : low), bound(bounds[1], step < 0 ? low : high), step).sequence;
    if (container.kind == Kind::range) {
        const std::int64_t start = sequence.at(picks.start).whole;
        const std::int64_t stride = narrow(__int128_t{sequence.step} * step);
        return scratch.range(start, narrow(start + __int128_t{stride} * picks.length), stride);
    }
    std::vector<Value> items;
    items.reserve(picks.length);
    for (std::int64_t at = 0; at < picks.length; ++at) {
        items.push_back(sequence.at(picks.at(at).whole));
    }
    if (container.kind != Kind::string) {
        return scratch.sequence(container.kind, std::move(items));
    }
    std::string text;
    for (const Value letter : items) {
        text += *letter.string;
    }
    return scratch.string(std::move(text));
}

Value collect(Kind kind, Value container, Scratch& scratch) {
    const Sequence& sequence = scratch.elements(container);
    check_length(sequence.length);
    std::vector<Value> items(sequence.length);
    for (std::int64_t at = 0; at < sequence.length; ++at) {
        items[at] = sequence.at(at);
    }
    return scratch.sequence(kind, std::move(items));
}

} // namespace paretune::expression
