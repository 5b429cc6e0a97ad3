#include "tuner/measure/kernel_bench.hpp"

#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/stopwatch.hpp"
#include "tuner/measure/devices.hpp"
#include "tuner/measure/kernel_builder.hpp"
#include "tuner/measure/statistics.hpp"

#include <future>
#include <ranges>

namespace paretune::measure {
namespace {

using repo::Status;

constexpr std::size_t most_jobs_remembered = 4096;

class KernelBench : public Bench {
public:
    KernelBench(KernelRecipe recipe, std::size_t index, worker::DeviceInfo device, BenchSettings settings);

    const repo::Platform& platform() const override { return device_.platform; }
    std::string accelerator() const override { return accelerator_name(device_, setup_.device); }
    std::size_t useful_batch() const override { return workers_.size() * (joins_ ? 24 : 8); }
    double first_run_timeout() const override { return 60; }
    bool needs_reference() const override { return recipe_.needs_reference; }
    void prepare(std::span<const Bindings> configs, Purpose purpose, const RunRequest& request) override;
    std::string identity(const Bindings& config) const override;
    RunOutcome run(const Bindings& config, std::size_t workload, const RunRequest& request) override;
    Metrics extra_metrics(const Bindings& config, std::size_t workload, const RunRequest& request) override;

private:
    struct Reference {
        /// False until the outputs of the reference steps, or of a first configuration, are known.
        bool is_known = false;
        std::string label;
    };

    std::string place(std::size_t workload, const Planned& planned);
    void isolate(Job& job) const;
    Patience patience(const RunRequest& request) const;
    void rebuild(Job& job, const RunRequest& request);
    std::optional<WorkerFault> adopt_outputs(KernelWorker& worker, Job& job, const RunRequest& request);
    void run_reference_steps(std::size_t workload, const RunRequest& request);
    Answer attempt(KernelWorker& worker, Job& job, const Bindings& config, const RunRequest& request,
                   bool with_transfers);
    RunOutcome run_job(const Bindings& config, std::size_t workload, const RunRequest& request, bool with_transfers);

