#pragma once

#include "tuner/worker/device_info.hpp"

#include <span>
#include <string_view>
#include <vector>

namespace paretune::measure {

/// Asks a worker, as the parent never touches OpenCL. Throws RunError, saying what to install, if there is none.
std::vector<worker::DeviceInfo> list_devices();

/// A short number is an index, though it may occur in a name too; a long one is a model, such as 3090.
bool is_device_index(std::string_view choice);

/// `choice` is an index or part of a name; if it is empty, the first GPU or else the first device. Throws InputError.
std::size_t choose_device(std::span<const worker::DeviceInfo> devices, std::string_view choice);

/// See `Bench::accelerator`.
std::string accelerator_name(const worker::DeviceInfo& device, std::size_t index);

/// One device for each choice. A name that is repeated takes the next of the identical devices that have it.
std::vector<std::size_t> choose_devices(std::span<const worker::DeviceInfo> devices,
                                        std::span<const std::string> choices);

} // namespace paretune::measure
