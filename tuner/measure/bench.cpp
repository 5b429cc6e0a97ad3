#include "tuner/measure/bench.hpp"

#include "tuner/measure/command_bench.hpp"
#include "tuner/measure/kernel_bench.hpp"
#include "tuner/program/command_plan.hpp"
#include "tuner/worker/command_tree.hpp"

namespace paretune::measure {

std::size_t builders_here(std::optional<std::size_t> asked, long double configurations) {
    // More would rarely be kept busy, and each holds its own buffers.
    constexpr std::size_t most = 8;
    const cpu_set_t allowed = worker::allowed_cores();
    const auto cores = static_cast<std::size_t>(std::max(CPU_COUNT(&allowed), 1));
    const auto useful = static_cast<std::size_t>(std::min<long double>(most, configurations));
    return std::min(asked.value_or(std::min(cores, useful)), std::max(2 * cores, most));
}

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
