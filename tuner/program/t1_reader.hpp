#pragma once

#include "tuner/program/document.hpp"
#include "tuner/program/program.hpp"

// T1 is the input format of Kernel Tuner and KTT. Keys that are not needed are ignored.

namespace paretune::program {

bool is_t1(const Node& root);

/// The program that the file's translation gives. If its kernel cannot be run, because it is CUDA or for any other
/// reason, that is only its search space, whose body says why.
Program read_t1(const Node& root, const std::filesystem::path& file);

/// The translation itself, as the text of a program file that is to lie in `folder`. Throws InputError.
std::string t1_as_program_file(const std::filesystem::path& file, const std::filesystem::path& folder,
                               std::vector<std::string>& notes);

} // namespace paretune::program
