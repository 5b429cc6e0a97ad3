#include "programs/host/device.hpp"
#include "support/error.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>

namespace paretune::host {

namespace {

/// Linux leaves a short kernel's threads on one core unless they are pinned. PoCL pins thread n to CPU n whatever the
/// process may use, so that is right only with the whole machine. The user's own setting stands.
void pin_pocl_threads() {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) == sysconf(_SC_NPROCESSORS_CONF) &&
        std::getenv("POCL_MAX_PTHREAD_COUNT") == nullptr && std::getenv("POCL_CPU_MAX_CU_COUNT") == nullptr) {
        setenv("POCL_AFFINITY", "1", 0);
    }
}

/// In the order of `paretune devices`. A loader without drivers and a platform without devices both give errors.
std::vector<cl_device_id> all_devices() {
    cl_uint count = 0;
    std::vector<cl_platform_id> platforms;
    if (clGetPlatformIDs(0, nullptr, &count) == CL_SUCCESS && count > 0) {
        platforms.resize(count);
        check(clGetPlatformIDs(count, platforms.data(), nullptr), "clGetPlatformIDs");
    }
    std::vector<cl_device_id> devices;
    for (cl_platform_id platform : platforms) {
        if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) == CL_SUCCESS && count > 0) {
            devices.resize(devices.size() + count);
            check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, &devices[devices.size() - count], nullptr),
                  "clGetDeviceIDs");
        }
    }
    if (devices.empty()) {
        throw RunError("there is no OpenCL device; install a driver, such as pocl-opencl-icd");
    }
    return devices;
}

cl_device_id device_at(const std::vector<cl_device_id>& devices, std::string_view text, std::string_view place) {
    std::size_t index = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), index);
    if (error != std::errc() || end != text.end() || index >= devices.size()) {
        throw InputError("{} \"{}\"; give an index from 0 to {}, as `paretune devices` lists them", place, text,
                         devices.size() - 1);
    }
    return devices[index];
}

bool is_gpu(cl_device_id device) {
    cl_device_type type = 0;
    check(clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, nullptr), "clGetDeviceInfo");
    return (type & CL_DEVICE_TYPE_GPU) != 0;
}

} // namespace

Device open_device() {
    pin_pocl_threads();
    const std::vector<cl_device_id> devices = all_devices();
    if (const char* index = std::getenv("PARETUNE_DEVICE"); index != nullptr && *index != '\0') {
        return Device(device_at(devices, index, "PARETUNE_DEVICE is"));
    }
    const auto gpu = std::ranges::find_if(devices, is_gpu);
    return Device(gpu == devices.end() ? devices[0] : *gpu);
}

std::vector<Device> open_devices(std::string_view list) {
    if (list.empty()) {
        return {open_device()};
    }
    const std::vector<cl_device_id> devices = all_devices();
    if (list == "all") {
        return {devices.begin(), devices.end()};
    }
    std::vector<Device> chosen;
    for (std::size_t start = 0; start <= list.size();) {
        const std::size_t end = std::min(list.find(',', start), list.size());
        chosen.emplace_back(device_at(devices, list.substr(start, end - start), "--devices has"));
        start = end + 1;
    }
    return chosen;
}

void compile_once_for_all_group_sizes() {
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
    // Intel's CPU runtime has no cache of kernels, and takes twenty times as long to vectorise them once more.
    setenv("CL_CONFIG_CPU_VECTORIZER_MODE", "1", 0);
}

} // namespace paretune::host
