#include "tuner/exchange/json_stream.hpp"

#include "support/error.hpp"

#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace paretune::exchange {
namespace {

constexpr std::size_t deepest_nesting = 64;
constexpr std::size_t most_values = 1'000'000;
constexpr std::size_t longest_entry = 32 << 20;

/// The stream that RapidJSON asks for, whence the names.
class Bytes {
public:
    using Ch = char;

    Bytes(const std::string& name, const ByteSource& source) : name_(name), source_(source) {
        refill();
        if (std::string_view(next_, end_).starts_with("\xEF\xBB\xBF")) {
            Take(), Take(), Take();
        }
    }

    char Peek() const { return *next_; }
    char Take() {
        const char byte = *next_;
        if (++next_ >= end_) [[unlikely]] {
            refill();
        }
        return byte;
    }
    std::size_t Tell() const { return passed_ + (next_ - buffer_.data()); }
    // Only parsing in place calls these.
    static char* PutBegin() { return nullptr; }
    static void Put(char /*byte*/) {}
    static std::size_t PutEnd(char* /*begin*/) { return 0; }

    bool is_at_end() const { return next_ == end_; }
    void start_entry() { entry_start_ = Tell(); }

    [[noreturn]] void fail(std::string_view problem) const {
        throw InputError("{}, line {}: {}", name_, lines_ + std::count(buffer_.data(), next_, '\n'), problem);
    }

private:
    [[gnu::noinline]] void refill() {
        next_ = end_;
        if (Tell() - entry_start_ > longest_entry) {
            fail(fmt::format("more than {} MiB without a result, which no result file has", longest_entry >> 20));
        }
        lines_ += std::count(buffer_.data(), end_, '\n');
        passed_ = Tell();
        next_ = end_ = buffer_.data();
        end_ += source_({buffer_.data(), buffer_.size() - 1});
        *end_ = '\0';
    }

    const std::string& name_;
    const ByteSource& source_;
    std::vector<char> buffer_ = std::vector<char>(1 << 16);
    char* end_ = buffer_.data();
    const char* next_ = end_;
    std::size_t passed_ = 0;
    std::size_t lines_ = 1;
    std::size_t entry_start_ = 0;
};

/// Receives RapidJSON's events. Each entry is built over the one before, so that reading allocates next to nothing.
class Builder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Builder> {
public:
    Builder(Bytes& bytes, const ListChooser& choose) : bytes_(bytes), choose_(choose) {}

    bool Null() { return add(Value::Kind::null), finish(); }
    bool Bool(bool truth) { return add(Value::Kind::scalar).scalar = truth, finish(); }
    bool RawNumber(const char* digits, rapidjson::SizeType size, bool /*copy*/) {
        Scalar& scalar = add(Value::Kind::scalar).scalar;
        const char* const end = digits + size;
        std::int64_t whole = 0;
        double real = NAN;
        if (const auto [stop, error] = std::from_chars(digits, end, whole); stop == end && error == std::errc()) {
            scalar = whole;
        } else {
            std::from_chars(digits, end, real);
            scalar = real;
        }
        // A number at the very end may have lost digits.
        return !bytes_.is_at_end() && finish();
    }
    bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) {
        Scalar& scalar = add(Value::Kind::scalar).scalar;
        if (auto* const held = std::get_if<std::string>(&scalar)) {
            held->assign(text, size);
        } else {
            scalar.emplace<std::string>(text, size);
        }
        return finish();
    }
    bool Key(const char* text, rapidjson::SizeType size, bool /*copy*/) {
        key_.assign(text, size);
        return true;
    }
    bool StartObject() { return open(Value::Kind::object); }
    bool StartArray() { return open(Value::Kind::list); }
    bool EndObject(rapidjson::SizeType /*size*/) { return close(); }
    bool EndArray(rapidjson::SizeType /*size*/) { return close(); }

    /// Whether nothing but the chosen list's end is missing, if the file stops here.
    bool may_stop() const { return read_ || (has_read_list_ && open_.size() == 1); }
    bool is_in_entry() const { return read_ && (open_.size() > list_depth_ || !key_.empty()); }

    Value take_head() {
        for (; !open_.empty(); open_.pop_back()) {
            open_.back().value->children.resize(open_.back().used);
        }
        return std::move(head_);
    }

private:
    struct Open {
        Value* value;
        std::size_t used = 0;
    };

    bool is_at_entry() const { return read_ && open_.size() == list_depth_; }

