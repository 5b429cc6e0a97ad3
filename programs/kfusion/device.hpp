#pragma once

#include "programs/kfusion/settings.hpp"

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

// Slow to compile: include this from sources only.

namespace paretune::kfusion {

/// The OpenCL device that PARETUNE_DEVICE names, with the kernels built for it.
class Device {
public:
    /// Throws InputError for a bad index, build flag or work size, and RunError if there is no device.
    explicit Device(const Launch& wanted);

    /// Without zeros.
    const Launch& launch() const { return launch_; }
    cl::CommandQueue& queue() { return queue_; }
    cl::Kernel kernel(const char* name) const { return {program_, name}; }
    bool is_cpu() const;
    int compute_units() const;

    /// Throws InputError if the device has no room for it.
    cl::Buffer buffer(std::size_t bytes) const;

private:
    int group_size(int wanted, int suitable, std::initializer_list<const char*> kernels, const char* option) const;

    cl::Device device_;
    cl::Context context_;
    cl::CommandQueue queue_;
    cl::Program program_;
    Launch launch_;
};

} // namespace paretune::kfusion
