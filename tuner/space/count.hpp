#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace paretune::space {

/// A whole number of any size, with just the arithmetic that counting needs.
class Natural {
public:
    explicit Natural(std::uint64_t number = 0);

    void add(const Natural& other);

    /// `other` is no greater.
    void subtract(const Natural& other);

    std::string digits() const;

private:
    /// Of 18 decimal digits each, least first, with no zeros at the top.
    std::vector<std::int64_t> limbs_;
};

struct Count {
    /// Whole numbers below 2^64 are held without rounding.
    long double value = 0;
    /// False for an estimate.
    bool exact = true;
    /// If exact: the count without rounding, however large.
    Natural whole{};
};

Count exact_count(Natural whole);

/// How many more `all` has than `part`.
Count difference(const Count& all, const Count& part);

/// Every digit of an exact count, or three of an estimate. A valid JSON number.
std::string to_digits(const Count& count);

} // namespace paretune::space
