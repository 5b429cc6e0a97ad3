#include "tuner/program/command_plan.hpp"

#include "support/files.hpp"
#include "tuner/program/c_tokens.hpp"
#include "tuner/program/values.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace paretune::program {
namespace {

constexpr std::string_view name_characters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

class Filler {
public:
    Filler(const Program& program, const Workload& workload, const Bindings& config, const Places& places) {
        for (const Bindings* bindings : {&workload.sizes, &config}) {
            for (const auto& [name, value] : *bindings) {
                words_[name] = {to_text(value)};
            }
        }
        Arguments& flags = words_["flags"];
        for (const space::Parameter& parameter : program.space.parameters) {
            if (parameter.is_flag) {
                const Arguments& options = words_[parameter.name] = split_options(to_text(config.at(parameter.name)));
                flags.insert(flags.end(), options.begin(), options.end());
            }
        }
        words_["exe"] = {places.exe};
        words_["scratch"] = {places.scratch};
        words_["dataset"] = {places.dataset};
        words_["bin"] = {bin_folder()};
    }

    std::string text(const Template& pattern) const {
        std::string text;
        for (const Template::Part& part : pattern.parts) {
            text += part.is_placeholder ? fmt::to_string(fmt::join(words_.at(part.text), " ")) : part.text;
        }
        return text;
    }

    Arguments arguments(const CommandTemplate& command) const {
        Arguments arguments;
        for (const Template& argument : command) {
            if (argument.parts.size() == 1 && argument.parts[0].is_placeholder) {
                std::ranges::copy(words_.at(argument.parts[0].text), std::back_inserter(arguments));
            } else {
                arguments.push_back(text(argument));
            }
        }
        return arguments;
    }

private:
    std::map<std::string, Arguments> words_;
};

bool environment_uses(const CommandBody& body, std::string_view placeholder) {
    return std::ranges::any_of(body.environment, [&](const auto& entry) { return entry.second.uses(placeholder); });
}

std::string for_shell(const std::string& word) {
    if (!word.empty() && word.find_first_not_of(std::string(name_characters) + "-+=/.,:@%") == std::string::npos) {
        return word;
    }
    std::string text = "'";
    for (const char c : word) {
        text += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
    }
    return text + "'";
}

} // namespace

bool Template::uses(std::string_view name) const {
    return std::ranges::any_of(parts, [&](const Part& part) { return part.is_placeholder && part.text == name; });
}

Template parse_template(std::string_view text) {
    Template parsed;
    const auto add = [&](char c) {
        if (parsed.parts.empty() || parsed.parts.back().is_placeholder) {
            parsed.parts.emplace_back();
        }
        parsed.parts.back().text += c;
    };
    // The open braces, and whether each was doubled.
    std::vector<bool> open;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        const bool is_doubled = at + 1 < text.size() && text[at + 1] == c;
        if (c == '\0') {
            throw InputError("a command cannot hold a zero byte; remove it");
        }
        if (c == '{') {
            const std::size_t end = text.find_first_not_of(name_characters, at + 1);
            const std::string name(text.substr(at + 1, end - at - 1));
            if (end != std::string::npos && text[end] == '}' && is_identifier(name)) {
                parsed.parts.push_back({name, true});
                at = end;
                continue;
            }
            open.push_back(is_doubled);
            at += is_doubled ? 1 : 0;
        } else if (c == '}') {
            at += is_doubled && (open.empty() || open.back()) ? 1 : 0;
            open.resize(open.empty() ? 0 : open.size() - 1);
        }
        add(c);
    }
    if (std::ranges::count(open, false) != 0) {
        throw InputError("a {{ is never closed; write a placeholder as {{NAME}}, and a lone brace as {{{{");
    }
    return parsed;
}

CommandPlan plan_command(const Program& program, const Workload& workload, const Bindings& config,
                         const Places& places) {
    const auto& body = std::get<CommandBody>(program.body);
    const Filler filler(program, workload, config, places);
    CommandPlan plan{.run = filler.arguments(body.run)};
    for (const CommandTemplate& command : body.build) {
        plan.build.push_back(filler.arguments(command));
    }
    for (const auto& [name, value] : body.environment) {
        plan.environment[name] = filler.text(value);
    }
    for (const OutputFile& file : body.outputs) {
        plan.outputs.push_back(filler.text(file.path));
    }
    return plan;
}

std::optional<std::size_t> plan_cores(const Program& program, const Workload& workload, const Bindings& config) {
    const auto& cores = std::get<CommandBody>(program.body).cores;
    Bindings values = config;
    values.insert(workload.sizes.begin(), workload.sizes.end());
    return cores ? std::optional(amount(*cores, values, "\"cores\"", 1)) : std::nullopt;
}

bool uses(const CommandTemplate& command, std::string_view placeholder) {
    return std::ranges::any_of(command, [&](const Template& argument) { return argument.uses(placeholder); });
}

bool build_uses(const CommandBody& body, std::string_view placeholder) {
    return environment_uses(body, placeholder) ||
           std::ranges::any_of(body.build, [&](const CommandTemplate& command) { return uses(command, placeholder); });
}

bool run_uses(const CommandBody& body, std::string_view placeholder) {
    return environment_uses(body, placeholder) || uses(body.run, placeholder);
}

std::string commands_to_paste(const Program& program, const Workload& workload, const Bindings& config) {
    const auto& body = std::get<CommandBody>(program.body);
    const CommandPlan plan =
        plan_command(program, workload, config,
                     {"./a.out", "build",
                      workload.dataset_path.empty() ? workload.dataset + ".pgm" : workload.dataset_path.string()});
    const auto varies = [&](const CommandTemplate& command) {
        return uses(command, "flags") ||
               std::ranges::any_of(config, [&](const auto& entry) { return uses(command, entry.first); });
    };
    std::vector<std::string> lines;
    const auto add = [&](std::string line, const Arguments& arguments) {
        for (const std::string& argument : arguments) {
            line += (line.empty() ? "" : " ") + for_shell(argument);
        }
        lines.push_back(line);
    };
    for (const auto& [name, value] : body.environment) {
        if (varies({value})) {
            add(fmt::format("export {}={}", name, for_shell(plan.environment.at(name))), {});
        }
    }
    for (std::size_t step = 0; step < body.build.size(); ++step) {
        if (varies(body.build[step])) {
            add("", plan.build[step]);
        }
    }
    if (const std::optional<std::size_t> cores = plan_cores(program, workload, config); cores || varies(body.run)) {
        add(cores ? fmt::format("taskset -c 0-{}", *cores - 1) : "", plan.run);
    }
    return fmt::to_string(fmt::join(lines, " && "));
}

std::string bin_folder() {
    static const std::string folder = own_executable().parent_path().string();
    return folder;
}

} // namespace paretune::program
