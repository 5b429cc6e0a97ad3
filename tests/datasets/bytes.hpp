#pragma once

#include "datasets/element_type.hpp"

namespace paretune::testing {

inline datasets::ElementType type(std::string_view name) {
    return datasets::ElementType::parse(name).value();
}

template <typename Number>
std::string bytes_of(const std::vector<Number>& numbers) {
    return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
}

template <typename Number>
std::vector<Number> numbers_in(std::string_view bytes) {
    std::vector<Number> numbers(bytes.size() / sizeof(Number));
    bytes.copy(reinterpret_cast<char*>(numbers.data()), numbers.size() * sizeof(Number));
    return numbers;
}

} // namespace paretune::testing
