#pragma once

#include "support/error.hpp"
#include "support/json.hpp"
#include "support/suggest.hpp"

#include <algorithm>

// Slow to compile: include this from sources only.

namespace paretune::network {

/// A JSON value that knows its place, so that each complaint names the file and the path. It throws InputError.
class Field {
public:
    Field(const Json& value, std::string file, std::string path = "")
        : value_(&value), file_(std::move(file)), path_(std::move(path)) {}

    const Json& json() const { return *value_; }
    std::string place() const { return path_.empty() ? file_ : file_ + ": " + path_; }
    [[noreturn]] void fail(std::string_view message) const { throw InputError("{}: {}", place(), message); }

    std::optional<Field> find(const std::string& key) const {
        expect(value_->is_object(), "an object, in braces");
        if (!value_->contains(key)) {
            return std::nullopt;
        }
        return Field((*value_)[key], file_, path_.empty() ? key : path_ + "." + key);
    }

    Field require(const std::string& key, std::string_view example) const {
        const std::optional<Field> member = find(key);
        if (!member) {
            fail(fmt::format(R"("{0}" is missing; add it, as in "{0}": {1})", key, example));
        }
        return *member;
    }

    void allow_only(const std::vector<std::string>& keys) const {
        expect(value_->is_object(), "an object, in braces");
        for (const auto& member : value_->items()) {
            if (std::ranges::count(keys, member.key()) == 0) {
                fail(fmt::format(R"(unknown key "{}"; {})", member.key(), suggest(member.key(), keys)));
            }
        }
    }

    std::vector<Field> items(std::size_t least, std::size_t most) const {
        expect(value_->is_array() && value_->size() >= least && value_->size() <= most,
               least == most ? fmt::format("a list of {}", least) : fmt::format("a list of {} to {}", least, most));
        std::vector<Field> fields;
        for (const Json& item : *value_) {
            fields.emplace_back(item, file_, fmt::format("{}[{}]", path_, fields.size()));
        }
        return fields;
    }

    std::string text() const {
        expect(value_->is_string(), "text, in quotes");
        return value_->get<std::string>();
    }

    bool boolean() const {
        expect(value_->is_boolean(), "true or false");
        return value_->get<bool>();
    }

    /// Which of the `choices` it is.
    std::size_t choice(const std::vector<std::string>& choices) const {
        const auto found = std::ranges::find(choices, text());
        if (found == choices.end()) {
            fail(fmt::format(R"("{}" is not known here; {})", text(), suggest(text(), choices)));
        }
        return found - choices.begin();
    }

    template <typename Number>
    Number number(double low, double high) const {
        constexpr bool is_whole = std::is_integral_v<Number>;
        const double value = value_->is_number() ? value_->get<double>() : std::nan("");
        expect(value >= low && value <= high && (!is_whole || value == std::floor(value)),
               fmt::format("a {}number from {} to {}", is_whole ? "whole " : "", low, high));
        return static_cast<Number>(value);
    }

    /// Leaves `into` as it is if the key is missing.
    template <typename Number>
    void read(const std::string& key, Number& into, double low, double high) const {
        if (const std::optional<Field> member = find(key)) {
            into = member->number<Number>(low, high);
        }
    }

private:
    void expect(bool holds, std::string_view wanted) const {
        if (!holds) {
            fail(fmt::format("it must be {}", wanted));
        }
    }

    const Json* value_;
    std::string file_;
    std::string path_;
};

} // namespace paretune::network
