#include "tuner/program/values.hpp"

#include "datasets/narrow.hpp"
#include "support/error.hpp"

namespace paretune::program {

std::string identity(const Scalar& value) {
    const std::optional<std::int64_t> whole = whole_number(value);
    return whole ? std::to_string(*whole) : to_text(value);
}

std::optional<std::int64_t> whole_number(const Scalar& value) {
    if (const auto* integer = std::get_if<std::int64_t>(&value)) {
        return *integer;
    }
    const std::optional<double> real = to_number(value);
    return real && std::abs(*real) <= 0x1p53 ? datasets::narrow<std::int64_t>(*real) : std::nullopt;
}

std::uint64_t amount(const expression::Expression& formula, const Bindings& values, std::string_view what,
                     std::int64_t least) {
    constexpr std::int64_t most = std::int64_t{1} << 40;
    Scalar value;
    try {
        value = formula.evaluate(values);
    } catch (const InputError& error) {
        throw InputError("{} cannot be computed: {}", what, error.what());
    }
    const std::optional<std::int64_t> whole = whole_number(value);
    if (whole && *whole >= least && *whole <= most) {
        return *whole;
    }
    const std::optional<double> number = to_number(value);
    const std::string stated =
        formula.variables().empty() ? to_text(value) : fmt::format("{} = {}", formula.text(), to_text(value));
    if (number > most) {
        throw InputError("{} is {}, over the limit of 2^40; make it smaller", what, stated);
    }
    const bool divides = formula.text().find('/') != std::string::npos;
    throw InputError("{} is {}, and must be a whole number of at least {}{}", what, stated, least,
                     divides ? "; divide with ceil_div, and check the bounds in the kernel" : "");
}

void check_macro_value(const Scalar& value) {
    if (const std::optional<double> number = to_number(value)) {
        if (!std::isfinite(*number)) {
            throw InputError("{} is not a finite number; give one, or the text INFINITY", *number);
        }
        return;
    }
    const auto& text = std::get<std::string>(value);
    if (text.find_first_of(std::string_view("\n\r\0", 3)) != std::string::npos) {
        throw InputError("a value cannot hold a newline or a zero byte; write it on one line");
    }
    const std::string_view trimmed = std::string_view(text).substr(0, text.find_last_not_of(" \t") + 1);
    if (trimmed.ends_with('\\') || text.find("/*") != std::string::npos) {
        throw InputError("the value \"{}\" would swallow the next line; remove the /* or the final backslash", text);
    }
}

std::vector<std::string> split_options(std::string_view text) {
    std::vector<std::string> words(1);
    bool in_quotes = false;
    for (const char c : text) {
        in_quotes = in_quotes != (c == '"');
        if (in_quotes || static_cast<unsigned char>(c) > ' ') {
            words.back() += c;
        } else {
            words.emplace_back();
        }
    }
    std::erase(words, "");
    return words;
}

} // namespace paretune::program
