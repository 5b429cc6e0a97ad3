#pragma once

#include "tuner/program/outline.hpp"

namespace paretune::program {

/// A macro that a source leaves to the build.
struct OpenMacro {
    /// `condition` is read by #if alone, and compared with nothing.
    enum class Use { condition, number, type };
    std::string_view name;
    Use use = Use::condition;
    /// What the source takes if the build gives nothing.
    std::optional<std::int64_t> fallback;
};

/// Those that are defined under their own #ifndef.
Names overridable_macros(const Outline& outline);

/// In order of first use: the names in capitals that nothing defines, Kernel Tuner's block_size_x and its like, and the
/// integers defined under their own #ifndef.
std::vector<OpenMacro> open_macros(const Outline& outline);

/// The value of an integer literal, or of a macro that has one definition, as such a literal.
std::optional<std::int64_t> integer_value(std::string_view word, const Outline& outline);

} // namespace paretune::program
