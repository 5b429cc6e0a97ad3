#pragma once

#include "support/scalar.hpp"

#include <cstdint>
#include <forward_list>
#include <string>
#include <string_view>
#include <vector>

namespace paretune::expression {

inline constexpr std::int64_t max_length = 1'000'000;
inline constexpr std::int64_t max_work = 10'000'000;

enum class Kind : std::uint8_t { boolean, integer, real, string, list, tuple, range };

struct Sequence;

/// A Python value that fits two registers. Strings and sequences are borrowed from a Scratch or a Scalar.
struct Value {
    Kind kind = Kind::integer;
    union {
        std::int64_t whole = 0;
        double real;
        const std::string* string;
        const Sequence* sequence;
    };

    static Value of(bool truth) { return {.kind = Kind::boolean, .whole = truth ? 1 : 0}; }
    static Value of(std::int64_t number) { return {.kind = Kind::integer, .whole = number}; }
    static Value of(double number) { return {.kind = Kind::real, .real = number}; }
    static Value borrow(const Scalar& scalar);

    bool is_whole() const { return kind <= Kind::integer; }
    bool is_number() const { return kind <= Kind::real; }
    bool is_sequence() const { return kind >= Kind::list; }
    double number() const { return kind == Kind::real ? real : static_cast<double>(whole); }
    bool truth() const;
};

/// A list or tuple holds `items`. A range holds only its start and step, so it may be of any length.
struct Sequence {
    std::vector<Value> items;
    std::int64_t length = 0;
    std::int64_t start = 0;
    std::int64_t step = 0;

    Value at(std::int64_t index) const {
        return step == 0 ? items[index] : Value::of(static_cast<std::int64_t>(start + __int128_t{index} * step));
    }
};

inline bool Value::truth() const {
    if (is_whole()) {
        return whole != 0;
    }
    if (kind == Kind::real) {
        return real != 0;
    }
    return kind == Kind::string ? !string->empty() : sequence->length > 0;
}

/// Owns what one evaluation creates, and meters its work.
class Scratch {
public:
    Value string(std::string text);
    Value sequence(Kind kind, std::vector<Value> items);
    Value range(std::int64_t start, std::int64_t stop, std::int64_t step);

    /// The characters of a string or the items of a sequence.
    const Sequence& elements(Value value);

    /// Throws once an evaluation has taken more than `max_work` steps.
    void spend(std::int64_t steps);
    std::int64_t spent() const { return work_; }

    /// Constraints divide by zero too often for exceptions, so this is noted and the evaluation runs on with a 1.
    Value divide_by_zero() {
        divided_by_zero_ = true;
        return Value::of(std::int64_t{1});
    }
    bool divided_by_zero() const { return divided_by_zero_; }

    void reset() {
        strings_.clear();
        sequences_.clear();
        work_ = 0;
        divided_by_zero_ = false;
    }

private:
    std::forward_list<std::string> strings_;
    std::forward_list<Sequence> sequences_;
    std::int64_t work_ = 0;
    bool divided_by_zero_ = false;
};

/// Throws if a list or string would be longer than `max_length`.
void check_length(__int128_t length);

/// With its article: "an int", "a list".
std::string_view type_name(Value value);

/// As Python's `repr`.
std::string represent(Value value, Scratch& scratch);

/// Throws for a sequence.
Scalar to_scalar(Value value);

} // namespace paretune::expression
