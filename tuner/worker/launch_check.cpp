#include "tuner/worker/launch_check.hpp"

#include <fmt/format.h>

#include <numeric>

namespace paretune::worker {
namespace {

using program::Argument;

/// Drivers check only an argument's size, so an integer would pass for a float.
std::optional<std::string> type_mismatch(const cl::Kernel& kernel, cl_uint index, const Argument& argument,
                                         std::span<const GuardedBuffer> buffers) {
    std::array<char, 256> text{};
    if (clGetKernelArgInfo(kernel(), index, CL_KERNEL_ARG_TYPE_NAME, text.size() - 1, text.data(), nullptr) !=
        CL_SUCCESS) {
        return std::nullopt;
    }
    const std::string_view declared(text.data());
    const auto space = kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index);
    const Argument::Kind wanted = space == CL_KERNEL_ARG_ADDRESS_LOCAL     ? Argument::Kind::local
                                  : space == CL_KERNEL_ARG_ADDRESS_PRIVATE ? Argument::Kind::value
                                                                           : Argument::Kind::buffer;
    // A buffer may be read as any type, and a typedef says nothing.
    const auto type = datasets::ElementType::parse(declared);
    const bool value_fits =
        !type || (type->is_float() == argument.type.is_float() && type->bytes() == argument.type.bytes());
    if (argument.kind == wanted && (wanted != Argument::Kind::value || value_fits)) {
        return std::nullopt;
    }
    const std::string given = argument.kind == Argument::Kind::value ? "a value of type " + argument.type.name()
                              : argument.kind == Argument::Kind::local
                                  ? "local memory"
                                  : "the buffer " + buffers[argument.number].plan().name;
    return fmt::format("args[{}] is {}, but the kernel declares {}{}; make the two agree", index, given,
                       wanted == Argument::Kind::local ? "local " : "", declared);
}

std::optional<std::string> work_group_excess(const cl::Kernel& kernel, const cl::Device& device,
                                             const std::vector<std::uint64_t>& local) {
    const auto required = kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device);
    if (required[0] != 0) {
        std::array<std::size_t, 3> given{1, 1, 1};
        std::ranges::copy(local, given.begin());
        if (local.empty() || given != required) {
            return fmt::format("the kernel requires a local size of {}; set \"local\" to that",
                               fmt::join(required, " x "));
        }
    }
    const auto axis_limits = device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
    for (std::size_t axis = 0; axis < local.size(); ++axis) {
        if (local[axis] > axis_limits.at(axis)) {
            return fmt::format("local[{}] is over the device's limit of {}; a constraint can leave such sizes out",
                               axis, axis_limits[axis]);
        }
    }
    const std::size_t limit = kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device);
    if (std::accumulate(local.begin(), local.end(), std::uint64_t{1}, std::multiplies()) > limit) {
        return fmt::format("the work-group is over this kernel's limit of {} items; a constraint can leave such sizes "
                           "out",
                           limit);
    }
    return std::nullopt;
}

} // namespace

std::optional<std::string> bind_arguments(cl::Kernel& kernel, const cl::Device& device, const program::Launch& launch,
                                          std::span<const GuardedBuffer> buffers) {
    if (const cl_uint declared = kernel.getInfo<CL_KERNEL_NUM_ARGS>(); declared != launch.args.size()) {
        return fmt::format("the kernel takes {} arguments, but \"args\" lists {}", declared, launch.args.size());
    }
    for (cl_uint index = 0; index < launch.args.size(); ++index) {
        const Argument& argument = launch.args[index];
        if (auto mismatch = type_mismatch(kernel, index, argument, buffers)) {
            return mismatch;
        }
        if (argument.kind == Argument::Kind::buffer) {
            kernel.setArg(index, buffers[argument.number].memory());
        } else if (argument.kind == Argument::Kind::local) {
            kernel.setArg(index, cl::Local(argument.number));
        } else {
            kernel.setArg(index, argument.bytes.size(), argument.bytes.data());
        }
    }
    if (const cl_ulong limit = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>();
        kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device) > limit) {
        return fmt::format("it needs more local memory than the device's {} bytes; a constraint can leave such sizes "
                           "out",
                           limit);
    }
    return work_group_excess(kernel, device, launch.local);
}

} // namespace paretune::worker
