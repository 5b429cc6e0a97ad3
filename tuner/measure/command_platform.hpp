#pragma once

#include "tuner/measure/command_launcher.hpp"

namespace paretune::measure {

/// This machine's processor, found without OpenCL. Its `driver` is empty.
repo::Platform host_platform();

/// Adds the versions of the compilers and interpreters among `executed` to the driver. Adds to the settings the
/// variables that steer compilers and run-time libraries, and `system_changes`.
void add_toolchain(repo::Platform& platform, const std::set<std::string>& executed, const std::string& system_changes,
                   CommandLauncher& launcher);

} // namespace paretune::measure
