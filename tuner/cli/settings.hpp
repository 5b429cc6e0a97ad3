#pragma once

#include "tuner/campaign/session.hpp"
#include "tuner/campaign/stored.hpp"
#include "tuner/cli/options.hpp"
#include "tuner/cli/progress_bar.hpp"

// From the command line's options to each part's own settings.

namespace paretune::cli {

inline campaign::Subject load_subject(const Options& options) {
    return campaign::load_subject(
        {options.program, options.datasets, options.sizes, options.objectives, options.requirements});
}

inline campaign::Scope scope_of(const Options& options) {
    return {options.devices, !options.datasets.empty() || !options.sizes.empty()};
}

/// Throws InputError.
inline campaign::SessionSettings session_settings(const Options& options) {
    if (options.devices.size() > 1) {
        throw InputError("--device: only `tune` takes several devices; name one");
    }
    return {options.store_file(), options.devices.empty() ? "" : options.devices.front(),
            options.timeout,      options.build_timeout,
            options.workers,      options.allow_clocks,
            print_notice};
}

} // namespace paretune::cli
