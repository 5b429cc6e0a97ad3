#pragma once

#include "datasets/element_type.hpp"

#include <fmt/core.h>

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

inline std::string npy(std::string_view descr, std::string_view shape, std::string_view data, bool fortran = false) {
    const std::string header = fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}  \n", descr,
                                           fortran ? "True" : "False", shape);
    return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + std::string(data);
}

} // namespace paretune::testing
