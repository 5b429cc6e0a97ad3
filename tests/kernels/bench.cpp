#include "tests/kernels/bench.hpp"

#include "tests/harness/fixtures.hpp"

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>

namespace paretune::testing {
namespace {

const cl::Context& context() {
    // Never released: at exit, the driver may be gone first.
    static const auto* const shared = new cl::Context(CL_DEVICE_TYPE_DEFAULT);
    return *shared;
}

cl::Device device() {
    return context().getInfo<CL_CONTEXT_DEVICES>().front();
}

std::vector<program::Workload> bind_picture(const program::Program& program, const Picture& picture,
                                            const std::vector<std::string>& sizes) {
    const Folder folder;
    const std::string header = fmt::format("P5 {} {} 255\n", picture.width, picture.height);
    const std::vector<std::string> files{
        folder.write("picture.pgm", header + std::string(picture.pixels.begin(), picture.pixels.end()))};
    return program::bind_workloads(program, files, sizes);
}

cl::NDRange to_range(const std::vector<std::uint64_t>& sizes) {
    return {sizes[0], sizes.size() > 1 ? sizes[1] : 1};
}

} // namespace

Picture patchy_picture(int width, int height) {
    Picture picture{width, height};
    Random random(width);
    for (int at = 0; at < width * height; ++at) {
        const int patch = at % width / 9 + at / width / 7;
        picture.pixels.push_back(patch % 3 == 1 ? patch * 85 : random.below(256));
    }
    return picture;
}

Bench::Bench(std::string_view name, const Picture& picture, const std::vector<std::string>& sizes)
    : program_(program::load((source_folder() / "programs" / name).string())),
      workloads_(bind_picture(program_, picture, sizes)), space_(program::make_space(program_, workloads_)),
      buffers_(program::plan_buffers(program_, workloads_[0])) {
    const auto plan = std::get<program::KernelPlan>(program::plan_kernel(program_, workloads_[0], default_config()));
    for (std::size_t index = 0; index < buffers_.size(); ++index) {
        const program::BufferPlan& buffer = buffers_[index];
        std::string& bytes = inputs[buffer.name] = std::string(plan.counts[index] * buffer.type.bytes(), '\xff');
        if (buffer.fill.kind != program::Fill::Kind::none) {
            program::materialize(buffer.fill, buffer.type, workloads_[0].sizes,
                                 std::as_writable_bytes(std::span(bytes)));
        }
    }
}

Bindings Bench::default_config() const {
    return space_.config(program::default_point(program_, workloads_, space_));
}

std::vector<Bindings> Bench::sample(int few, int many, std::uint64_t seed) const {
    Random random(seed);
    std::vector<Bindings> configs(device().getInfo<CL_DEVICE_NAME>().starts_with("Oclgrind") ? many : few);
    for (Bindings& config : configs) {
        config = space_.config(*space_.sample(random));
    }
    return configs;
}

std::string Bench::run(const Bindings& config) const {
    const auto plan = std::get<program::KernelPlan>(program::plan_kernel(program_, workloads_[0], config));
    std::string source;
    for (const Bindings& macros : {program::size_macros(program_, workloads_[0]), plan.macros}) {
        for (const auto& [name, value] : macros) {
            source += fmt::format("#define {} {}\n", name, to_text(value));
        }
    }
    const cl::Program built(context(), source + std::get<program::KernelBody>(program_.body).source);
    try {
        built.build(plan.options.c_str());
    } catch (const cl::BuildError& error) {
        throw RunError("{}", error.getBuildLog().front().second);
    }

    std::vector<cl::Buffer> buffers;
    std::string bytes;
    for (const program::BufferPlan& buffer : buffers_) {
        bytes = inputs.at(buffer.name);
        buffers.emplace_back(context(), CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data());
    }
    const cl::CommandQueue queue(context(), device());
    for (const program::Launch& launch : plan.launches) {
        cl::Kernel kernel(built, launch.kernel.c_str());
        for (cl_uint index = 0; const program::Argument& argument : launch.args) {
            if (argument.kind == program::Argument::Kind::buffer) {
                kernel.setArg(index++, buffers[argument.number]);
            } else {
                kernel.setArg(index++, argument.bytes.size(), argument.bytes.data());
            }
        }
        queue.enqueueNDRangeKernel(kernel, cl::NullRange, to_range(launch.global), to_range(launch.local));
    }
    queue.enqueueReadBuffer(buffers.back(), CL_TRUE, 0, bytes.size(), bytes.data());
    return bytes;
}

} // namespace paretune::testing