    Value& add(Value::Kind kind) {
        if (++values_ > most_values) {
            bytes_.fail(fmt::format("more than {} values without a result, which no result file has", most_values));
        }
        Value* value = open_.empty() ? &head_ : &entry_;
        if (!open_.empty() && !is_at_entry()) {
            auto& [parent, used] = open_.back();
            value = used < parent->children.size() ? &parent->children[used] : &parent->children.emplace_back();
            ++used;
        }
        value->kind = kind;
        value->key.swap(key_);
        key_.clear();
        if (kind == Value::Kind::null || kind == Value::Kind::scalar) {
            value->children.clear();
        }
        return *value;
    }

    bool open(Value::Kind kind) {
        if (open_.size() == deepest_nesting) {
            bytes_.fail(fmt::format("brackets nest more than {} deep, which no result file needs", deepest_nesting));
        }
        const bool is_top =
            open_.empty() ? kind == Value::Kind::list : open_.size() == 1 && !read_ && head_.is_object();
        Value& value = add(kind);
        open_.push_back({&value});
        if (is_top && choose_) {
            read_ = choose_(head_, value.key);
            list_depth_ = open_.size();
        }
        return true;
    }

    bool close() {
        if (is_at_entry()) {
            read_ = nullptr;
            has_read_list_ = true;
        }
        open_.back().value->children.resize(open_.back().used);
        open_.pop_back();
        return finish();
    }

    bool finish() {
        if (is_at_entry()) {
            try {
                read_(entry_);
            } catch (const InputError& error) {
                bytes_.fail(error.what());
            }
            bytes_.start_entry();
            values_ = 0;
        }
        return true;
    }

    Bytes& bytes_;
    const ListChooser& choose_;
    EntryReader read_;
    std::size_t list_depth_ = 0;
    bool has_read_list_ = false;
    Value head_;
    Value entry_;
    std::vector<Open> open_;
    std::string key_;
    std::size_t values_ = 0;
};

} // namespace

const Value& Value::operator[](std::string_view name) const {
    static const Value missing;
    const auto member = std::ranges::find(children, name, &Value::key);
    return member == children.end() ? missing : *member;
}

std::optional<double> Value::number() const {
    return kind != Kind::scalar || std::holds_alternative<bool>(scalar) ? std::nullopt : to_number(scalar);
}

std::string_view Value::text() const {
    const auto* const held = kind == Kind::scalar ? std::get_if<std::string>(&scalar) : nullptr;
    return held == nullptr ? std::string_view() : *held;
}

std::span<const Value> Value::one_or_more() const {
    return kind == Kind::list ? std::span(children) : std::span(this, is_null() ? 0 : 1);
}

Scalar Value::as_scalar() const {
    if (kind == Kind::scalar) {
        // The store's JSON has no way to write the numbers that are not finite.
        return std::isfinite(number().value_or(0)) ? scalar : to_text(scalar);
    }
    std::string items;
    for (const Value& child : children) {
        items += (items.empty() ? "" : ", ") + to_text(child.as_scalar());
    }
    return is_null() ? "None" : "(" + items + ")";
}

ByteSource bytes_of(std::string_view text) {
    return [text](std::span<char> buffer) mutable {
        const std::size_t size = text.copy(buffer.data(), buffer.size());
        text.remove_prefix(size);
        return size;
    };
}

Scan scan_json(const std::string& name, const ByteSource& source, const ListChooser& choose) {
    constexpr unsigned flags = rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseNanAndInfFlag |
                               rapidjson::kParseCommentsFlag | rapidjson::kParseTrailingCommasFlag;
    Bytes bytes(name, source);
    Builder builder(bytes, choose);
    const rapidjson::ParseResult parsed = rapidjson::Reader().Parse<flags>(bytes, builder);
    if (!bytes.is_at_end()) {
        bytes.fail(bytes.Peek() == '\0' ? "a zero byte, so it is damaged or not UTF-8; save it as UTF-8"
                                        : fmt::format("not valid JSON: {}", GetParseError_En(parsed.Code())));
    }
    if (parsed.IsError() && !builder.may_stop()) {
        bytes.fail("the JSON stops short; copy the file again");
    }
    Scan scan{.is_cut = parsed.IsError(), .lost_entry = parsed.IsError() && builder.is_in_entry()};
    scan.head = builder.take_head();
    return scan;
}

} // namespace paretune::exchange
