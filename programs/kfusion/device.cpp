#include "programs/kfusion/device.hpp"

#include "support/error.hpp"
#include "support/files.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdlib>

namespace paretune::kfusion {

namespace {

/// The user's own settings of these variables stand.
void configure_pocl() {
    // PoCL would compile each kernel again for every work-group size. These kernels gain nothing from that, as they
    // are written with vectors, and a campaign would spend most of its time on it.
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
    // Linux leaves a short kernel's threads on one core unless they are pinned. PoCL pins thread n to CPU n whatever
    // the process may use, so that is right only with the whole machine.
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) == sysconf(_SC_NPROCESSORS_CONF) &&
        std::getenv("POCL_MAX_PTHREAD_COUNT") == nullptr && std::getenv("POCL_CPU_MAX_CU_COUNT") == nullptr) {
        setenv("POCL_AFFINITY", "1", 0);
    }
}

std::vector<cl::Device> all_devices() {
    configure_pocl();
    std::vector<cl::Platform> platforms;
    cl_uint count = 0;
    if (clGetPlatformIDs(0, nullptr, &count) == CL_SUCCESS && count > 0) {
        cl::Platform::get(&platforms);
    }
    std::vector<cl::Device> devices;
    for (const cl::Platform& platform : platforms) {
        std::vector<cl::Device> own;
        platform.getDevices(CL_DEVICE_TYPE_ALL, &own);
        devices.insert(devices.end(), own.begin(), own.end());
    }
    return devices;
}

cl::Device chosen_device() {
    const std::vector<cl::Device> devices = all_devices();
    if (devices.empty()) {
        throw RunError("there is no OpenCL device; install a driver, such as pocl-opencl-icd");
    }
    const char* variable = std::getenv("PARETUNE_DEVICE");
    const std::string_view text = variable == nullptr ? "" : variable;
    if (text.empty()) {
        const auto gpu = std::ranges::find_if(devices, [](const cl::Device& device) {
            return (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) != 0;
        });
        return gpu == devices.end() ? devices[0] : *gpu;
    }
    std::size_t index = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), index);
    if (error != std::errc() || end != text.end() || index >= devices.size()) {
        throw InputError("PARETUNE_DEVICE is \"{}\"; give an index from 0 to {}, as `paretune devices` lists them",
                         text, devices.size() - 1);
    }
    return devices[index];
}

cl::Program build(const cl::Context& context, const Launch& launch) {
    std::string source;
    for (const char* name : {"lanes", "geometry", "preprocess", "track", "integrate", "raycast", "render"}) {
        source += fmt::format("#line 1 \"{}.cl\"\n", name);
        source += read_file(share_folder() / "kernels/kfusion" / fmt::format("{}.cl", name), 1 << 20);
    }
    std::string options = fmt::format("-w -DLANES={}", launch.lanes);
    for (const std::string& flag : launch.build_flags) {
        options += " " + flag;
    }
    cl::Program program(context, source);
    try {
        program.build(options.c_str());
    } catch (const cl::BuildError& error) {
        const std::string log = error.getBuildLog().empty() ? "" : error.getBuildLog()[0].second;
        if (error.err() == CL_INVALID_BUILD_OPTIONS) {
            throw InputError("the OpenCL compiler refuses the flags \"{}\": {}", options, log);
        }
        throw RunError("the kernels do not build with \"{}\": {}", options, log);
    }
    return program;
}

} // namespace

Device::Device(const Launch& wanted)
    : device_(chosen_device()), context_(device_), queue_(context_, device_), launch_(wanted) {
    if (launch_.lanes == 0) {
        const cl_uint preferred = device_.getInfo<CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT>();
        launch_.lanes = static_cast<int>(std::bit_floor(std::clamp<cl_uint>(preferred, is_cpu() ? 4 : 1, 16)));
    }
    program_ = build(context_, launch_);
    launch_.image_group =
        group_size(wanted.image_group, is_cpu() ? 16 : 128,
                   {"reduce", "bilateral_filter", "halve", "find_normals", "raycast", "render"}, "--image-group");
    launch_.track_group = group_size(wanted.track_group, is_cpu() ? 1 : 64, {"track"}, "--track-group");
    launch_.volume_group = group_size(wanted.volume_group, 128, {"integrate"}, "--volume-group");
}

bool Device::is_cpu() const {
    return (device_.getInfo<CL_DEVICE_TYPE>() & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU)) == CL_DEVICE_TYPE_CPU;
}

int Device::compute_units() const {
    return static_cast<int>(device_.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>());
}

cl::Buffer Device::buffer(std::size_t bytes) const {
    const cl_ulong most = device_.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
    if (bytes > most) {
        throw InputError("a buffer of {} MiB is over the device's limit of {} MiB; lower -v or raise -c", bytes >> 20,
                         most >> 20);
    }
    return {context_, CL_MEM_READ_WRITE, bytes};
}

int Device::group_size(int wanted, int suitable, std::initializer_list<const char*> kernels, const char* option) const {
    const auto axes = device_.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
    std::size_t most = std::min(axes[0], axes[1]);
    for (const char* name : kernels) {
        most = std::min(most, kernel(name).getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_));
    }
    if (static_cast<std::size_t>(wanted) > most) {
        throw InputError("{} {} is over this device's limit of {} work-items", option, wanted, most);
    }
    return wanted == 0 ? std::min(suitable, static_cast<int>(std::bit_floor(most))) : wanted;
}

} // namespace paretune::kfusion
