#pragma once

#include "tuner/program/workload.hpp"

namespace paretune::program {

using Arguments = std::vector<std::string>;

/// What the placeholders that are neither parameters nor sizes stand for. By default each stands for itself.
struct Places {
    std::string exe = "{exe}";
    std::string scratch = "{scratch}";
    std::string dataset = "{dataset}";
};

/// One configuration's commands on one workload.
struct CommandPlan {
    std::vector<Arguments> build;
    Arguments run;
    std::map<std::string, std::string> environment;
    /// One for each of the body's `outputs`.
    std::vector<std::string> outputs;
};

/// Only {NAME} is a placeholder. {{ and }} are braces, and so are single ones around anything else. Throws InputError.
Template parse_template(std::string_view text);

CommandPlan plan_command(const Program& program, const Workload& workload, const Bindings& config,
                         const Places& places = {});

/// How many cores a run may use, if the file limits them. Throws InputError.
std::optional<std::size_t> plan_cores(const Program& program, const Workload& workload, const Bindings& config);

bool uses(const CommandTemplate& command, std::string_view placeholder);
/// Both count the environment too.
bool build_uses(const CommandBody& body, std::string_view placeholder);
bool run_uses(const CommandBody& body, std::string_view placeholder);

/// The commands that depend on the configuration, as one line for a shell.
std::string commands_to_paste(const Program& program, const Workload& workload, const Bindings& config);

/// The folder of paretune itself.
std::string bin_folder();

} // namespace paretune::program
