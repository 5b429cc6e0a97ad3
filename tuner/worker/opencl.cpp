#include "tuner/worker/opencl.hpp"

#include "support/hash.hpp"

#include <unistd.h>

#include <set>

namespace paretune::worker {
namespace {

constexpr cl_device_info board_name_amd = 0x4038;

/// Drivers pad their strings with spaces and NULs.
std::string trimmed(std::string text) {
    constexpr std::string_view padding(" \0", 2);
    text.erase(text.find_last_not_of(padding) + 1);
    return text.erase(0, text.find_first_not_of(padding));
}

std::string pci_address(const cl::Device& device) {
    cl_device_pci_bus_info_khr bus{};
    if (clGetDeviceInfo(device(), CL_DEVICE_PCI_BUS_INFO_KHR, sizeof bus, &bus, nullptr) != CL_SUCCESS) {
        return "";
    }
    return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", bus.pci_domain, bus.pci_bus, bus.pci_device, bus.pci_function);
}

std::string hash_of_driver_settings() {
    std::set<std::string_view> settings;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view variable(*entry);
        const auto is = [&](std::initializer_list<std::string_view> prefixes) {
            return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return variable.starts_with(prefix); });
        };
        if (is({"POCL_", "AMD_OCL_BUILD_OPTIONS", "CL_CONFIG_", "IGC_"}) &&
            !is({"POCL_CACHE_DIR=", "POCL_KERNEL_CACHE=", "POCL_DEBUG=", "POCL_DEVICES="})) {
            settings.insert(variable);
        }
    }
    return settings.empty() ? "" : content_hash(dump(settings));
}

std::string_view error_name(cl_int code) {
#define NAMED(constant)                                                                                                \
    case constant:                                                                                                     \
        return #constant
    switch (code) {
        NAMED(CL_DEVICE_NOT_AVAILABLE);
        NAMED(CL_COMPILER_NOT_AVAILABLE);
        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        NAMED(CL_OUT_OF_RESOURCES);
        NAMED(CL_OUT_OF_HOST_MEMORY);
        NAMED(CL_BUILD_PROGRAM_FAILURE);
        NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        NAMED(CL_INVALID_VALUE);
        NAMED(CL_INVALID_COMMAND_QUEUE);
        NAMED(CL_INVALID_MEM_OBJECT);
        NAMED(CL_INVALID_BUILD_OPTIONS);
        NAMED(CL_INVALID_KERNEL_NAME);
        NAMED(CL_INVALID_ARG_VALUE);
        NAMED(CL_INVALID_ARG_SIZE);
        NAMED(CL_INVALID_KERNEL_ARGS);
        NAMED(CL_INVALID_WORK_GROUP_SIZE);
        NAMED(CL_INVALID_WORK_ITEM_SIZE);
        NAMED(CL_INVALID_GLOBAL_OFFSET);
        NAMED(CL_INVALID_BUFFER_SIZE);
        NAMED(CL_INVALID_GLOBAL_WORK_SIZE);
    default:
        return "an OpenCL error";
    }
#undef NAMED
}

} // namespace

std::vector<cl::Device> all_devices() {
    std::vector<cl::Device> all;
    cl_uint installed = 0;
    if (clGetPlatformIDs(0, nullptr, &installed) != CL_SUCCESS || installed == 0) {
        return all;
    }
    std::vector<cl::Platform> platforms;
    cl::Platform::get(&platforms);
    for (const cl::Platform& platform : platforms) {
        cl_uint present = 0;
        if (clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 0, nullptr, &present) == CL_SUCCESS && present > 0) {
            std::vector<cl::Device> devices;
            platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
            all.insert(all.end(), devices.begin(), devices.end());
        }
    }
    return all;
}

DeviceInfo describe(const cl::Device& device) {
    const std::string platform =
        trimmed(cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>());
    const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
    const std::string reported = trimmed(device.getInfo<CL_DEVICE_NAME>());
    std::string name = repo::canonical_device_name(reported);
    // AMD reports the architecture as the name, and the product apart.
    if (std::array<char, 256> board{};
        clGetDeviceInfo(device(), board_name_amd, board.size() - 1, board.data(), nullptr) == CL_SUCCESS) {
        name = trimmed(name + " " + board.data());
    }
    const std::string kind = (type & CL_DEVICE_TYPE_GPU) != 0   ? "gpu"
                             : (type & CL_DEVICE_TYPE_CPU) != 0 ? "cpu"
                                                                : "accelerator";
    return {.platform = {.kind = kind,
                         .vendor = trimmed(device.getInfo<CL_DEVICE_VENDOR>()),
                         .device = name,
                         .reported_name = reported,
                         .driver = platform + " " + trimmed(device.getInfo<CL_DRIVER_VERSION>()),
                         .compute_units = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(),
                         .settings = hash_of_driver_settings()},
            .memory_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
            .local_memory_bytes = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(),
            .max_work_group = device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
            .compiles_at_launch = platform == "Portable Computing Language",
            .pci_address = pci_address(device)};
}

std::string describe(const cl::Error& error) {
    return fmt::format("{}: {} ({})", error.what(), error_name(error.err()), error.err());
}

} // namespace paretune::worker
