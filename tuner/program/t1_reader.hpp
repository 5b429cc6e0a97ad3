#pragma once

#include "tuner/program/document.hpp"
#include "tuner/program/program.hpp"

namespace paretune::program {

bool is_t1(const Node& root);

/// The search space of a T1 file, the input format of Kernel Tuner and KTT. Keys that it does not need are ignored.
Program read_t1(const Node& root, const std::filesystem::path& file);

} // namespace paretune::program
