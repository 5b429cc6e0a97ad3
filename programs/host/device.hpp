#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <array>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

// OpenCL for the bundled hosts. It rests on the C API, because opencl.hpp takes seconds to compile in every source that
// launches a kernel. Copies of each class share one OpenCL object. A failing driver gives a RunError.

namespace paretune::host {

/// Throws RunError unless `status` is CL_SUCCESS.
void check(cl_int status, const char* call);

constexpr std::size_t round_up(std::size_t count, std::size_t step) {
    return (count + step - 1) / step * step;
}

struct Buffer {
    std::shared_ptr<_cl_mem> handle;
    std::size_t bytes = 0;
};

/// A __local argument.
struct Local {
    std::size_t bytes;
};

/// Work-items along up to three axes. As a work-group size, {} leaves the choice to the driver.
struct Range {
    Range() = default;
    Range(std::size_t x) : axes(1), sizes{x, 1, 1} {}
    Range(std::size_t x, std::size_t y) : axes(2), sizes{x, y, 1} {}
    Range(std::size_t x, std::size_t y, std::size_t z) : axes(3), sizes{x, y, z} {}

    cl_uint axes = 0;
    std::array<std::size_t, 3> sizes = {1, 1, 1};
};

/// One thread at a time may launch it.
struct Kernel {
    std::shared_ptr<_cl_kernel> handle;
    std::string name;
    /// The largest work-group that the device can run it with.
    std::size_t most_items = 0;

    void set(cl_uint index, const Buffer& buffer) const;
    void set(cl_uint index, Local local) const;
    template <typename T>
    void set(cl_uint index, const T& value) const {
        static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>);
        set(index, sizeof value, &value);
    }
    void set(cl_uint index, std::size_t bytes, const void* value) const;
};

struct Program {
    std::shared_ptr<_cl_program> handle;
    cl_device_id device = nullptr;

    Kernel kernel(const std::string& name) const;
};

/// A macro for the kernels.
struct Define {
    Define(std::string_view name, std::string_view value);
    Define(std::string_view name, long long value) : Define(name, std::to_string(value)) {}

    std::string line;
};

/// The text of kernels/FOLDER/NAME.cl for each name, marked so that the compiler's messages give the file and line.
std::string bundled_source(std::string_view folder, std::initializer_list<std::string_view> names);

/// A device with its own context and one in-order queue. Offsets and sizes are in bytes, and checked by the driver.
class Device {
public:
    explicit Device(cl_device_id id);

    std::string name() const;
    bool is_cpu() const;
    int compute_units() const { return static_cast<int>(info<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS)); }
    /// The floats that a work-item should handle at once: 1 on most GPUs, and 4, 8 or 16 on a CPU.
    int suitable_lanes() const;
    template <typename T>
    T info(cl_device_info what) const {
        T value{};
        // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer.
        check(clGetDeviceInfo(id_, what, sizeof(T), static_cast<void*>(&value), nullptr), "clGetDeviceInfo");
        return value;
    }
    cl_device_id id() const { return id_; }
    cl_context context() const { return context_.get(); }
    cl_command_queue queue() const { return queue_.get(); }

    /// Throws InputError if the compiler refuses the flags, and RunError with its log if it refuses the source.
    Program build(const std::string& source, const std::vector<Define>& defines,
                  const std::vector<std::string>& flags) const;

    /// `wanted`, or for 0 the most up to `suitable` that all the kernels allow. Throws InputError, naming `option`, if
    /// `wanted` is too large.
    int group_size(int wanted, int suitable, std::initializer_list<Kernel> kernels, std::string_view option) const;

    /// Throws InputError, ending with the `remedy`, if it is over the device's limit.
    Buffer buffer(std::size_t bytes, std::string_view remedy = "use a smaller input") const;
    /// A new buffer with a copy of a vector or span.
    Buffer upload(const auto& items) const {
        Buffer result = buffer(items.size() * sizeof items[0]);
        write(result, items.data(), items.size() * sizeof items[0]);
        return result;
    }
    template <typename T>
    std::vector<T> download(const Buffer& from) const {
        std::vector<T> items(from.bytes / sizeof(T));
        read(from, items.data(), items.size() * sizeof(T));
        return items;
    }

    /// These two wait until they are done. The rest only join the queue.
    void write(const Buffer& to, const void* data, std::size_t bytes, std::size_t offset = 0) const;
    void read(const Buffer& from, void* into, std::size_t bytes, std::size_t offset = 0) const;

    template <typename T>
    void fill(const Buffer& to, T value) const {
        check(clEnqueueFillBuffer(queue(), to.handle.get(), &value, sizeof value, 0, to.bytes, 0, nullptr, nullptr),
              "clEnqueueFillBuffer");
    }

    /// Rounds `global` up to whole work-groups, so the kernel must check its bounds. Give each number its kernel's own
    /// type: the driver checks only the size. Throws InputError if the group is too large for the device.
    void run(const Kernel& kernel, const Range& global, const Range& local, const auto&... arguments) const {
        [[maybe_unused]] cl_uint index = 0;
        (kernel.set(index++, arguments), ...);
        launch(kernel, global, local);
    }

    /// Starts what is in the queue, as is needed before waiting for another device.
    void flush() const { check(clFlush(queue()), "clFlush"); }
    void finish() const { check(clFinish(queue()), "clFinish"); }

private:
    void launch(const Kernel& kernel, Range global, const Range& local) const;

    cl_device_id id_;
    std::shared_ptr<_cl_context> context_;
    std::shared_ptr<_cl_command_queue> queue_;
};

/// The device that PARETUNE_DEVICE names, or else the first GPU, or else the first device. Throws InputError for a bad
/// index, and RunError if there is no device.
Device open_device();

/// From a --devices option: "all", or indices with commas between them, which may repeat. "" gives `open_device()`.
std::vector<Device> open_devices(std::string_view list);

/// Call this before opening a device if the kernels are written with vectors. PoCL then compiles each of them once,
/// instead of once for every work-group size, and does not vectorise across work-items.
void compile_once_for_all_group_sizes();

} // namespace paretune::host
