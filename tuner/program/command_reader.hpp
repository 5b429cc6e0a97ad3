#pragma once

#include "tuner/program/document.hpp"
#include "tuner/program/program.hpp"

namespace paretune::program {

bool is_command_program(const Node& root);

Program read_command_program(const Node& root, const std::filesystem::path& file);

/// Reads "reports" and "patterns", and finds the metrics that the file uses without declaring them.
void read_command_metrics(const Node& root, CommandBody& body);

std::string command_recipe(const Program& program, const CommandBody& body);

} // namespace paretune::program