    KernelRecipe recipe_;
    BenchSettings settings_;
    KernelSource source_;
    worker::DeviceInfo device_;
    ScratchFolder scratch_;
    KernelSetup setup_;
    std::vector<Reference> references_;
    std::vector<KernelWorker> workers_;
    /// By identity, so that configurations which differ in nothing that matters share a job.
    std::map<std::string, Job> jobs_;
    /// The identities of each prepared configuration's jobs, by workload.
    std::map<Bindings, std::vector<std::string>> prepared_;
    std::map<std::string, double> unit_seconds_;
    bool joins_ = false;
    /// Times that a variant failed in a joint build and passed alone.
    std::size_t joint_mishaps_ = 0;
    KernelBuilder::Report priming_;
    double first_build_ = 0;
};

KernelBench::KernelBench(KernelRecipe recipe, std::size_t index, worker::DeviceInfo device, BenchSettings settings)
    : recipe_(std::move(recipe)), settings_(std::move(settings)), source_(recipe_.source), device_(std::move(device)),
      setup_{.device = index, .scratch = scratch_.path(), .environment = pocl_environment(scratch_.path())} {
    double bytes = 0;
    for (const KernelRecipe::Inputs& given : recipe_.workloads) {
        const Planned planned = recipe_.plan(setup_.workloads.size(), settings_.default_config);
        KernelSetup::Inputs& inputs = setup_.workloads.emplace_back(given.buffers, given.sizes);
        std::ranges::transform(inputs.buffers, std::back_inserter(inputs.expected), &program::BufferPlan::expected);
        references_.push_back({.is_known = !recipe_.needs_reference && !given.reference});
        for (std::size_t n = 0; n < inputs.buffers.size() && planned.index() == 0; ++n) {
            bytes += static_cast<double>(std::get<0>(planned).counts[n] * inputs.buffers[n].type.bytes());
        }
    }
    // Each worker holds the buffers, their first content and the expected outputs.
    // On a CPU, a run over gigabytes outlasts a build, so further builders save less than their copies cost.
    constexpr double most_worth_copying = 4e9;
    const double half = static_cast<double>(device_.memory_bytes) / 2;
    const double room = (device_.platform.kind == "cpu" ? std::min(half, most_worth_copying) : half) / (3 * bytes + 1);
    while (workers_.empty() ||
           (workers_.size() < settings_.workers && static_cast<double>(workers_.size() + 1) < room)) {
        workers_.emplace_back(setup_);
    }
    joins_ = source_.can_join(recipe_.kernels) && !settings_.needed_metrics.contains("build_time");
}

std::string KernelBench::place(std::size_t workload, const Planned& planned) {
    Job job;
    if (const auto* plan = std::get_if<program::KernelPlan>(&planned)) {
        job.macros = source_.used(plan->macros, plan->options);
        job.options = plan->options;
        job.launch = {.workload = workload, .counts = plan->counts, .launches = plan->launches};
    } else {
        job.fault = WorkerFault{{Status::launch_failed, std::get<program::Refusal>(planned).reason}, true};
    }
    std::string identity =
        content_hash(dump({job.macros, job.options, job.launch, job.fault ? job.fault->reason : ""}));
    jobs_.try_emplace(identity, std::move(job));
    return identity;
}

void KernelBench::isolate(Job& job) const {
    if (!job.unit || job.unit->variants > 1) {
        job.assign(std::make_shared<const Unit>(source_.unit(std::span(&job.macros, 1), job.options)), 0);
    }
}

Patience KernelBench::patience(const RunRequest& request) const {
    Patience patience{.compiling = build_deadline(settings_, first_build_), .running = request.timeout};
    if (request.time_to_beat) {
        patience.cut_after = hopeless_after(*request.time_to_beat);
        if (platform().kind == "cpu") {
            const double to_match_best = *request.time_to_beat * static_cast<double>(platform().compute_units);
            patience.cut_after_cpu = std::max(2 * to_match_best, *patience.cut_after / 2);
        }
    }
    return patience;
}

// Whatever goes wrong here goes wrong again in the run that follows.
void KernelBench::rebuild(Job& job, const RunRequest& request) {
    // Drivers' caches see through comments, but go by the options.
    const std::string options = fmt::format("{} -DPARETUNE_BUILD_{}", job.options, unique_id());
    job.assign(std::make_shared<const Unit>(source_.unit(std::span(&job.macros, 1), options)), 0);
    const Stopwatch clock;
    if (!workers_[job.home].build(*job.unit, patience(request).compiling)) {
        job.unit_seconds = clock.seconds();
        // This times the code generation, and warms the caches again.
        workers_[job.home].launch("run", job, {.verify = true}, patience(request));
    }
}

void KernelBench::prepare(std::span<const Bindings> configs, Purpose purpose, const RunRequest& request) {
    if (jobs_.size() > most_jobs_remembered) {
        jobs_.clear();
    }
    prepared_.clear();
    std::vector<Job*> unbuilt;
    for (const Bindings& config : configs) {
        std::vector<std::string>& identities = prepared_[config] = {};
        for (std::size_t workload = 0; workload < recipe_.workloads.size(); ++workload) {
            identities.push_back(place(workload, recipe_.plan(workload, config)));
            Job* job = &jobs_.at(identities.back());
            const bool is_ready = job->unit && (purpose == Purpose::search || job->unit->variants == 1);
            if (!is_ready && !job->fault && std::ranges::count(unbuilt, job) == 0) {
                unbuilt.push_back(job);
            }
        }
    }
    // Priming moves compiling onto all the cores, which pays as long as it runs less of the kernels than it saves.
    const auto helpers = static_cast<double>(workers_.size() - 1);
    const bool primes = device_.compiles_at_launch && unbuilt.size() > 1 && helpers > 0 &&
                        priming_.run_seconds <= 1 + helpers * priming_.compile_seconds / 2;
    const bool joins = joins_ && purpose == Purpose::search && joint_mishaps_ < 3;
    const auto report = KernelBuilder(source_, workers_, {joins, primes, patience(request)}).build(unbuilt);
    for (Job* job : unbuilt) {
        // A worker that already holds a unit takes no time to build it.
        double& seconds = unit_seconds_[job->unit->id];
        seconds = job->unit_seconds = std::max(seconds, job->unit_seconds);
    }
    joint_mishaps_ += report.wrongly_blamed;
    priming_.compile_seconds += report.compile_seconds;
    priming_.run_seconds += report.run_seconds;
    if (purpose == Purpose::comparison) {
        // Where the buffers lie in memory differs between processes, and shows in the times.
        for (const std::string& identity : prepared_ | std::views::values | std::views::join) {
            jobs_.at(identity).home = 0;
        }
    }
}

std::string KernelBench::identity(const Bindings& config) const {
    return dump(prepared_.at(config));
}

std::optional<WorkerFault> KernelBench::adopt_outputs(KernelWorker& worker, Job& job, const RunRequest& request) {
    const Answer answer = worker.launch("run", job, {.verify = true, .as_reference = true}, patience(request));
    if (const auto* fault = std::get_if<WorkerFault>(&answer)) {
        return *fault;
    }
    KernelSetup::Inputs& inputs = setup_.workloads[job.launch.workload];
    for (std::size_t n = 0; n < inputs.buffers.size(); ++n) {
        const worker::Blob& stated = inputs.buffers[n].expected;
        inputs.expected[n] = stated ? stated : std::get<worker::Message>(answer).blobs.at(n);
    }
    return std::nullopt;
}

void KernelBench::run_reference_steps(std::size_t workload, const RunRequest& request) {
    Job& job = jobs_.at(place(workload, *recipe_.workloads[workload].reference));
    isolate(job);
    // A plain reference may be far slower than anything that is tuned.
    constexpr double least_patience = 600;
    if (const auto fault = adopt_outputs(workers_[0], job, {.timeout = std::max(request.timeout, least_patience)})) {
        throw RunError("{}: verify.steps: the reference failed, so nothing can be verified: {}", recipe_.file,
                       fault->status == Status::build_failed ? first_error(fault->reason) : fault->reason);
    }
    references_[workload].is_known = true;
}

Answer KernelBench::attempt(KernelWorker& worker, Job& job, const Bindings& config, const RunRequest& request,
                            bool with_transfers) {
    Reference& reference = references_[job.launch.workload];
    const bool is_reference = !reference.is_known;
    if (is_reference) {
        if (const auto fault = adopt_outputs(worker, job, request)) {
            return *fault;
        }
    }
    const worker::RunOptions options{.verify = request.verify || job.strikes > 0, .with_transfers = with_transfers};
    Patience limits = patience(request);
    if (!options.verify) {
        // A repeat sends no notices, which would disturb it, so one deadline covers restoring the buffers too.
        limits = {worker::Phase::running, limits.compiling, 2 * request.timeout + 10};
    }
    Answer answer = worker.launch("run", job, options, limits);
    if (auto* fault = std::get_if<WorkerFault>(&answer); is_reference && fault == nullptr) {
        reference = {true, content_hash(to_text(config))};
    } else if (is_reference && fault->status == Status::wrong) {
        fault->reason = "it does not repeat its own output, or misses the expected one: " + fault->reason;
    }
    return answer;
}

RunOutcome KernelBench::run_job(const Bindings& config, std::size_t workload, const RunRequest& request,
                                bool with_transfers) {
    if (!references_[workload].is_known && recipe_.workloads[workload].reference) {
        run_reference_steps(workload, request);
    }
    Job& job = jobs_.at(prepared_.at(config).at(workload));
    if (request.rebuild && !job.fault) {
        rebuild(job, request);
    }
    Answer answer = job.fault ? *job.fault : attempt(workers_[job.home], job, config, request, with_transfers);
    const auto* fault = std::get_if<WorkerFault>(&answer);
    // The worker or the joint build may be to blame, so the configuration gets a try with neither. But one that is
    // wrong twice is wrong, even if not every time.
    if (fault != nullptr && !fault->certain && !job.has_hung &&
        job.strikes < (fault->status == Status::wrong ? 1 : 2)) {
        const bool was_joint = job.unit->variants > 1;
        // An error code that a fresh worker does not repeat tells of a decaying driver, however often it comes.
        const bool is_drivers_fault = fault->status == Status::launch_failed;
        isolate(job);
        if (device_.compiles_at_launch && was_joint && workers_[job.home].is_running()) {
            // Through the disk cache, this spares the fresh worker its slow first build.
            workers_[job.home].build(*job.unit, patience(request).compiling);
        }
        KernelWorker fresh(setup_);
        RunRequest verified = request;
        verified.verify = true;
        answer = attempt(fresh, job, config, verified, with_transfers);
        fault = std::get_if<WorkerFault>(&answer);
        if (fault == nullptr || !workers_[job.home].is_running()) {
            workers_[job.home] = std::move(fresh);
        }
        if (fault == nullptr) {
            job.fault.reset();
            job.strikes += is_drivers_fault ? 0 : 1;
            joint_mishaps_ += was_joint ? 1 : 0;
        }
    }
    const std::string& label = references_[workload].label;
    if (fault != nullptr) {
        Fault told = *fault;
        told.reason = told.status == Status::build_failed ? first_error(told.reason) : told.reason;
        told.reference = label;
        return told;
    }
    const double build_time = job.unit_seconds + job.launch_seconds;
    first_build_ = first_build_ > 0 ? first_build_ : build_time;
    const Json& body = std::get<worker::Message>(answer).body;
    Sample sample{.metrics = body.at("metrics"), .verified = true, .reference = label};
    sample.metrics["build_time"] = build_time;
    sample.undisturbed_time = sample.metrics.at("time");
    if (platform().kind == "cpu") {
        const double spread = body.at("cpu_seconds").get<double>() / static_cast<double>(platform().compute_units);
        sample.undisturbed_time = std::min(sample.undisturbed_time, spread);
    }
    return sample;
}

RunOutcome KernelBench::run(const Bindings& config, std::size_t workload, const RunRequest& request) {
    return run_job(config, workload, request, settings_.needed_metrics.contains("time_with_transfers"));
}

Metrics KernelBench::extra_metrics(const Bindings& config, std::size_t workload, const RunRequest& request) {
    constexpr std::size_t most_runs = 5;
    constexpr double enough_seconds = 0.03;
    std::vector<double> times;
    for (const Stopwatch clock; times.size() < most_runs && clock.seconds() < enough_seconds;) {
        const RunOutcome outcome = run_job(config, workload, request, true);
        if (!std::holds_alternative<Sample>(outcome)) {
            return {};
        }
        times.push_back(std::get<Sample>(outcome).metrics.at("time_with_transfers"));
    }
    return {{"time_with_transfers", median(times)}};
}

} // namespace

std::unique_ptr<Bench> open_kernel_bench(const program::Program& program, std::span<const program::Workload> workloads,
                                         const BenchSettings& settings) {
    // The drivers take as long to start as most fills to try.
    auto listing = std::async(std::launch::async, list_devices);
    KernelRecipe recipe = recipe_of(program, workloads, settings.default_config);
    return open_kernel_bench(std::move(recipe), listing.get(), settings);
}

std::unique_ptr<Bench> open_kernel_bench(KernelRecipe recipe, std::span<const worker::DeviceInfo> devices,
                                         const BenchSettings& settings) {
    const std::size_t index = choose_device(devices, settings.device);
    return std::make_unique<KernelBench>(std::move(recipe), index, devices[index], settings);
}

std::string kernel_options(const program::Program& program, const program::Workload& workload, const Bindings& config) {
    auto plan = std::get<program::KernelPlan>(plan_kernel(program, workload, config));
    const KernelSource source(std::get<program::KernelBody>(program.body).source);
    plan.macros.merge(source.used(size_macros(program, workload), plan.options));
    std::string options;
    for (const auto& [name, value] : plan.macros) {
        const std::string text = to_text(value);
        options += fmt::format("-D{0}={2}{1}{2} ", name, text, text.find(' ') == std::string::npos ? "" : "\"");
    }
    options += plan.options;
    return options.erase(options.find_last_not_of(' ') + 1);
}

} // namespace paretune::measure
