#pragma once

#include "tuner/program/outline.hpp"
#include "tuner/program/program.hpp"
#include "tuner/program/scope.hpp"

namespace paretune::program {

Program read_kernel_program(const Node& root, const std::filesystem::path& file);

// Its parts.

/// Reads "buffers", with the tolerances and expected files that "verify" gives them.
std::vector<Buffer> read_buffers(const Node& root, Scope& scope, const std::filesystem::path& folder);

/// Reads a list of steps, and checks each against its kernel's signature.
std::vector<Step> read_steps(const Node& list, Scope& scope, std::span<const Buffer> buffers, const Outline& outline);

/// `tolerance`, with whichever of "rtol" and "atol" the object states.
Tolerance read_tolerance(const Node& node, Tolerance tolerance);

std::size_t buffer_index(const Node& place, std::string_view name, std::span<const Buffer> buffers);

/// `others` are further words that may stand here, for the suggestion.
datasets::ElementType read_type(const Node& place, std::string_view name, std::vector<std::string> others = {});

std::string kernel_fingerprint(const Program& program, const KernelBody& body);

} // namespace paretune::program
