#pragma once

#include "repo/sync/messages.hpp"

#include <simdjson.h>

// Reading JSON that anyone may have written. Every fault is a Refusal. Slow to compile: for the two readers only.

namespace paretune::sync {

using Element = simdjson::dom::element;

/// Owns what its elements point to.
class Parser {
public:
    Parser();
    Element parse(const std::string& json);

private:
    simdjson::dom::parser parser_;
};

template <typename T>
T read_as(Element element, std::string_view name, std::string_view kind) {
    T value{};
    if (element.get(value) != simdjson::SUCCESS) {
        throw Refusal(status::malformed, fmt::format("\"{:.40}\" must be {}", name, kind));
    }
    return value;
}

std::string read_hex(Element element, std::string_view name, std::size_t digits);

/// The members of one object.
class Fields {
public:
    Fields(Element element, std::string_view name)
        : object_(read_as<simdjson::dom::object>(element, name, "an object")), name_(name) {}

    bool has(std::string_view key) const { return object_.at_key(key).error() == simdjson::SUCCESS; }
    Element take(std::string_view key);

    std::string text(std::string_view key) { return std::string(read_as<std::string_view>(take(key), key, "text")); }
    std::string hex(std::string_view key, std::size_t digits) { return read_hex(take(key), key, digits); }
    std::int64_t whole(std::string_view key) { return read_as<std::int64_t>(take(key), key, "a whole number"); }
    std::size_t count(std::string_view key) { return read_as<std::uint64_t>(take(key), key, "a count"); }
    bool flag(std::string_view key) { return read_as<bool>(take(key), key, "true or false"); }
    simdjson::dom::array list(std::string_view key, std::size_t most);
    std::vector<std::string> ids(std::string_view key, std::size_t most);

    /// Refuses an object with more members than were taken.
    void finish() const;

private:
    simdjson::dom::object object_;
    std::string_view name_;
    std::size_t taken_ = 0;
};

} // namespace paretune::sync
