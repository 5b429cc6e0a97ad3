#include "tuner/learn/sheet.hpp"

#include <algorithm>
#include <cmath>

namespace paretune::learn {

bool Question::names(const std::string& column) const {
    return column == metric || std::ranges::count(chosen, column) > 0 || std::ranges::count(features, column) > 0;
}

bool Column::is_text() const {
    return std::ranges::any_of(levels, [](const Scalar& level) { return !to_number(level); });
}

Scalar Column::at(std::size_t row) const {
    if (std::isnan(values[row])) {
        return std::string();
    }
    return levels.empty() ? as_scalar(values[row]) : levels[static_cast<std::size_t>(values[row])];
}

double Column::number_at(std::size_t row) const {
    return levels.empty() ? values[row] : to_number(at(row)).value_or(unmeasured);
}

} // namespace paretune::learn
