#pragma once

#include "tuner/learn/sheet.hpp"

namespace paretune::learn {

/// Reads a table whose inputs come first, and then either one time for each row's choice or a time for each choice.
/// Sets what `question` leaves open. Nothing for a table that `export` wrote. Throws InputError.
std::optional<Sheet> csv_sheet(const std::string& name, std::string_view text, Question& question);

} // namespace paretune::learn
