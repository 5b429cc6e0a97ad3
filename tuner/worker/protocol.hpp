#pragma once

#include "repo/result.hpp"
#include "tuner/program/kernel_plan.hpp"
#include "tuner/worker/device_info.hpp"
#include "tuner/worker/stream.hpp"

// What a parent and its worker say to each other. A request is {"do": NAME, ...}. The worker may send notices,
// {"phase": NAME}, and then sends one answer, which holds "failure" if the configuration is at fault, or "bad_input" or
// "error" if the campaign cannot go on.

namespace paretune::worker {

struct Failure {
    repo::Status status = repo::Status::crashed;
    std::string reason;
    /// Found by comparing numbers with the device's limits, so another try would end the same way.
    bool certain = false;
    /// The worker is no longer to be trusted.
    bool spoils_worker = false;
};

/// Tells the parent which deadline applies from now on.
enum class Phase { compiling, running, tidying };

/// One configuration on one workload, in a program that the worker has built.
struct KernelJob {
    std::string unit;
    /// Goes before each kernel's name, where several variants were compiled as one program.
    std::string prefix;
    std::size_t workload = 0;
    std::vector<std::uint64_t> counts;
    std::vector<program::Launch> launches;
};

struct RunOptions {
    /// Poison the outputs, check them and the guard zones, and send notices.
    bool verify = false;
    /// Check against nothing: answer with the outputs, to serve as the expected ones.
    bool as_reference = false;
    bool with_transfers = false;
};

void to_json(Json& out, const Failure& in);
void from_json(const Json& in, Failure& out);
void to_json(Json& out, const DeviceInfo& in);
void from_json(const Json& in, DeviceInfo& out);
void to_json(Json& out, const KernelJob& in);
void from_json(const Json& in, KernelJob& out);
void to_json(Json& out, const RunOptions& in);
void from_json(const Json& in, RunOptions& out);

/// A workload's buffers, as the request "load".
Message load_request(std::size_t workload, std::span<const program::BufferPlan> buffers, const Bindings& sizes);
std::vector<program::BufferPlan> buffers_in(const Message& request);

} // namespace paretune::worker
