#pragma once

#include "tuner/cli/options.hpp"

#include <functional>
#include <memory>

namespace CLI {
class App;
}

namespace paretune::cli {

/// Declares one command's arguments. It keeps CLI11, which is slow to compile, in one file.
class Command {
public:
    explicit Command(CLI::App& app) : app_(&app) {}

    /// A name without dashes is a required positional argument.
    Command& text(const std::string& name, const std::string& placeholder, std::string& value, const std::string& help);
    Command& texts(const std::string& name, const std::string& placeholder, std::vector<std::string>& values,
                   const std::string& help);
    /// Any number of positional arguments. "NAME,--option" lets an option give them too.
    Command& words(const std::string& name, std::vector<std::string>& values, const std::string& help);
    Command& count(const std::string& name, std::optional<std::size_t>& value, const std::string& help);
    Command& duration(const std::string& name, std::optional<double>& seconds, const std::string& help);
    Command& flag(const std::string& name, bool& value, const std::string& help);

    /// PROGRAM, --dataset and --size.
    Command& program_options(Options& options);
    /// --store and --device.
    Command& place_options(Options& options);
    /// --minimize, --maximize and --require.
    Command& goal_options(Options& options);
    /// --strategy, --budget and --seed.
    Command& search_options(Options& options);
    /// --timeout, --build-timeout, --workers and --allow-clocks.
    Command& measuring_options(Options& options);
    Command& json_option(bool& json);

    /// `action` returns the exit status.
    void runs(std::function<int()> action);

private:
    CLI::App* app_;
};

class CommandLine {
public:
    CommandLine();
    ~CommandLine();

    /// One without a summary is for Paretune's own use, and is left out of the help.
    Command add(const std::string& name, const std::string& summary);

    /// Runs the chosen command and returns its exit status. Throws InputError for a mistake in the arguments.
    int run(int argc, char** argv);

private:
    std::unique_ptr<CLI::App> app_;
};

} // namespace paretune::cli
