#include "programs/host/device.hpp"

#include "support/error.hpp"
#include "support/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace paretune::host {

namespace {

/// `ask(size, into, needed)` is one of the clGet...Info calls.
std::string text_from(const auto& ask, const char* call) {
    std::size_t size = 0;
    check(ask(0, nullptr, &size), call);
    std::string text(size, '\0');
    check(ask(size, text.data(), nullptr), call);
    text.resize(std::min(size, text.find('\0')));
    return text;
}

} // namespace

void check(cl_int status, const char* call) {
    if (status != CL_SUCCESS) {
        throw RunError("the OpenCL driver failed in {} with error {}", call, status);
    }
}

void Kernel::set(cl_uint index, const Buffer& buffer) const {
    cl_mem memory = buffer.handle.get();
    set(index, sizeof(cl_mem), static_cast<const void*>(&memory));
}

void Kernel::set(cl_uint index, Local local) const {
    set(index, local.bytes, nullptr);
}

void Kernel::set(cl_uint index, std::size_t bytes, const void* value) const {
    if (const cl_int status = clSetKernelArg(handle.get(), index, bytes, value); status != CL_SUCCESS) {
        throw RunError("the OpenCL driver refuses argument {} of {} with error {}", index, name, status);
    }
}

Kernel Program::kernel(const std::string& name) const {
    cl_int status = CL_SUCCESS;
    cl_kernel made = clCreateKernel(handle.get(), name.c_str(), &status);
    check(status, ("clCreateKernel for " + name).c_str());
    Kernel result{{made, clReleaseKernel}, name};
    check(clGetKernelWorkGroupInfo(made, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof result.most_items,
                                   &result.most_items, nullptr),
          "clGetKernelWorkGroupInfo");
    return result;
}

Define::Define(std::string_view name, std::string_view value) : line(fmt::format("#define {} {}\n", name, value)) {}

std::string bundled_source(std::string_view folder, std::initializer_list<std::string_view> names) {
    std::string source;
    for (const std::string_view name : names) {
        source += fmt::format("#line 1 \"{}.cl\"\n", name);
        source += read_file(share_folder() / "kernels" / folder / fmt::format("{}.cl", name), 1 << 20);
    }
    return source;
}

Device::Device(cl_device_id id) : id_(id) {
    cl_int status = CL_SUCCESS;
    cl_context context = clCreateContext(nullptr, 1, &id, nullptr, nullptr, &status);
    check(status, "clCreateContext");
    context_ = {context, clReleaseContext};
    cl_command_queue queue = clCreateCommandQueue(context, id, 0, &status);
    check(status, "clCreateCommandQueue");
    // A process that exits while a CPU driver is still working may crash.
    queue_ = {queue, [](cl_command_queue own) {
                  clFinish(own);
                  clReleaseCommandQueue(own);
              }};
}

std::string Device::name() const {
    return text_from([&](auto... rest) { return clGetDeviceInfo(id_, CL_DEVICE_NAME, rest...); }, "clGetDeviceInfo");
}

bool Device::is_cpu() const {
    return (info<cl_device_type>(CL_DEVICE_TYPE) & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU)) == CL_DEVICE_TYPE_CPU;
}

int Device::suitable_lanes() const {
    // Intel's CPU runtime prefers 1, whatever the processor has.
    const auto width =
        info<cl_uint>(is_cpu() ? CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT : CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT);
    return static_cast<int>(std::bit_floor(std::clamp<cl_uint>(width, is_cpu() ? 4 : 1, 16)));
}

Program Device::build(const std::string& source, const std::vector<Define>& defines,
                      const std::vector<std::string>& flags) const {
    std::string whole;
    for (const Define& define : defines) {
        whole += define.line;
    }
    whole += source;
    const char* text = whole.c_str();
    cl_int status = CL_SUCCESS;
    cl_program made = clCreateProgramWithSource(context(), 1, &text, nullptr, &status);
    check(status, "clCreateProgramWithSource");
    Program program{{made, clReleaseProgram}, id_};

    const std::string options = fmt::format("-w {}", fmt::join(flags, " "));
    status = clBuildProgram(made, 1, &id_, options.c_str(), nullptr, nullptr);
    if (status == CL_SUCCESS) {
        return program;
    }
    const std::string log =
        text_from([&](auto... rest) { return clGetProgramBuildInfo(made, id_, CL_PROGRAM_BUILD_LOG, rest...); },
                  "clGetProgramBuildInfo");
    if (status == CL_INVALID_BUILD_OPTIONS) {
        throw InputError("the OpenCL compiler refuses the flags \"{}\": {}", options, log);
    }
    throw RunError("the kernels do not build with \"{}\": {}", options, log);
}

int Device::group_size(int wanted, int suitable, std::initializer_list<Kernel> kernels, std::string_view option) const {
    std::vector<std::size_t> axes(info<cl_uint>(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS));
    check(clGetDeviceInfo(id_, CL_DEVICE_MAX_WORK_ITEM_SIZES, axes.size() * sizeof axes[0], axes.data(), nullptr),
          "clGetDeviceInfo");
    std::size_t most = std::min(axes[0], axes[1]);
    for (const Kernel& kernel : kernels) {
        most = std::min(most, kernel.most_items);
    }
    if (static_cast<std::size_t>(wanted) > most) {
        throw InputError("{} {} is over this device's limit of {} work-items", option, wanted, most);
    }
    return wanted == 0 ? std::min(suitable, static_cast<int>(std::bit_floor(most))) : wanted;
}

Buffer Device::buffer(std::size_t bytes, std::string_view remedy) const {
    const auto most = info<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    if (bytes > most) {
        throw InputError("a buffer of {} MiB is over the device's limit of {} MiB; {}", bytes >> 20, most >> 20,
                         remedy);
    }
    cl_int status = CL_SUCCESS;
    cl_mem made = clCreateBuffer(context(), CL_MEM_READ_WRITE, std::max<std::size_t>(bytes, 1), nullptr, &status);
    check(status, "clCreateBuffer");
    return {{made, clReleaseMemObject}, bytes};
}

void Device::write(const Buffer& to, const void* data, std::size_t bytes, std::size_t offset) const {
    if (bytes > 0) {
        check(clEnqueueWriteBuffer(queue(), to.handle.get(), CL_TRUE, offset, bytes, data, 0, nullptr, nullptr),
              "clEnqueueWriteBuffer");
    }
}

void Device::read(const Buffer& from, void* into, std::size_t bytes, std::size_t offset) const {
    if (bytes > 0) {
        check(clEnqueueReadBuffer(queue(), from.handle.get(), CL_TRUE, offset, bytes, into, 0, nullptr, nullptr),
              "clEnqueueReadBuffer");
    }
}

void Device::launch(const Kernel& kernel, Range global, const Range& local) const {
    const std::size_t items = local.sizes[0] * local.sizes[1] * local.sizes[2];
    if (items > kernel.most_items) {
        throw InputError("a work-group of {} items is over this device's limit of {} for {}; choose a smaller one",
                         items, kernel.most_items, kernel.name);
    }
    std::ranges::transform(global.sizes, local.sizes, global.sizes.begin(), round_up);
    if (std::ranges::min(global.sizes) == 0) {
        return;
    }
    const cl_int status =
        clEnqueueNDRangeKernel(queue(), kernel.handle.get(), global.axes, nullptr, global.sizes.data(),
                               local.axes == 0 ? nullptr : local.sizes.data(), 0, nullptr, nullptr);
    if (status != CL_SUCCESS) {
        throw RunError("the OpenCL driver failed to launch {} with error {}", kernel.name, status);
    }
}

} // namespace paretune::host
