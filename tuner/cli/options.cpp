#include "tuner/cli/options.hpp"

#include "repo/store.hpp"

#include <charconv>
#include <cmath>

namespace paretune::cli {

std::filesystem::path Options::store_file() const {
    return store.empty() ? repo::default_store_file() : std::filesystem::path(store);
}

double parse_duration(std::string_view option, std::string_view text) {
    static const std::map<std::string_view, double> units{{"", 1},     {"ms", 1e-3}, {"s", 1},    {"m", 60},
                                                          {"min", 60}, {"h", 3600},  {"d", 86400}};
    double number = 0;
    const char* end = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
    const auto unit = units.find(text.substr(end - text.data()));
    if (unit == units.end() || !std::isfinite(number) || number <= 0) {
        throw InputError("{} {}: not a duration; write a positive number and a unit, as in 500ms, 5s, 10m or 2h",
                         option, text);
    }
    return number * unit->second;
}

} // namespace paretune::cli
