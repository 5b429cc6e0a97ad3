#pragma once

#include "tuner/campaign/session.hpp"
#include "tuner/cli/options.hpp"

// How figures, configurations and commands are written for people.

namespace paretune::cli {

/// Three digits in a unit that suits `like`, so that a column can share one: "1.23 ms".
std::string time_text(double seconds, double like);

/// Times and sizes get their unit.
std::string metric_text(std::string_view metric, double value, double like);
std::string metric_text(std::string_view metric, double value);

/// "45 s", "3 min 20 s" or "2 h 5 min".
std::string duration_text(double seconds);

/// In the declared order, and without flags that are left out.
std::string config_text(const program::Program& program, const Bindings& config);

/// "day.jpg", "n=1024" or the like: what tells this context's inputs from others.
std::string inputs_text(const repo::Context& context);

/// "1 result", "2 results".
std::string counted(std::size_t count, std::string_view noun);

/// A command on the same program, store and inputs, quoted for a shell.
std::string command_text(std::string_view command, const Options& options);

/// Bold, if the standard output is a terminal and NO_COLOR is not set.
std::string strong(std::string_view text);

/// In double quotes if it would not otherwise read as one word.
std::string value_word(const Scalar& value);

} // namespace paretune::cli
