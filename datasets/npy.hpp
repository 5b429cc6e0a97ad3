#pragma once

#include "datasets/element_type.hpp"

#include <span>

namespace paretune::datasets {

/// A NumPy file, parsed in place.
struct NpyArray {
    NumberType number = NumberType::f32;
    /// A complex number adds a last axis of two.
    std::vector<std::size_t> shape;
    bool is_complex = false;
    bool fortran_order = false;
    bool swapped = false;
    std::string_view data;
};

/// Throws InputError, without a file name, unless `bytes` is a whole array of booleans or numbers.
NpyArray parse_npy(std::string_view bytes);

/// The numbers in the host's byte order, with the last axis varying fastest.
std::string row_major_numbers(const NpyArray& array);

/// What precedes the numbers in a .npy file. `type` is such as "f8", in the host's byte order.
std::string npy_header(std::string_view type, std::span<const std::size_t> shape);

/// A .npy file of a matrix with `width` columns.
std::string encode_npy(std::span<const double> numbers, std::size_t width);

} // namespace paretune::datasets
