#include "support/suggest.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <vector>

namespace paretune {
namespace {

constexpr std::size_t most_listed = 16;

/// Edits between two words, ignoring case and counting a swap of neighbours as one.
std::size_t edit_distance(std::string_view a, std::string_view b) {
    const auto same = [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); };
    std::vector<std::size_t> older(b.size() + 1);
    std::vector<std::size_t> last(b.size() + 1);
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (std::size_t i = 1; i <= a.size(); ++i) {
        older.swap(last);
        last.swap(row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (same(a[i - 1], b[j - 1]) ? 0 : 1)});
            if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1])) {
                row[j] = std::min(row[j], older[j - 2] + 1);
            }
        }
    }
    return row.back();
}

} // namespace

std::string suggest(std::string_view word, std::span<const std::string> choices) {
    if (choices.empty()) {
        return "there is none to choose from";
    }
    word = word.substr(0, 100);
    const auto distance = [&](const std::string& choice) { return edit_distance(word, choice); };
    const std::string& nearest = *std::ranges::min_element(choices, {}, distance);
    if (distance(nearest) <= (word.size() + 1) / 3) {
        return fmt::format("did you mean \"{}\"?", nearest);
    }
    return fmt::format("choose from {}{}", fmt::join(choices.first(std::min(choices.size(), most_listed)), ", "),
                       choices.size() > most_listed ? ", ..." : "");
}

} // namespace paretune
