// Preloaded in front of the real OpenCL driver, to watch it and to make it misbehave. A launch is known by `p`, the
// kernel's last `int` argument.
//
//   DRIVER_LOG=FILE       gets a line "build" for each build and "launch P" for each launch
//   DRIVER_DECAYS_AT=N    each process fails its Nth launch and all later ones
//   DRIVER_TIMES="A B"    the nanoseconds to report for p = 0, 1, ...
//   the option -DSTALL    makes a build sleep for ever

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>

namespace {

int last_p = 0;
long launches = 0;

template <typename Function>
Function* real(Function* /*ours*/, const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

void note(const std::string& line) {
    if (const char* file = std::getenv("DRIVER_LOG")) {
        std::ofstream(file, std::ios::app) << line + "\n";
    }
}

} // namespace

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      void (*notify)(cl_program, void*), void* data) {
    note("build");
    while (std::strstr(options, "-DSTALL") != nullptr) {
        pause();
    }
    return real(clBuildProgram, __func__)(program, count, devices, options, notify, data);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
    if (size == sizeof last_p && value != nullptr) {
        std::memcpy(&last_p, value, size);
    }
    return real(clSetKernelArg, __func__)(kernel, index, size, value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint waits, const cl_event* wait_list,
                              cl_event* event) {
    if (const char* limit = std::getenv("DRIVER_DECAYS_AT");
        limit != nullptr && ++launches >= std::strtol(limit, nullptr, 10)) {
        note("decayed");
        return CL_OUT_OF_RESOURCES;
    }
    note("launch " + std::to_string(last_p));
    return real(clEnqueueNDRangeKernel, __func__)(queue, kernel, axes, offset, global, local, waits, wait_list, event);
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t size, void* value, size_t* size_given) {
    const char* times = std::getenv("DRIVER_TIMES");
    if (times == nullptr) {
        return real(clGetEventProfilingInfo, __func__)(event, name, size, value, size_given);
    }
    std::istringstream listed(times);
    long time = 0;
    for (int p = 0; p <= last_p; ++p) {
        listed >> time;
    }
    // A driver that cannot time a launch gives zero for both its ends.
    const cl_ulong start = time == 0 ? 0 : 1000;
    *static_cast<cl_ulong*>(value) = name == CL_PROFILING_COMMAND_END ? start + time : start;
    return CL_SUCCESS;
}
