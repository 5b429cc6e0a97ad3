#include "tuner/worker/kernel_runner.hpp"

#include "support/stopwatch.hpp"
#include "tuner/worker/launch_check.hpp"
#include "tuner/worker/start_watch.hpp"

#include <atomic>
#include <ctime>

namespace paretune::worker {
namespace {

using repo::Status;

cl::NDRange to_range(const std::vector<std::uint64_t>& sizes) {
    switch (sizes.size()) {
    case 0:
        return cl::NullRange;
    case 1:
        return {sizes[0]};
    case 2:
        return {sizes[0], sizes[1]};
    default:
        return {sizes[0], sizes[1], sizes[2]};
    }
}

/// One work-group, or as few as keep the widest axis on its side of 65535, since PoCL compiles each side apart.
program::Launch least_launch(program::Launch launch) {
    constexpr std::uint64_t wide = 65535;
    if (!launch.local.empty()) {
        const std::size_t widest = std::ranges::max_element(launch.global) - launch.global.begin();
        const std::uint64_t width = launch.global[widest];
        launch.global = launch.local;
        if (width >= wide) {
            launch.global[widest] = std::min(width, (wide / launch.local[widest] + 1) * launch.local[widest]);
        }
    }
    return launch;
}

/// PoCL's serial device, which compiles and runs inside the enqueuing call, deadlocks on a launch that is held back.
bool starts_after_compiling(const DeviceInfo& device) {
    const std::string& name = device.platform.reported_name;
    return device.compiles_at_launch && !name.starts_with("basic-") && !name.starts_with("cpu-minimal-");
}

double process_seconds() {
    return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

} // namespace

KernelRunner::KernelRunner(cl::Device device, Notifier notify)
    : device_(std::move(device)), context_(device_), queue_(context_, device_, CL_QUEUE_PROFILING_ENABLE),
      starts_after_compiling_(starts_after_compiling(describe(device_))), notify_(std::move(notify)) {}

void KernelRunner::load(std::size_t workload, const std::vector<program::BufferPlan>& buffers, const Bindings& sizes) {
    Workload& loaded = workloads_[workload];
    loaded.buffers.reserve(buffers.size());
    for (const program::BufferPlan& plan : buffers) {
        loaded.buffers.emplace_back(queue_, plan, sizes);
    }
    loaded.expected.resize(buffers.size());
    loaded.dirty.resize(buffers.size());
}

void KernelRunner::expect(std::size_t workload, std::span<const Blob> contents) {
    Workload& loaded = workloads_.at(workload);
    for (std::size_t n = 0; n < contents.size(); ++n) {
        if (contents[n]) {
            const program::BufferPlan& plan = loaded.buffers.at(n).plan();
            loaded.expected[n].emplace(plan.name, plan.type, plan.tolerance, contents[n]);
        }
    }
}

void KernelRunner::build(const std::string& unit, const std::string& source, const std::string& options) {
    const cl::Program built(context_, source);
    const std::string all_options = options + " -cl-kernel-arg-info";
    if (const cl_int code = clBuildProgram(built(), 1, &device_(), all_options.c_str(), nullptr, nullptr);
        code != CL_SUCCESS) {
        std::string log = built.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_);
        // Intel names a refused option on a last line that does not say "error", so the code must not displace it.
        log.erase(log.find_last_not_of(" \n") + 1);
        const char* const joint = log.empty() ? "" : code == CL_INVALID_BUILD_OPTIONS ? "; " : "\n";
        throw Failure{Status::build_failed, log + joint + describe(cl::Error(code, "clBuildProgram"))};
    }
    units_[unit] = built;
}

void KernelRunner::release(const std::string& unit) {
    units_.erase(unit);
}

std::vector<cl::Kernel> KernelRunner::bind(const KernelJob& job) {
    Workload& workload = workloads_.at(job.workload);
    const cl_ulong largest = device_.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
    for (std::size_t n = 0; n < workload.buffers.size(); ++n) {
        const program::BufferPlan& plan = workload.buffers[n].plan();
        if (job.counts.at(n) > largest / plan.type.bytes()) {
            throw Failure{Status::launch_failed,
                          fmt::format("{} is over the device's limit of {} bytes for a buffer", plan.name, largest),
                          true};
        }
        workload.buffers[n].resize(job.counts[n]);
    }
    std::vector<cl::Kernel> kernels;
    for (const program::Launch& step : job.launches) {
        kernels.emplace_back(units_.at(job.unit), (job.prefix + step.kernel).c_str());
        if (const auto refusal = bind_arguments(kernels.back(), device_, step, workload.buffers)) {
            throw Failure{Status::launch_failed, fmt::format("{}: {}", step.kernel, *refusal), true};
        }
    }
    return kernels;
}

KernelRunner::Run KernelRunner::launch(std::span<const cl::Kernel> kernels, std::span<const program::Launch> launches,
                                       bool with_notices) {
    queue_.finish();
    std::vector<cl::Event> events(kernels.size());
    std::atomic<double> started = process_seconds();
    double cpu_seconds = 0;
    for (std::size_t n = 0; n < kernels.size(); ++n) {
        if (with_notices) {
            notify_(Phase::compiling);
        }
        // The launch is held back until the callback is in place, for PoCL calls none for a state that has passed.
        const bool watches_start = with_notices && starts_after_compiling_;
        std::vector<cl::Event> gate;
        if (watches_start) {
            gate.push_back(cl::UserEvent(context_));
        }
        queue_.enqueueNDRangeKernel(kernels[n], to_range(launches[n].offset), to_range(launches[n].global),
                                    to_range(launches[n].local), &gate, &events[n]);
        if (!with_notices) {
            continue;
        }
        const auto on_start = [&] {
            notify_(Phase::running);
            started = process_seconds();
        };
        std::optional<StartWatch> watch;
        if (watches_start) {
            watch.emplace(events[n], on_start);
            clSetUserEventStatus(gate[0](), CL_COMPLETE);
        } else {
            on_start();
        }
        events[n].wait();
        watch.reset();
        cpu_seconds += process_seconds() - started.exchange(process_seconds());
    }
    cl::WaitForEvents(events);
    cpu_seconds += process_seconds() - started;
    if (with_notices) {
        notify_(Phase::tidying);
    }
    cl_ulong nanoseconds = 0;
    for (const cl::Event& event : events) {
        const cl_ulong start = event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
        const cl_ulong end = event.getProfilingInfo<CL_PROFILING_COMMAND_END>();
        if (end < start || end == 0) {
            throw Failure{Status::launch_failed, "the driver reports an impossible time", false, true};
        }
        // A run shorter than one step of the clock took up to that step.
        nanoseconds += std::max<cl_ulong>({end - start, device_.getInfo<CL_DEVICE_PROFILING_TIMER_RESOLUTION>(), 1});
    }
    return {{{"time", static_cast<double>(nanoseconds) / 1e9}}, cpu_seconds};
}

double KernelRunner::prime(const KernelJob& job) {
    const std::vector<cl::Kernel> kernels = bind(job);
    std::vector<program::Launch> launches;
    std::ranges::transform(job.launches, std::back_inserter(launches), least_launch);
    Workload& workload = workloads_.at(job.workload);
    workload.dirty.assign(workload.dirty.size(), true);
    return launch(kernels, launches, true).metrics.at("time");
}

KernelRunner::Run KernelRunner::run_with_transfers(std::span<const cl::Kernel> kernels, const KernelJob& job,
                                                   bool with_notices) {
    Workload& workload = workloads_.at(job.workload);
    const Stopwatch upload;
    for (GuardedBuffer& buffer : workload.buffers) {
        if (buffer.has_fill()) {
            buffer.restore();
        }
    }
    double transfers = upload.seconds();
    Run run = launch(kernels, job.launches, with_notices);
    const Stopwatch download;
    for (std::size_t n = 0; n < workload.buffers.size(); ++n) {
        if (workload.expected[n] || workload.buffers[n].plan().output) {
            workload.buffers[n].download(downloaded_);
        }
    }
    transfers += download.seconds();
    run.metrics["time_with_transfers"] = run.metrics.at("time") + transfers;
    return run;
}

KernelRunner::Run KernelRunner::run(const KernelJob& job, const RunOptions& options) {
    const std::vector<cl::Kernel> kernels = bind(job);
    Workload& workload = workloads_.at(job.workload);
    std::vector<GuardedBuffer>& buffers = workload.buffers;
    for (std::size_t n = 0; n < buffers.size(); ++n) {
        if (options.verify) {
            buffers[n].mend_guards();
        }
        if (buffers[n].has_fill() ? workload.dirty[n] : options.verify) {
            buffers[n].restore();
        }
    }
    const std::string job_name = dump(job);
    workload.dirty = workload.changed_by.try_emplace(job_name, buffers.size(), true).first->second;
    Run run = options.with_transfers ? run_with_transfers(kernels, job, options.verify)
                                     : launch(kernels, job.launches, options.verify);
    if (!options.verify) {
        return run;
    }
    for (std::size_t n = 0; n < buffers.size(); ++n) {
        if (const auto stray = buffers[n].stray_write()) {
            // It may have gone further than the guard zone, into the driver's own memory.
            throw Failure{Status::wrong, *stray, false, true};
        }
        workload.dirty[n] = !buffers[n].is_untouched();
    }
    workload.changed_by[job_name] = workload.dirty;
    (options.as_reference ? collect_outputs : check_outputs)(workload, run);
    return run;
}

void KernelRunner::check_outputs(const Workload& workload, Run& run) {
    double& max_error = run.metrics["max_error"];
    for (std::size_t n = 0; n < workload.buffers.size(); ++n) {
        Comparison comparison;
        if (workload.expected[n]) {
            workload.buffers[n].inspect([&](std::string_view got) { comparison = workload.expected[n]->compare(got); });
        }
        if (comparison.mismatch) {
            throw Failure{Status::wrong, *comparison.mismatch};
        }
        max_error = std::max(max_error, comparison.max_error);
    }
}

void KernelRunner::collect_outputs(const Workload& workload, Run& run) {
    const bool marked = std::ranges::any_of(workload.buffers, [](auto& buffer) { return buffer.plan().output; });
    for (std::size_t n = 0; n < workload.buffers.size(); ++n) {
        const GuardedBuffer& buffer = workload.buffers[n];
        Blob& output = run.outputs.emplace_back();
        if (marked ? !buffer.plan().output : !workload.dirty[n]) {
            continue;
        }
        if (!buffer.has_fill() && !workload.dirty[n]) {
            throw Failure{Status::wrong, fmt::format("all of {} is unwritten; if the kernel adds to it, give it a "
                                                     "\"fill\"",
                                                     buffer.plan().name)};
        }
        buffer.inspect([&](std::string_view content) { output = std::make_shared<const std::string>(content); });
    }
    if (std::ranges::all_of(run.outputs, std::logical_not())) {
        throw Failure{Status::wrong, "it changes no buffer, so there is nothing to verify; mark one as \"output\""};
    }
    run.metrics["max_error"] = 0;
}

} // namespace paretune::worker
