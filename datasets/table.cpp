#include "datasets/table.hpp"

#include "datasets/csv_table.hpp"
#include "support/error.hpp"
#include "support/suggest.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <numeric>

namespace paretune::datasets {
namespace {

std::vector<std::size_t> all_columns(std::size_t width) {
    std::vector<std::size_t> columns(width);
    std::iota(columns.begin(), columns.end(), 0);
    return columns;
}

/// 0 unless all of `text` is a number.
std::size_t column_number(std::string_view text) {
    std::size_t number = 0;
    return std::from_chars(text.begin(), text.end(), number).ptr == text.end() ? number : 0;
}

template <typename Number>
double number_at(const char* place, bool swapped) {
    std::array<char, sizeof(Number)> bytes{};
    std::memcpy(bytes.data(), place, bytes.size());
    if (swapped) {
        std::ranges::reverse(bytes);
    }
    return static_cast<double>(std::bit_cast<Number>(bytes));
}

} // namespace

std::vector<std::size_t> find_columns(std::span<const std::string> wanted, std::span<const std::string> headings,
                                      std::size_t width) {
    std::vector<std::size_t> columns;
    for (const std::string_view word : wanted) {
        const auto named = std::ranges::count(headings, word);
        if (named > 1) {
            throw InputError("--columns: {} columns are called \"{}\"; give a number instead", named, word);
        }
        if (named == 1) {
            columns.push_back(std::ranges::find(headings, word) - headings.begin());
            continue;
        }
        const std::size_t first = column_number(word.substr(0, word.find('-')));
        const std::size_t last = column_number(word.substr(word.find('-') + 1));
        if (first == 0 || last < first || last > width) {
            throw InputError("--columns: \"{}\" is no heading, and no number or range within 1-{}{}", word, width,
                             headings.empty() ? "" : "; " + suggest(word, headings));
        }
        if (columns.size() + last - first >= Table::most_columns) {
            throw InputError("--columns: that is over {} columns", Table::most_columns);
        }
        for (std::size_t column = first; column <= last; ++column) {
            columns.push_back(column - 1);
        }
    }
    return columns;
}

Table Table::open(const std::filesystem::path& file, const TableChoice& choice) {
    const MappedFile mapped(file);
    try {
        if (mapped.bytes().starts_with("\x93NUMPY") || file.extension() == ".npy") {
            return {file.string(), mapped, choice};
        }
        return read_csv_table(file.string(), mapped, choice);
    } catch (const InputError& error) {
        throw InputError("{}: {}", file.string(), error.what());
    }
}

Table::Table(std::string name, MappedFile file, const TableChoice& choice)
    : name_(std::move(name)), file_(std::move(file)), array_(parse_npy(file_.bytes())) {
    if (array_.is_complex) {
        throw InputError("it holds complex numbers; save their two parts as columns");
    }
    if (array_.shape.empty() || array_.data.empty()) {
        throw InputError("the array has no rows of numbers");
    }
    if (array_.fortran_order && array_.shape.size() > 2) {
        throw InputError("it has {} axes in Fortran order; save numpy.ascontiguousarray of it", array_.shape.size());
    }
    const std::size_t width = array_.data.size() / ElementType{array_.number}.bytes() / array_.shape[0];
    if (choice.columns.empty() && width > most_columns) {
        throw InputError("it has {} columns, and the limit is {}; transpose it, or choose some with --columns", width,
                         most_columns);
    }
    lay_out(choice.columns.empty() ? all_columns(width) : find_columns(choice.columns, {}, width), width);
}

Table::Table(std::string name, Spool& spool, NumberType number, std::size_t width)
    : name_(std::move(name)), file_(spool.finish()), array_{.number = number, .data = file_.bytes()} {
    lay_out(all_columns(width), width);
}

void Table::lay_out(std::span<const std::size_t> columns, std::size_t stored_width) {
    const std::size_t bytes = ElementType{array_.number}.bytes();
    rows_ = array_.data.size() / bytes / stored_width;
    stride_ = array_.fortran_order ? bytes : bytes * stored_width;
    for (const std::size_t column : columns) {
        offsets_.push_back(column * bytes * (array_.fortran_order ? rows_ : 1));
    }
}

void Table::read(std::size_t first, std::span<double> into) const {
    with_number_type(array_.number, [&]<typename Number>(Number) {
        const char* row = array_.data.data() + first * stride_;
        const bool swapped = array_.swapped;
        for (double* next = into.data(); next != into.data() + into.size(); row += stride_) {
            for (const std::size_t offset : offsets_) {
                *next++ = number_at<Number>(row + offset, swapped);
            }
        }
    });
}

const float* Table::floats() const {
    bool is_ready = array_.number == NumberType::f32 && !array_.swapped && stride_ == width() * sizeof(float) &&
                    std::bit_cast<std::uintptr_t>(array_.data.data()) % alignof(float) == 0;
    for (std::size_t column = 0; column < width(); ++column) {
        is_ready = is_ready && offsets_[column] == column * sizeof(float);
    }
    return is_ready ? reinterpret_cast<const float*>(array_.data.data()) : nullptr;
}

void Table::forget(std::size_t first, std::size_t count) const {
    file_.forget(array_.fortran_order ? array_.data : array_.data.substr(first * stride_, count * stride_));
}

} // namespace paretune::datasets
