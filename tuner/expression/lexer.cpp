#include "tuner/expression/lexer.hpp"

#include "support/error.hpp"
#include "tuner/expression/tree.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace paretune::expression {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t max_text = 1 << 20;

constexpr std::array keywords{"and"sv, "or"sv, "not"sv, "in"sv, "if"sv, "else"sv, "for"sv};
constexpr std::array pairs{"**"sv, "//"sv, "<<"sv, ">>"sv, "<="sv, ">="sv, "=="sv, "!="sv};

struct Habit {
    std::string_view text;
    std::string_view remedy;
};

constexpr auto habits = std::to_array<Habit>({
    {"&&", "write \"and\""},
    {"||", "write \"or\""},
    {"!", "write \"not\""},
    {"?", "write \"A if CONDITION else B\""},
    {"=<", "write \"<=\""},
    {"=>", "write \">=\""},
    {"=", "compare with \"==\""},
    {"<>", "write \"!=\""},
    {"≤", "write \"<=\""},
    {"≥", "write \">=\""},
    {"≠", "write \"!=\""},
    {"×", "write \"*\""},
    {"−", "write a plain \"-\""},
    {"–", "write a plain \"-\""},
    {"‘", "write plain quotes"},
    {"“", "write plain quotes"},
    {"\u00a0", "this is a non-breaking space, so write a plain one"},
    {";", "give one expression, without a semicolon"},
    {"$", "write the bare name"},
});

bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

bool is_word(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

class Lexer {
public:
    explicit Lexer(std::string_view text) : text_(text) {}

    Token next() {
        while (std::isspace(static_cast<unsigned char>(peek())) != 0 || peek() == '#') {
            at_ = peek() == '#' ? std::min(text_.find('\n', at_), text_.size()) : at_ + 1;
        }
        start_ = at_;
        if (at_ == text_.size()) {
            return token(Token::Type::end);
        }
        if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) {
            return number();
        }
        if (is_word(peek())) {
            return word();
        }
        return peek() == '\'' || peek() == '"' ? string() : symbol();
    }

private:
    char peek(std::size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }
    std::string_view taken() const { return text_.substr(start_, at_ - start_); }
    Token token(Token::Type type, Scalar literal = {}) const { return {type, taken(), start_, std::move(literal)}; }
    [[noreturn]] void fail(std::string_view fault) const { refuse(text_, start_, fault); }

    Token word() {
        while (is_word(peek())) {
            ++at_;
        }
        if (taken() == "True" || taken() == "False") {
            return token(Token::Type::literal, taken() == "True");
        }
        if (taken() == "f" && (peek() == '\'' || peek() == '"')) {
            fail("f-strings are not supported; write 'text' + str(x)");
        }
        return token(std::ranges::count(keywords, taken()) > 0 ? Token::Type::symbol : Token::Type::name);
    }

    /// Appends digits, which single underscores may separate, to `digits_`.
    void digits(int base) {
        const auto counts = [&](char letter) {
            return base == 16 ? std::isxdigit(static_cast<unsigned char>(letter)) != 0 : is_digit(letter);
        };
        while (counts(peek()) || (peek() == '_' && is_word(text_[at_ - 1]) && counts(peek(1)))) {
            at_ += peek() == '_' ? 1 : 0;
            digits_ += text_[at_++];
        }
    }

    Token number() {
        const int prefix = peek() == '0' ? std::tolower(static_cast<unsigned char>(peek(1))) : 0;
        const int base = prefix == 'x' ? 16 : prefix == 'o' ? 8 : prefix == 'b' ? 2 : 10;
        at_ += base == 10 ? 0 : 2;
        digits_.clear();
        digits(base);
        const std::size_t whole_part = digits_.size();
        if (base == 10 && peek() == '.') {
            digits_ += text_[at_++];
            digits(base);
        }
        const std::size_t sign = peek(1) == '+' || peek(1) == '-' ? 1 : 0;
        if (base == 10 && (peek() == 'e' || peek() == 'E') && is_digit(peek(1 + sign))) {
            digits_ += text_.substr(at_, 1 + sign);
            at_ += 1 + sign;
            digits(base);
        }
        const auto follows = [&](std::string_view keyword) { return text_.substr(at_).starts_with(keyword); };
        if (is_word(peek()) && std::ranges::none_of(keywords, follows)) {
            fail("a number takes no suffix; leave it out, or write \"*\" to multiply");
        }
        const char* end = digits_.data() + digits_.size();
        if (digits_.size() > whole_part) {
            double real = 0;
            if (std::from_chars(digits_.data(), end, real).ec != std::errc{}) {
                fail("this number is outside the range of a float");
            }
            return token(Token::Type::literal, real);
        }
        std::int64_t whole = 0;
        const auto [stop, error] = std::from_chars(digits_.data(), end, whole, base);
        if (error == std::errc::result_out_of_range) {
            fail("this integer overflows 64 bits");
        }
        if (error != std::errc{} || stop != end) {
            fail(fmt::format("this is not a number in base {}", base));
        }
        if (base == 10 && digits_[0] == '0' && whole != 0) {
            fail("an integer cannot start with 0; leave it out, or write 0o for octal");
        }
        return token(Token::Type::literal, whole);
    }

    Token string() {
        const char mark = text_[at_++];
        std::string content;
        for (; peek() != mark; ++at_) {
            if (at_ >= text_.size()) {
                fail("this string has no closing quote");
            }
            if (peek() != '\\') {
                content += peek();
                continue;
            }
            const std::size_t escape = "\\'\"ntr"sv.find(peek(1));
            if (escape == std::string_view::npos) {
                refuse(text_, at_, R"(unknown escape; a string may hold \\, \', \", \n, \t and \r)");
            }
            content += "\\'\"\n\t\r"[escape];
            ++at_;
        }
        ++at_;
        return token(Token::Type::literal, std::move(content));
    }

    Token symbol() {
        const std::string_view rest = text_.substr(at_);
        if (std::ranges::count(pairs, rest.substr(0, 2)) > 0) {
            at_ += 2;
            return token(Token::Type::symbol);
        }
        for (const Habit& habit : habits) {
            if (rest.starts_with(habit.text)) {
                fail(fmt::format("\"{}\" is not Python; {}", habit.text, habit.remedy));
            }
        }
        if ("+-*/%&|^~<>()[]{},:."sv.find(peek()) == std::string_view::npos) {
            fail("this character has no meaning in an expression");
        }
        ++at_;
        return token(Token::Type::symbol);
    }

    std::string_view text_;
    std::size_t start_ = 0;
    std::size_t at_ = 0;
    std::string digits_;
};

} // namespace

std::vector<Token> tokenize(std::string_view text) {
    if (text.size() > max_text) {
        throw InputError("an expression may be at most {} bytes long: {}", max_text, excerpt(text));
    }
    Lexer lexer(text);
    std::vector<Token> tokens;
    do {
        tokens.push_back(lexer.next());
    } while (tokens.back().type != Token::Type::end);
    return tokens;
}

std::string excerpt(std::string_view text, std::size_t position) {
    constexpr std::size_t width = 200;
    const std::size_t begin = text.size() <= width ? 0 : position - std::min(position, width / 2);
    return fmt::format("\"{}{}{}\"", begin > 0 ? "..." : "", text.substr(begin, width),
                       begin + width < text.size() ? "..." : "");
}

void refuse(std::string_view text, std::size_t position, std::string_view fault) {
    throw InputError("{}, column {}: {}", excerpt(text, position), position + 1, fault);
}

} // namespace paretune::expression
