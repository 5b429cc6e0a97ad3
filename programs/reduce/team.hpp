#pragma once

#include "programs/reduce/worker.hpp"

namespace paretune::reduce {

/// Who takes part in a reduction, and how the rows are shared.
struct Sharing {
    /// Each is "default", "cpu" or an index, and may go on with macros of its own: "1:LANES=4,GROUP=64".
    std::vector<std::string> devices;
    /// "all" adds the other OpenCL devices, and the host's threads unless a device runs on the same cores.
    std::string helpers = "none";
    /// For "cpu". With 0, one for each core that does not drive a device.
    std::size_t threads = 0;
    /// NAME=VALUE, for every device.
    std::vector<std::string> macros;
    /// The largest chunk.
    std::size_t chunk_kib = 16384;
    std::string chunks = "adaptive";
};

/// An OpenCL device, or the host's threads.
struct Member {
    std::string name;
    Workers workers;
};

/// Builds the function for each member, in the order named. Throws InputError.
std::vector<Member> assemble_team(const Sharing& sharing, const Function& function, const Rows& rows);

/// Splits NAME=VALUE. Throws InputError, naming `option`.
std::pair<std::string, std::string> split_setting(std::string_view setting, std::string_view option);

} // namespace paretune::reduce
