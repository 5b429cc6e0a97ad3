#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include "tuner/worker/protocol.hpp"

#include <CL/opencl.hpp>

namespace paretune::worker {

/// Every device of every platform, in the loader's order.
std::vector<cl::Device> all_devices();

DeviceInfo describe(const cl::Device& device);

/// Such as "clEnqueueNDRangeKernel: CL_INVALID_WORK_GROUP_SIZE (-54)".
std::string describe(const cl::Error& error);

} // namespace paretune::worker
