#include "tuner/program/document.hpp"

#include "support/files.hpp"
#include "support/json.hpp"
#include "support/suggest.hpp"

#include <algorithm>
#include <set>

namespace paretune::program {
namespace {

constexpr std::uintmax_t largest_text = 8 << 20;
constexpr std::size_t deepest_nesting = 64;
constexpr std::size_t most_document_values = 500'000;
constexpr std::size_t longest_quotation = 200;

} // namespace

std::string read_text(const std::filesystem::path& file) {
    const std::string bytes = read_file(file, largest_text);
    if (bytes.find('\0') != std::string::npos) {
        throw InputError("{}: it holds zero bytes, so it is UTF-16 or not text; save it as UTF-8", file.string());
    }
    std::string text;
    for (std::size_t at = bytes.starts_with("\xef\xbb\xbf") ? 3 : 0; at < bytes.size(); ++at) {
        if (bytes[at] != '\r' || bytes[at + 1] != '\n') {
            text += bytes[at] == '\r' ? '\n' : bytes[at];
        }
    }
    return text;
}

/// Receives nlohmann's parsing events.
class Node::Builder {
public:
    Builder(Node& root, std::string_view text) : root_(root), text_(text) {}

    bool null() { return add(Kind::null) != nullptr; }
    bool boolean(bool value) { return add_scalar(value); }
    bool number_integer(std::int64_t value) { return add_scalar(value); }
    bool number_unsigned(std::uint64_t value) {
        return std::in_range<std::int64_t>(value) ? add_scalar(static_cast<std::int64_t>(value))
                                                  : add_scalar(static_cast<double>(value));
    }
    bool number_float(double value, const std::string& spelling) {
        return add_scalar(value, spelling.find_first_of("eE") == std::string::npos);
    }
    bool string(std::string& value) { return add_scalar(std::move(value)); }
    static bool binary(Json::binary_t& /*value*/) { return false; }
    bool start_object(std::size_t /*size*/) { return open(Kind::object); }
    bool start_array(std::size_t /*size*/) { return open(Kind::list); }
    bool end_object() { return end_array(); }
    bool end_array() {
        open_.pop_back();
        return true;
    }
    bool key(std::string& name) {
        key_ = std::move(name);
        return true;
    }

    bool parse_error(std::size_t position, const std::string& /*token*/, const Json::exception& error) {
        const std::string_view before = text_.substr(0, std::max<std::size_t>(position, 1) - 1);
        const std::string_view message = error.what();
        const std::size_t dash = message.find(" - ");
        const std::string_view cause = message.substr(dash == std::string::npos ? message.find("] ") + 2 : dash + 3);
        root_.fail("line {}, column {}: not valid JSON: {}{}", std::ranges::count(before, '\n') + 1,
                   before.size() - (before.rfind('\n') + 1) + 1, cause.substr(0, longest_quotation),
                   remedy(before, cause));
    }

private:
    std::string_view remedy(std::string_view before, std::string_view cause) const {
        const std::size_t last = before.find_last_not_of(" \t\n");
        if (last != std::string::npos && before[last] == ',' &&
            (cause.starts_with("unexpected ']'") || cause.starts_with("unexpected '}'"))) {
            return "; remove the comma before it";
        }
        if (cause.starts_with("invalid literal")) {
            return "; write text in plain double quotes, and true, false and null in lower case";
        }
        return cause.find("UTF-8") == std::string::npos ? "" : "; save the file as UTF-8";
    }

    Node* add(Kind kind) {
        if (++values_ > most_document_values) {
            root_.fail("it holds more than {} values; write long lists as expressions", most_document_values);
        }
        Node* node = &root_;
        if (!open_.empty()) {
            node = &open_.back()->children_.emplace_back();
            node->key_ = std::exchange(key_, {});
        }
        node->kind_ = kind;
        return node;
    }

    bool add_scalar(Scalar value, bool is_decimal = false) {
        Node* const node = add(Kind::scalar);
        node->value_ = std::move(value);
        node->is_decimal_ = is_decimal;
        return true;
    }

    bool open(Kind kind) {
        if (open_.size() == deepest_nesting) {
            root_.fail("its brackets nest more than {} deep, which no program needs", deepest_nesting);
        }
        open_.push_back(add(kind));
        return true;
    }

    Node& root_;
    std::string_view text_;
    std::vector<Node*> open_;
    std::string key_;
    std::size_t values_ = 0;
};

std::unique_ptr<const Node> Node::parse_file(const std::filesystem::path& file) {
    return parse_text(file.string(), read_text(file));
}

std::unique_ptr<const Node> Node::parse_text(std::string name, std::string_view text) {
    auto root = std::make_unique<Node>();
    root->key_ = std::move(name);
    Builder builder(*root, text);
    Json::sax_parse(text, &builder, Json::input_format_t::json, /*strict=*/true, /*ignore_comments=*/true);
    root->adopt_children();
    return root;
}

void Node::adopt_children() {
    std::set<std::string_view> keys;
    for (Node& child : children_) {
        child.parent_ = this;
        if (is_object() && !keys.insert(child.key_).second) {
            child.fail("this key is repeated; keep only one");
        }
        child.adopt_children();
    }
}

std::string Node::place() const {
    if (parent_ == nullptr) {
        return key_;
    }
    const bool is_top = parent_->parent_ == nullptr;
    const std::string outer = parent_->place() + (is_top ? ": " : "");
    if (parent_->is_list()) {
        return fmt::format("{}[{}]", outer, this - parent_->children_.data());
    }
    return outer + (is_top ? "" : ".") + key_.substr(0, longest_quotation);
}

void Node::expected(std::string_view wanted) const {
    const std::string found = is_list()     ? "a list"
                              : is_object() ? "an object"
                              : is_null()   ? "null"
                                            : dump(value_).substr(0, longest_quotation);
    fail("expected {}, but found {}", wanted, found);
}

const Scalar& Node::scalar() const {
    if (kind_ != Kind::scalar) {
        expected("a number or a string");
    }
    return value_;
}

const std::string& Node::text() const {
    if (!is_text()) {
        expected("a string");
    }
    return std::get<std::string>(value_);
}

double Node::number() const {
    if (kind_ != Kind::scalar || is_text() || std::holds_alternative<bool>(value_)) {
        expected("a number");
    }
    return *to_number(value_);
}

bool Node::boolean() const {
    if (kind_ != Kind::scalar || !std::holds_alternative<bool>(value_)) {
        expected("true or false");
    }
    return std::get<bool>(value_);
}

std::span<const Node> Node::items() const {
    if (!is_list()) {
        expected("a list in [...]");
    }
    return children_;
}

std::span<const Node> Node::one_or_more() const {
    return is_list() ? items() : std::span(this, 1);
}

std::span<const Node> Node::members() const {
    if (!is_object()) {
        expected("an object in {...}");
    }
    return children_;
}

const Node* Node::find(std::string_view key) const {
    const std::span<const Node> all = members();
    const auto member = std::ranges::find(all, key, &Node::key_);
    return member == all.end() ? nullptr : &*member;
}

const Node& Node::require(std::string_view key, std::string_view example) const {
    const Node* const member = find(key);
    if (member == nullptr) {
        fail(R"("{0}" is missing; add it, as in "{0}": {1})", key, example);
    }
    return *member;
}

void Node::allow_only(const std::vector<std::string>& keys) const {
    for (const Node& member : members()) {
        if (std::ranges::find(keys, member.key_) == keys.end()) {
            member.fail("unknown key; {}", suggest(member.key_, keys));
        }
    }
}

} // namespace paretune::program
