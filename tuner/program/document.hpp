#pragma once

#include "support/error.hpp"
#include "support/scalar.hpp"

#include <filesystem>
#include <memory>
#include <span>
#include <vector>

namespace paretune::program {

/// A text file without its byte-order mark, and with "\n" for each line end. Throws InputError.
std::string read_text(const std::filesystem::path& file);

/// A JSON value that knows its place, so that each complaint names the file and the path. Members keep their order.
/// Each accessor throws InputError if the value is of another kind.
class Node {
public:
    /// Allows comments, and refuses a repeated key.
    static std::unique_ptr<const Node> parse_file(const std::filesystem::path& file);
    /// `name` stands for the file in messages.
    static std::unique_ptr<const Node> parse_text(std::string name, std::string_view text);

    bool is_null() const { return kind_ == Kind::null; }
    bool is_list() const { return kind_ == Kind::list; }
    bool is_object() const { return kind_ == Kind::object; }
    bool is_text() const { return kind_ == Kind::scalar && std::holds_alternative<std::string>(value_); }
    /// A number written like 2.0, and not like 2 or 1e6.
    bool is_decimal() const { return is_decimal_; }

    const Scalar& scalar() const;
    const std::string& text() const;
    double number() const;
    bool boolean() const;
    std::span<const Node> items() const;
    /// A list's items, or the value alone.
    std::span<const Node> one_or_more() const;
    std::span<const Node> members() const;

    /// Its name in the object that holds it.
    const std::string& key() const { return key_; }
    const Node* find(std::string_view key) const;
    /// `example` shows what to add if the key is missing.
    const Node& require(std::string_view key, std::string_view example) const;
    void allow_only(const std::vector<std::string>& keys) const;

    template <typename... Args>
    [[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) const {
        throw InputError("{}: {}", place(), fmt::format(message, std::forward<Args>(args)...));
    }

    /// Runs `action`, and puts this value's place before any InputError from it.
    decltype(auto) blame(const auto& action) const {
        try {
            return action();
        } catch (const InputError& error) {
            fail("{}", error.what());
        }
    }

private:
    enum class Kind { null, scalar, list, object };
    class Builder;

    /// "file: steps[0].args[2]".
    std::string place() const;
    [[noreturn]] void expected(std::string_view wanted) const;
    void adopt_children();

    Kind kind_ = Kind::null;
    bool is_decimal_ = false;
    Scalar value_;
    /// For the root, the file's name.
    std::string key_;
    std::vector<Node> children_;
    const Node* parent_ = nullptr;
};

} // namespace paretune::program
