#pragma once

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "support/suggest.hpp"

#include <algorithm>

// Slow to compile: include this from sources only.

namespace paretune::host {

/// A JSON object of numbers and lists of numbers, which describes a generated dataset. Every fault is an InputError.
class Description {
public:
    Description(const std::filesystem::path& file, const std::vector<std::string>& keys) : file_(file.string()) {
        try {
            object_ = Json::parse(read_file(file, 1 << 16), nullptr, true, true);
        } catch (const Json::exception& error) {
            throw InputError("{}: it is not valid JSON: {}", file_, error.what());
        }
        if (!object_.is_object()) {
            throw InputError("{}: it should hold one JSON object", file_);
        }
        for (const auto& item : object_.items()) {
            if (std::ranges::find(keys, item.key()) == keys.end()) {
                throw InputError("{}: unknown key \"{}\"; {}", file_, item.key(), suggest(item.key(), keys));
            }
        }
    }

    std::optional<double> number(const char* key, double low, double high) const {
        if (!object_.contains(key)) {
            return std::nullopt;
        }
        const Json& value = object_[key];
        if (!value.is_number() || value.get<double>() < low || value.get<double>() > high) {
            refuse(key, fmt::format("a number from {} to {}", low, high));
        }
        return value.get<double>();
    }

    template <std::size_t Count>
    std::optional<std::array<double, Count>> numbers(const char* key) const {
        return object_.contains(key) ? std::optional(row<Count>(key, object_[key], "a list")) : std::nullopt;
    }

    template <std::size_t Count>
    std::vector<std::array<double, Count>> rows(const char* key) const {
        std::vector<std::array<double, Count>> result;
        if (object_.contains(key)) {
            for (const Json& item : object_[key]) {
                result.push_back(row<Count>(key, item, "a list of lists"));
            }
        }
        return result;
    }

    [[noreturn]] void refuse(const char* key, std::string_view wanted) const {
        throw InputError("{}: \"{}\" must be {}", file_, key, wanted);
    }

private:
    template <std::size_t Count>
    std::array<double, Count> row(const char* key, const Json& value, const char* shape) const {
        const auto is_modest = [](const Json& item) { return item.is_number() && std::abs(item.get<double>()) <= 1e5; };
        if (!value.is_array() || value.size() != Count || !std::all_of(value.begin(), value.end(), is_modest)) {
            refuse(key, fmt::format("{} of {} numbers, none beyond 100000", shape, Count));
        }
        return value.get<std::array<double, Count>>();
    }

    std::string file_;
    Json object_;
};

} // namespace paretune::host
