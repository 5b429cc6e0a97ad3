#include "repo/sync/fields.hpp"

#include "repo/sync/checks.hpp"

namespace paretune::sync {

Parser::Parser() {
    if (parser_.allocate(1024, deepest_nesting + 1) != simdjson::SUCCESS) {
        throw std::bad_alloc();
    }
}

Element Parser::parse(const std::string& json) {
    Element root;
    const simdjson::error_code error = parser_.parse(json).get(root);
    if (error == simdjson::DEPTH_ERROR) {
        throw Refusal(status::malformed, fmt::format("the JSON is nested more than {} deep", deepest_nesting));
    }
    if (error != simdjson::SUCCESS) {
        throw Refusal(status::malformed, fmt::format("this is not valid JSON: {}", simdjson::error_message(error)));
    }
    return root;
}

std::string read_hex(Element element, std::string_view name, std::size_t digits) {
    const auto text = read_as<std::string_view>(element, name, "text");
    if (text.size() != digits || !is_hex(text)) {
        throw Refusal(status::malformed, fmt::format("\"{}\" takes {} lower-case hexadecimal digits", name, digits));
    }
    return std::string(text);
}

Element Fields::take(std::string_view key) {
    Element value;
    if (object_.at_key(key).get(value) != simdjson::SUCCESS) {
        throw Refusal(status::malformed, fmt::format(R"("{}" lacks "{}")", name_, key));
    }
    ++taken_;
    return value;
}

simdjson::dom::array Fields::list(std::string_view key, std::size_t most) {
    const auto items = read_as<simdjson::dom::array>(take(key), key, "a list");
    if (items.size() > most) {
        throw Refusal(status::too_large, fmt::format("\"{}\" may have at most {} elements", key, most));
    }
    return items;
}

std::vector<std::string> Fields::ids(std::string_view key, std::size_t most) {
    std::vector<std::string> all;
    for (const Element id : list(key, most)) {
        all.push_back(read_hex(id, key, id_digits));
    }
    return all;
}

void Fields::finish() const {
    if (object_.size() != taken_) {
        throw Refusal(status::malformed, fmt::format("\"{}\" has an unknown or repeated member", name_));
    }
}

} // namespace paretune::sync
