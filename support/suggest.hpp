#pragma once

#include <span>
#include <string>
#include <string_view>

namespace paretune {

/// The remedy for an unknown word: `did you mean "x"?` if one choice is close, otherwise the list of choices.
std::string suggest(std::string_view word, std::span<const std::string> choices);

} // namespace paretune
