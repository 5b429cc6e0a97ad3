#pragma once

#include "tuner/program/program.hpp"
#include "tuner/program/scope.hpp"

namespace paretune::program {

/// Reads what every kind of program has: `file_keys::common`. The caller has already set `program.file`, chosen the
/// kind of `program.body`, and set `program.dataset` if the body takes one.
void read_common(const Node& root, Scope& scope, Program& program);

/// The file's name without its extension, or the folder's for program.json.
std::string name_from_path(const std::filesystem::path& file);

} // namespace paretune::program
