#include "tuner/learn/c_text.hpp"

#include <fmt/format.h>

#include <cctype>

namespace paretune::learn {
namespace {

/// Keywords of either language, and the macros that compilers and the usual headers define.
constexpr std::string_view reserved =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class compl"
    " concept const consteval constexpr constinit const_cast continue co_await co_return co_yield decltype default"
    " delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int long"
    " mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register"
    " reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct switch"
    " template this thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned using"
    " virtual void volatile wchar_t while xor xor_eq"
    " BUFSIZ EOF I INFINITY NAN NDEBUG NULL assert complex errno i386 linux offsetof stderr stdin stdout unix ";

} // namespace

std::string c_string(std::string_view text) {
    std::string literal = "\"";
    for (const unsigned char byte : text) {
        if (byte == '"' || byte == '\\' || byte == '?') {
            literal += '\\';
        }
        literal += byte < ' ' || byte > '~' || byte == '$' ? fmt::format("\\{:03o}", byte)
                                                           : std::string(1, static_cast<char>(byte));
    }
    return literal + '"';
}

std::string c_double(double value) {
    const std::string text = fmt::format("{}", value);
    return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

const std::string& Identifiers::of(const std::string& name) {
    const auto [entry, is_new] = given_.try_emplace(name);
    if (is_new) {
        std::string word;
        for (const unsigned char byte : name.substr(0, 60)) {
            if (byte < 128 && std::isalnum(byte) != 0) {
                word += static_cast<char>(byte);
            } else if (!word.empty() && word.back() != '_') {
                word += '_';
            }
        }
        word.erase(word.find_last_not_of('_') + 1);
        word.insert(0, word.empty() || std::isdigit(static_cast<unsigned char>(word[0])) != 0 ? "x" : "");
        entry->second = reserved.find(' ' + word + ' ') == std::string_view::npos ? word : word + '_';
        for (int number = 2; !taken_.insert(entry->second).second; ++number) {
            entry->second = fmt::format("{}_{}", word, number);
        }
    }
    return entry->second;
}

} // namespace paretune::learn
