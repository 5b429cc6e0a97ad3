#include "tuner/recorded/cells.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

namespace paretune::recorded {
namespace {

template <typename Number>
std::optional<Number> parse(std::string_view text) {
    Number number{};
    const auto [end, error] = std::from_chars(text.begin() + (text.starts_with('+') ? 1 : 0), text.end(), number);
    return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

} // namespace

std::string folded(std::string_view text) {
    std::string result;
    for (const unsigned char byte : text) {
        if (byte > 127 || std::isalnum(byte) != 0) {
            result += static_cast<char>(std::tolower(byte));
        }
    }
    return result;
}

void PointDoubt::see(std::string_view cell, std::size_t line) {
    if (cell.empty() || cell.find_first_not_of("0123456789.") != std::string_view::npos) {
        return;
    }
    const std::size_t point = cell.find('.');
    if (point == std::string_view::npos && cell.size() <= 3) {
        has_small_integer_ = true;
    } else if (point < 1 || point > 3 || cell.size() != point + 4 || cell[0] == '0') {
        is_settled_ = true;
    } else if (!grouped_) {
        grouped_.emplace(cell, line);
    }
}

std::optional<std::pair<std::string, std::size_t>> PointDoubt::doubtful() const {
    return has_small_integer_ && !is_settled_ ? grouped_ : std::nullopt;
}

std::optional<double> NumberReader::number(std::string_view cell) {
    std::string text(cell);
    if (allows_comma_) {
        std::ranges::replace(text, ',', '.');
    }
    const std::optional<double> result = parse<double>(text);
    if (result && text.find('.') != std::string::npos) {
        (text == cell ? with_point_ : with_comma_) = cell;
    }
    return result;
}

std::vector<Scalar> NumberReader::values(const std::vector<std::string>& cells) {
    const bool all_whole = std::ranges::all_of(cells, [&](const std::string& cell) {
        const double real = number(cell).value_or(0);
        return !std::isfinite(real) || parse<std::int64_t>(cell) ||
               (real == std::trunc(real) && std::abs(real) < 0x1p53);
    });
    std::vector<Scalar> result;
    for (const std::string& cell : cells) {
        const std::optional<double> real = number(cell);
        const bool is_number = real && std::isfinite(*real);
        if (is_number && all_whole) {
            result.emplace_back(parse<std::int64_t>(cell).value_or(std::llround(*real)));
        } else if (is_number) {
            result.emplace_back(*real);
        } else if (std::isalpha(static_cast<unsigned char>(cell[0])) != 0 &&
                   (folded(cell) == "true" || folded(cell) == "false")) {
            result.emplace_back(folded(cell) == "true");
        } else {
            result.emplace_back(cell);
        }
    }
    return result;
}

std::optional<std::pair<std::string, std::string>> NumberReader::clash() const {
    return with_point_.empty() || with_comma_.empty() ? std::nullopt
                                                      : std::optional(std::pair(with_point_, with_comma_));
}

} // namespace paretune::recorded
