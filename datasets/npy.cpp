#include "datasets/npy.hpp"

#include "support/error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <map>

namespace paretune::datasets {
namespace {

constexpr std::size_t most_axes = 64;

[[noreturn]] void refuse(std::string_view problem) {
    throw InputError("{}; write it again with numpy.save", problem);
}

/// The header is a Python dictionary. This is its text from the value of `key` onwards.
std::string_view value_of(std::string_view header, std::string_view key) {
    const std::size_t start = header.find_first_not_of(": ", header.find(':', header.find(key)));
    if (start == std::string_view::npos) {
        refuse(fmt::format("the .npy header has no '{}'", key));
    }
    return header.substr(start);
}

void read_type(std::string_view text, NpyArray& array) {
    using enum NumberType;
    static const std::map<std::string_view, NumberType> types = {
        {"b1", u8},  {"i1", i8},  {"u1", u8},  {"i2", i16}, {"u2", u16}, {"i4", i32}, {"u4", u32},
        {"i8", i64}, {"u8", u64}, {"f2", f16}, {"f4", f32}, {"f8", f64}, {"c8", f32}, {"c16", f64}};
    const std::string_view code = text.substr(1, text.find(text[0], 1) - 1);
    const auto type = code.empty() || text[0] == '[' ? types.end() : types.find(code.substr(1));
    if (type == types.end()) {
        refuse("the array does not hold plain numbers of up to 64 bits: convert it with astype()");
    }
    array.number = type->second;
    array.is_complex = code[1] == 'c';
    array.swapped = code[0] == (std::endian::native == std::endian::little ? '>' : '<');
}

std::vector<std::size_t> read_shape(std::string_view text) {
    std::vector<std::size_t> shape;
    // Python 2 wrote an L after a long integer.
    for (std::size_t at = 0; (at = text.find_first_not_of("(, L", at)) < text.size() && text[at] != ')';) {
        const auto [end, error] = std::from_chars(&text[at], text.data() + text.size(), shape.emplace_back());
        if (error != std::errc() || shape.size() > most_axes) {
            refuse(fmt::format("the .npy header's shape is unreadable, or has over {} axes", most_axes));
        }
        at = end - text.data();
    }
    return shape;
}

std::string transposed(const NpyArray& array, std::size_t item_bytes) {
    std::vector<std::size_t> extents;
    std::vector<std::size_t> strides;
    for (std::size_t axis = 0, stride = item_bytes; axis + array.is_complex < array.shape.size(); ++axis) {
        if (array.shape[axis] > 1) {
            extents.push_back(array.shape[axis]);
            strides.push_back(stride);
        }
        stride *= array.shape[axis];
    }
    std::string numbers(array.data.size(), '\0');
    std::vector<std::size_t> index(extents.size());
    for (std::size_t to = 0, from = 0; to < numbers.size(); to += item_bytes) {
        std::memcpy(&numbers[to], &array.data[from], item_bytes);
        for (std::size_t axis = extents.size(); axis-- > 0;) {
            from += strides[axis];
            if (++index[axis] < extents[axis]) {
                break;
            }
            from -= strides[axis] * extents[axis];
            index[axis] = 0;
        }
    }
    return numbers;
}

} // namespace

NpyArray parse_npy(std::string_view bytes) {
    if (!bytes.starts_with("\x93NUMPY") || bytes.size() < 12 || bytes[6] < 1 || bytes[6] > 3) {
        refuse("it is not a .npy file");
    }
    const std::size_t start = bytes[6] == 1 ? 10 : 12;
    std::size_t length = 0;
    for (std::size_t at = start; at-- > 8;) {
        length = length << 8 | static_cast<unsigned char>(bytes[at]);
    }
    if (length > bytes.size() - start) {
        refuse("the .npy header is cut short");
    }
    const std::string_view header = bytes.substr(start, length);
    NpyArray array{.shape = read_shape(value_of(header, "shape")), .data = bytes.substr(start + length)};
    read_type(value_of(header, "descr"), array);
    array.fortran_order = value_of(header, "fortran_order").starts_with("True");
    if (array.is_complex) {
        array.shape.push_back(2);
    }
    std::size_t needed = ElementType{array.number}.bytes();
    for (const std::size_t extent : array.shape) {
        if (__builtin_mul_overflow(needed, extent, &needed)) {
            refuse("the .npy header has an impossible shape");
        }
    }
    if (needed != array.data.size()) {
        refuse(fmt::format("the array's shape needs {} bytes, but the file holds {}", needed, array.data.size()));
    }
    return array;
}

std::string row_major_numbers(const NpyArray& array) {
    const std::size_t width = ElementType{array.number}.bytes();
    std::string numbers =
        array.fortran_order ? transposed(array, array.is_complex ? 2 * width : width) : std::string(array.data);
    for (std::size_t at = 0; array.swapped && at < numbers.size(); at += width) {
        std::reverse(&numbers[at], &numbers[at] + width);
    }
    return numbers;
}

std::string npy_header(std::string_view type, std::span<const std::size_t> shape) {
    // Version 1.0, with a header of 118 bytes, which brings the numbers to a multiple of 64.
    const std::string header = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                           std::endian::native == std::endian::little ? '<' : '>', type,
                                           fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
    return std::string("\x93NUMPY\x01\x00\x76\x00", 10) + fmt::format("{:117}\n", header);
}

std::string encode_npy(std::span<const double> numbers, std::size_t width) {
    return npy_header("f8", std::array{numbers.size() / width, width}) +
           std::string(reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes());
}

} // namespace paretune::datasets
