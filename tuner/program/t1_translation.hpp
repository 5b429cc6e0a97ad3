#pragma once

#include "tuner/program/document.hpp"
#include "tuner/program/program.hpp"

namespace paretune::program {

/// Null for a member that is missing or null, and for any member of what is no object.
const Node* t1_member(const Node* object, std::string_view key);

/// Empty for a member that is missing or no string.
std::string t1_text(const Node* object, std::string_view key);

/// Null if the file has none.
const Node* t1_kernel(const Node& root);

/// A program file that does what the T1 file asks. `space` is what has been read of it already. Paths are written
/// relative to `folder`. Throws InputError.
std::string translate_t1(const Node& root, const Program& space, const std::filesystem::path& folder,
                         std::vector<std::string>& notes);

} // namespace paretune::program
