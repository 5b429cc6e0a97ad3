#pragma once

#include <string>
#include <string_view>
#include <vector>

// JSON laid out as a person would write it.

namespace paretune::program {

using Lines = std::vector<std::string>;

std::string in_quotes(std::string_view text);

/// `value` is JSON already, as are the items and members below.
std::string member(std::string_view key, std::string_view value);

/// `brackets` is "[]" or "{}".
std::string one_line(const Lines& items, std::string_view brackets);

/// One item a line, as the value of a top-level key.
std::string block(const Lines& items, std::string_view brackets = "{}");

std::string whole_file(const Lines& members);

} // namespace paretune::program
