#include "datasets/convert.hpp"

#include "datasets/narrow.hpp"
#include "support/error.hpp"

#include <cstring>

namespace paretune::datasets {
namespace {

[[noreturn]] void refuse(std::size_t index, double value, NumberType from, NumberType to) {
    throw InputError("number {} is {}, which a {} cannot hold; give the buffer the type \"{}\", or convert the data",
                     index, value, ElementType{to}.name(), ElementType{from}.name());
}

} // namespace

std::string convert(std::string numbers, NumberType from, NumberType to) {
    if (from == to) {
        return numbers;
    }
    const std::size_t count = numbers.size() / ElementType{from}.bytes();
    std::string converted(count * ElementType{to}.bytes(), '\0');
    with_number_type(from, [&]<typename From>(From) {
        with_number_type(to, [&]<typename To>(To) {
            for (std::size_t i = 0; i < count; ++i) {
                From value;
                std::memcpy(&value, &numbers[i * sizeof(From)], sizeof(From));
                const std::optional<To> held = narrow<To>(value);
                if (!held || (std::is_integral_v<From> && narrow<From>(*held) != value)) {
                    refuse(i, static_cast<double>(value), from, to);
                }
                std::memcpy(&converted[i * sizeof(To)], &*held, sizeof(To));
            }
        });
    });
    return converted;
}

} // namespace paretune::datasets
