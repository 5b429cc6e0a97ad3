#pragma once

#include "programs/host/device.hpp"
#include "programs/reduce/function.hpp"
#include "programs/reduce/rows.hpp"

namespace paretune::reduce {

/// Something that runs a reduction function over chunks: an OpenCL device, or one of the host's threads.
class Worker {
public:
    virtual ~Worker() = default;

    /// The rows of the largest chunk that it has room for.
    virtual std::size_t most_rows() const = 0;

    /// Starts a pass. The inputs must outlive it.
    virtual void begin(std::span<const float> inputs) = 0;
    /// It may return while this chunk, but no earlier one, is still under way.
    virtual void reduce(Chunk chunk) = 0;
    /// Ends the pass. Gives each output's total, and then each total's rounding error.
    virtual std::vector<float> collect() = 0;
};

using Workers = std::vector<std::unique_ptr<Worker>>;

/// Besides the function's own, the `macros` may be LANES, GROUP, GROUPS and SUMS. Throws InputError if the device
/// cannot work that way, or if the function does not compile.
std::unique_ptr<Worker> device_worker(const host::Device& device, const Function& function, const Rows& rows,
                                      Macros macros);

/// Compiles the function with `c++`, and gives a worker for each thread.
Workers cpu_workers(std::size_t threads, const Function& function, const Rows& rows, Macros macros);

} // namespace paretune::reduce
