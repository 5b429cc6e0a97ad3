#pragma once

#include <string>

namespace paretune::cli {

/// Results go by their program's name, so the program itself need not be at hand. `word` is that name, or else the
/// program's file or folder. Throws InputError.
std::string program_name(const std::string& word);

} // namespace paretune::cli
