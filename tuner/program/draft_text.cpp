#include "tuner/program/draft_text.hpp"

#include "support/json.hpp"

#include <fmt/format.h>

namespace paretune::program {

std::string in_quotes(std::string_view text) {
    return dump(Json(text));
}

std::string member(std::string_view key, std::string_view value) {
    return fmt::format("{}: {}", in_quotes(key), value);
}

std::string one_line(const Lines& items, std::string_view brackets) {
    return fmt::format("{}{}{}", brackets[0], fmt::join(items, ", "), brackets[1]);
}

std::string block(const Lines& items, std::string_view brackets) {
    return items.empty() ? std::string(brackets)
                         : fmt::format("{}\n    {}\n  {}", brackets[0], fmt::join(items, ",\n    "), brackets[1]);
}

std::string whole_file(const Lines& members) {
    return fmt::format("{{\n  {}\n}}\n", fmt::join(members, ",\n  "));
}

} // namespace paretune::program
