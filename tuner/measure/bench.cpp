#include "tuner/measure/bench.hpp"

#include "tuner/measure/command_bench.hpp"
#include "tuner/measure/kernel_bench.hpp"
#include "tuner/program/command_plan.hpp"

namespace paretune::measure {

std::unique_ptr<Bench> open_bench(const program::Program& program, std::span<const program::Workload> workloads,
                                  const BenchSettings& settings) {
    if (std::holds_alternative<program::KernelBody>(program.body)) {
        return open_kernel_bench(program, workloads, settings);
    }
    if (std::holds_alternative<program::CommandBody>(program.body)) {
        return open_command_bench(program, workloads, settings);
    }
    throw InputError("{}", std::get<program::NoBody>(program.body).why);
}

std::string options_to_paste(const program::Program& program, const program::Workload& workload,
                             const Bindings& config) {
    if (std::holds_alternative<program::NoBody>(program.body)) {
        return "";
    }
    return std::holds_alternative<program::CommandBody>(program.body) ? commands_to_paste(program, workload, config)
                                                                      : kernel_options(program, workload, config);
}

} // namespace paretune::measure
