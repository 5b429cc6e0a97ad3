#include "tuner/measure/kernel_worker.hpp"

#include "support/disks.hpp"

namespace paretune::measure {
namespace {

constexpr std::size_t most_units_held = 32;

} // namespace

std::vector<std::string> pocl_environment(const std::filesystem::path& scratch) {
    std::vector<std::string> environment{"POCL_CACHE_DIR=" + scratch.string(), "POCL_KERNEL_CACHE=1"};
    // LLVM allocates and frees many small objects. Keeping them at hand saves a tenth of its time.
    if (std::getenv("GLIBC_TUNABLES") == nullptr) {
        environment.emplace_back("GLIBC_TUNABLES=glibc.malloc.tcache_count=4000:glibc.malloc.top_pad=16777216");
    }
#ifdef __x86_64__
    // PoCL links each kernel with the first `ld` that Clang finds, and gold saves another tenth.
    if (const char* gold = "/usr/bin/ld.gold";
        std::getenv("COMPILER_PATH") == nullptr && std::filesystem::exists(gold)) {
        std::filesystem::create_symlink(gold, scratch / "ld");
        environment.push_back("COMPILER_PATH=" + scratch.string());
    }
#endif
    return environment;
}

void KernelWorker::start() {
    if (is_running()) {
        return;
    }
    units_.clear();
    loaded_.clear();
    process_ = std::make_unique<WorkerProcess>(setup_->scratch, setup_->environment, WorkerProcess::Dismissal::kill);
    insist({{{"do", "open"}, {"device", setup_->device}}});
}

void KernelWorker::insist(const worker::Message& request) {
    const Answer answer = process_->call(request);
    if (const auto* fault = std::get_if<WorkerFault>(&answer)) {
        Disks(setup_->scratch).suspect(fault->reason);
        throw RunError("a worker could not be set up: {}; check the driver and the free memory", fault->reason);
    }
}

std::optional<WorkerFault> KernelWorker::build(const Unit& unit, double deadline) {
    start();
    if (std::erase(units_, unit.id) == 0) {
        Json request{{"do", "build"}, {"unit", unit.id}, {"source", unit.text}, {"options", unit.options}};
        if (units_.size() == most_units_held) {
            request["release"] = units_.front();
            units_.pop_front();
        }
        const Answer answer =
            process_->call({request}, {.first_phase = worker::Phase::compiling, .compiling = deadline});
        if (const auto* fault = std::get_if<WorkerFault>(&answer)) {
            Disks(setup_->scratch).suspect(fault->reason);
            return *fault;
        }
    }
    units_.push_back(unit.id);
    return std::nullopt;
}

Answer KernelWorker::launch(std::string_view action, Job& job, const worker::RunOptions& options,
                            const Patience& patience) {
    if (std::optional<WorkerFault> fault = build(*job.unit, patience.compiling)) {
        return *fault;
    }
    const std::size_t workload = job.launch.workload;
    const KernelSetup::Inputs& inputs = setup_->workloads.at(workload);
    const auto [expected, is_new] = loaded_.try_emplace(workload);
    if (is_new) {
        insist(worker::load_request(workload, inputs.buffers, inputs.sizes));
    }
    if (expected->second != inputs.expected) {
        insist({{{"do", "expect"}, {"workload", workload}}, inputs.expected});
        expected->second = inputs.expected;
    }
    Answer answer = process_->call({{{"do", action}, {"job", job.launch}, {"options", options}}}, patience);
    // A driver may compile at the launch. What was found by comparing with the device's limits never got that far.
    if (const auto* fault = std::get_if<WorkerFault>(&answer); fault != nullptr && !fault->certain) {
        Disks(setup_->scratch).suspect(fault->reason);
    }
    if (!std::exchange(job.has_launched, true)) {
        job.launch_seconds = process_->seconds_compiling();
    }
    return answer;
}

} // namespace paretune::measure
