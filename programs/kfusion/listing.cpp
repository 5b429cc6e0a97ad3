#include "programs/kfusion/listing.hpp"

#include "support/error.hpp"
#include "support/files.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace paretune::kfusion {

namespace {

constexpr std::string_view separators = " \t,";

std::string_view trimmed(std::string_view text) {
    return text.substr(std::min(text.size(), text.find_first_not_of(separators)));
}

} // namespace

std::string_view ListingLine::word() {
    if (at_end()) {
        refuse("too few fields");
    }
    rest_ = trimmed(rest_);
    const std::string_view field = rest_.substr(0, rest_.find_first_of(separators));
    rest_.remove_prefix(field.size());
    return field;
}

double ListingLine::number() {
    const std::string_view field = word();
    double value = 0;
    const auto [end, error] = std::from_chars(field.begin(), field.end(), value);
    if (error != std::errc() || end != field.end() || !std::isfinite(value)) {
        refuse(fmt::format("\"{}\" is not a number", field.substr(0, 40)));
    }
    return value;
}

bool ListingLine::at_end() const {
    return trimmed(rest_).empty() || trimmed(rest_).starts_with('#');
}

void ListingLine::refuse(std::string_view problem) const {
    throw InputError("{}:{}: {}; a line should read \"{}\"", file_.string(), number_, problem, form_);
}

std::string read_listing(const std::filesystem::path& file, std::string_view form,
                         const std::function<void(ListingLine&)>& visit) {
    const std::string content = read_file(file, 256 << 20);
    if (content.find('\0') != std::string::npos) {
        throw InputError("{}: this is UTF-16 or not text at all; save it as UTF-8", file.string());
    }
    std::string_view rest = content;
    rest.remove_prefix(rest.starts_with("\xef\xbb\xbf") ? 3 : 0);
    std::string comments;
    for (std::size_t number = 1; !rest.empty(); ++number) {
        const std::string_view text = rest.substr(0, rest.find_first_of("\r\n"));
        rest.remove_prefix(text.size());
        rest.remove_prefix(std::min<std::size_t>(rest.size(), rest.starts_with("\r\n") ? 2 : 1));
        ListingLine line(file, number, text, form);
        if (line.at_end()) {
            comments += text;
        } else {
            visit(line);
        }
    }
    return comments;
}

} // namespace paretune::kfusion
