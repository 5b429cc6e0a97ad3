#include "tuner/measure/command_runner.hpp"

#include "datasets/image.hpp"
#include "support/hash.hpp"
#include "tuner/program/digest.hpp"

#include <re2/re2.h>

#include <fstream>

namespace paretune::measure {
namespace {

namespace fs = std::filesystem;
using program::is_within;
using repo::Status;
using Kind = worker::Completion::Kind;

/// Binary PGM, and anything without a header, stays as it is.
bool needs_converting(const fs::path& file) {
    std::string start(4, '\0');
    std::ifstream(file, std::ios::binary).read(start.data(), 4);
    static const RE2 image(R"(^(\x89PNG|\xff\xd8\xff|P[236][\s#]))", RE2::Latin1);
    return RE2::PartialMatch(start, image);
}

fs::path dataset_file(const program::Workload& workload, bool wants_pgm, const fs::path& folder) {
    if (workload.dataset.empty()) {
        return {};
    }
    fs::create_directory(folder);
    if (workload.dataset_path.empty()) {
        return workload.data->as_file(folder);
    }
    if (!wants_pgm || !needs_converting(workload.dataset_path)) {
        return workload.dataset_path;
    }
    fs::path converted = folder / workload.dataset_path.filename().replace_extension(".pgm");
    write_file(converted, encode_pgm(to_grey(datasets::read_image(workload.dataset_path))));
    return converted;
}

Fault fault_of(const worker::Completion& completion, const RunRequest& request) {
    switch (completion.kind) {
    case Kind::not_started:
        return {Status::launch_failed, completion.cause};
    case Kind::timed_out:
        return {Status::timeout, fmt::format("the run took over {:.3g} s; --timeout allows more", request.timeout),
                request.timeout};
    case Kind::cut_short:
        return {Status::timeout, "cut short: far slower than the best so far", hopeless_after(*request.time_to_beat),
                true};
    default:
        const std::string line =
            last_line(last_line(completion.errors).empty() ? completion.output : completion.errors);
        return {Status::crashed, completion.cause + (line.empty() ? "" : ": ") + line};
    }
}

/// Each build has its own folder, so a program that prints its own name would never match another.
void hide_scratch(std::string& text, const fs::path& scratch) {
    if (text.find(scratch.native()) != std::string::npos) {
        RE2::GlobalReplace(&text, RE2(RE2::QuoteMeta(scratch.native()), RE2::Latin1), "{scratch}");
    }
}

} // namespace

CommandRunner::CommandRunner(const program::Program& program, std::span<const program::Workload> workloads,
                             CommandLauncher& launcher, program::Inputs& inputs,
                             std::map<std::string, std::string> environment)
    : program_(program), body_(std::get<program::CommandBody>(program.body)), workloads_(workloads),
      launcher_(launcher), inputs_(inputs), environment_(std::move(environment)), reader_(body_) {
    // make knows nothing of flags, so a run that builds for itself is told to build everything.
    environment_.emplace("MAKEFLAGS", body_.build.empty() && run_uses(body_, "flags") ? "B" : "");
    for (const program::Workload& workload : workloads) {
        datasets_.push_back(
            dataset_file(workload, body_.wants_pgm, launcher.scratch() / std::to_string(datasets_.size())));
    }
}

program::CommandPlan CommandRunner::plan_of(const CommandJob& job) const {
    return plan_command(program_, workloads_[job.workload], job.config,
                        {job.build->exe(), job.build->scratch.path(), dataset(job.workload)});
}

program::Paths CommandRunner::named_files(const CommandJob& job) const {
    // Any of them might be the build's.
    if (job.build->accesses.refused) {
        return {};
    }
    const program::CommandPlan plan = plan_of(job);
    program::Paths files;
    for (const std::string& argument : plan.run) {
        for (const std::string& name : {argument, argument.substr(argument.find('=') + 1)}) {
            if (!program::stamp_of(inputs_.folder() / name).empty()) {
                files.insert(program::real_path(inputs_.folder() / name));
            }
        }
    }
    for (const std::string& output : plan.outputs) {
        files.erase(program::real_path(inputs_.folder() / output));
    }
    std::erase_if(files, [&](const fs::path& file) {
        return is_within(file, launcher_.scratch()) || is_within(file, dataset(job.workload)) ||
               job.build->accesses.written.contains(file) || job.build->copies.contains(file);
    });
    return files;
}

std::string CommandRunner::identity(const CommandJob& job) const {
    const program::Workload& workload = workloads_[job.workload];
    const program::CommandPlan plan = plan_command(program_, workload, job.config);
    std::string bytes;
    try {
        Json::to_msgpack(Json::array({job.build->digest, plan.run, plan.environment, plan.outputs,
                                      plan_cores(program_, workload, job.config)}),
                         bytes);
    } catch (const InputError&) {
        return to_text(job.config);
    }
    return content_hash(bytes);
}

void CommandRunner::remove_outputs(const CommandJob& job, const program::CommandPlan& plan) const {
    for (const std::string& output : plan.outputs) {
        const fs::path file = program::real_path(inputs_.folder() / output);
        const bool is_precious = file == dataset(job.workload) || std::ranges::count(body_.sources, file) != 0 ||
                                 job.build->accesses.read.contains(file);
        if (std::error_code error; is_precious || (exists(file, error) && !is_regular_file(file, error))) {
            throw InputError("{}: verify.files: {} is {}, and outputs are removed before each run; name a file that "
                             "the run only writes",
                             program_.file.string(), output, is_precious ? "an input" : "not a plain file");
        }
        if (std::error_code error; !fs::remove(file, error) && error && error != std::errc::not_a_directory) {
            throw RunError("{}: cannot remove this earlier output: {}", file.string(), error.message());
        }
    }
}

worker::Completion CommandRunner::execute(const CommandJob& job, const program::CommandPlan& plan,
                                          const RunRequest& request, bool watch) {
    worker::Execution execution{
        .arguments = plan.run, .environment = plan.environment, .deadline = request.timeout, .watch = watch};
    execution.environment.insert(environment_.begin(), environment_.end());
    if (request.time_to_beat) {
        execution.cut_after = hopeless_after(*request.time_to_beat);
    }
    try {
        execution.cores = plan_cores(program_, workloads_[job.workload], job.config);
    } catch (const InputError& error) {
        return {Kind::not_started, error.what()};
    }
    remove_outputs(job, plan);
    if (watch) {
        return launcher_.execute(execution);
    }
    // A timed run is not watched, but the scripts and data that it names are known even so.
    std::map<fs::path, std::string> stamps;
    for (const fs::path& file : named_files(job)) {
        stamps[file] = program::stamp_of(file);
    }
    worker::Completion completion = launcher_.execute(execution);
    for (const auto& [file, stamp] : stamps) {
        if (stamp == program::stamp_of(file) || inputs_.is_core(file)) {
            inputs_.note({file});
        } else {
            inputs_.disregard({file});
        }
    }
    return completion;
}

std::optional<double> CommandRunner::binary_size(const CommandJob& job, const program::CommandPlan& plan) const {
    const bool is_own_program = plan.run[0].find('/') != std::string::npos;
    const fs::path started = program::real_path(inputs_.folder() / plan.run[0]);
    const bool was_built =
        is_within(started, job.build->scratch.path()) || job.build->accesses.written.contains(started);
    std::error_code error;
    std::uintmax_t bytes = file_size(job.build->exe(), error);
    if (error && is_own_program && (was_built || body_.build.empty())) {
        bytes = file_size(started, error);
    }
    if (error && job.build->product_bytes == 0) {
        return std::nullopt;
    }
    return static_cast<double>(error ? job.build->product_bytes : bytes);
}

CommandRun CommandRunner::run(const CommandJob& job, const RunRequest& request, bool watch) {
    if (job.build->fault) {
        return {*job.build->fault};
    }
    const program::CommandPlan plan = plan_of(job);
    worker::Completion completion = execute(job, plan, request, watch);
    CommandRun run{.accesses = std::move(completion.accesses)};
    if (completion.kind != Kind::succeeded) {
        run.outcome = fault_of(completion, request);
        return run;
    }
    auto [metrics, flaw] = reader_.read(completion.output, completion.errors);
    if (request.verify && body_.stdout_check != program::StdoutCheck::never) {
        hide_scratch(completion.output, job.build->scratch.path());
        run.outputs.push_back(printed_output(body_, std::move(completion.output), completion.earlier_output));
    }
    for (std::size_t index = 0; request.verify && index < plan.outputs.size(); ++index) {
        const fs::path file = inputs_.folder() / plan.outputs[index];
        if (program::stamp_of(file).empty()) {
            flaw = fmt::format("it did not write {}", file.filename().string());
        } else {
            run.outputs.push_back(file_output(body_.outputs[index], file.filename(), file));
        }
    }
    // Builds are kept, and large outputs would pile up with them.
    for (const std::string& output : plan.outputs) {
        if (std::error_code ignored; is_within(output, launcher_.scratch())) {
            fs::remove(output, ignored);
        }
    }
    if (flaw) {
        run.outcome = Fault{Status::wrong, *flaw};
        return run;
    }
    const double wall = std::max(completion.wall_seconds, 1e-9);
    run.reported_time = !metrics.emplace("time", wall).second;
    metrics["wall_time"] = wall;
    metrics["peak_memory"] = completion.peak_bytes;
    metrics["build_time"] = job.build->seconds;
    if (const std::optional<double> bytes = binary_size(job, plan)) {
        metrics["binary_size"] = *bytes;
    }
    const double undisturbed = metrics["time"] * std::min(1.0, completion.busy_seconds / wall);
    run.outcome = Sample{std::move(metrics), undisturbed};
    return run;
}

} // namespace paretune::measure
