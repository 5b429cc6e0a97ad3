#pragma once

#include "tuner/program/document.hpp"
#include "tuner/program/program.hpp"

namespace paretune::program {

/// The flag parameters that an entry such as `"FLAGS": {"catalogue": "gcc"}` stands for: FLAGS_level, FLAGS_lto and so
/// on, cut down to what the compiler accepts. Each one's first value leaves it out. `root` is the file that holds the
/// entry, and `program` needs only its file and the kind of its body. Throws InputError.
std::vector<space::Parameter> expand_catalogue(const Node& entry, const Node& root, const Program& program);

/// Throws InputError if loading this program file would start anything but a compiler from the PATH.
void require_installed_compilers(const Node& root);

} // namespace paretune::program
