#pragma once

#include "tuner/worker/guarded_buffer.hpp"

namespace paretune::worker {

/// Sets the arguments and compares the launch with the kernel's signature and the device's limits. Drivers answer
/// these mistakes with a bare code, accept them silently, or abort. Returns the reason for a refusal.
std::optional<std::string> bind_arguments(cl::Kernel& kernel, const cl::Device& device, const program::Launch& launch,
                                          std::span<const GuardedBuffer> buffers);

} // namespace paretune::worker
