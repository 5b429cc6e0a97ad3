#include "tuner/measure/command_bench.hpp"

#include "support/hash.hpp"
#include "support/suggest.hpp"
#include "tuner/measure/command_platform.hpp"
#include "tuner/measure/command_runner.hpp"
#include "tuner/measure/devices.hpp"
#include "tuner/program/digest.hpp"

#include <ranges>

namespace paretune::measure {
namespace {

namespace fs = std::filesystem;
using program::is_within;
using program::Origin;
using program::StdoutCheck;

/// What the outputs on one workload must match.
struct Reference {
    CommandJob job;
    std::vector<CommandOutput> outputs;
    bool reported_time = false;
    /// How often the job has been run again and given the same.
    int repeats = 0;
    bool varies = false;
};

std::optional<std::string> first_mismatch(const Reference& reference, const CommandRun& run) {
    for (std::size_t index = 0; index < run.outputs.size(); ++index) {
        if (std::optional<std::string> mismatch = find_mismatch(reference.outputs[index], run.outputs[index])) {
            return mismatch;
        }
    }
    return std::nullopt;
}

/// Where a program's own OpenCL driver keeps what it compiles.
fs::path driver_cache() {
    for (const auto& [variable, below] :
         {std::pair("POCL_CACHE_DIR", ""), {"XDG_CACHE_HOME", "pocl"}, {"HOME", ".cache/pocl"}}) {
        if (const char* folder = std::getenv(variable); folder != nullptr && *folder != '\0') {
            return fs::path(folder) / below;
        }
    }
    return "/tmp";
}

class CommandBench final : public Bench {
public:
    CommandBench(const program::Program& program, std::span<const program::Workload> workloads,
                 const BenchSettings& settings, repo::Platform platform, std::string accelerator,
                 std::map<std::string, std::string> environment)
        : program_(program), body_(std::get<program::CommandBody>(program.body)), workloads_(workloads),
          settings_(settings), platform_(std::move(platform)), accelerator_(std::move(accelerator)), inputs_(program),
          launcher_(inputs_.folder(), settings.workers), builds_(program, settings, launcher_, inputs_),
          runner_(program, workloads, launcher_, inputs_, std::move(environment)), references_(workloads.size()) {
        if (body_.uses_opencl) {
            launcher_.disks().add(driver_cache());
        }
        survey();
    }

    const repo::Platform& platform() const override { return platform_; }
    std::string accelerator() const override { return accelerator_; }
    bool starts_afresh() const override { return true; }
    std::size_t useful_batch() const override { return builds_.side_by_side() > 1 ? 4 * builds_.side_by_side() : 1; }
    bool needs_reference() const override { return body_.stdout_check != StdoutCheck::never || !body_.outputs.empty(); }

    void prepare(std::span<const Bindings> configs, Purpose /*purpose*/, const RunRequest& /*request*/) override {
        jobs_.clear();
        std::vector<CommandBuilds::Handle> wanted;
        for (const Bindings& config : configs) {
            for (std::size_t workload = 0; workload < workloads_.size(); ++workload) {
                wanted.push_back(jobs_.try_emplace({config, workload}, job_for(config, workload)).first->second.build);
            }
        }
        builds_.make(wanted);
        for (const CommandBuilds::Handle& build : wanted) {
            if (build->is_done && !build->fault && digests_.size() < 2) {
                digests_[build->digest].insert(build->scratch.path());
            }
        }
    }

    std::string identity(const Bindings& config) const override {
        std::string text;
        for (std::size_t workload = 0; workload < workloads_.size(); ++workload) {
            const CommandJob& job = jobs_.at({config, workload});
            text += job.build->fault || builds_.is_opaque() ? to_text(config) : runner_.identity(job);
            // Different builds may take different times to make the same program.
            text += settings_.needed_metrics.contains("build_time") ? job.build->scratch.path().string() : "";
        }
        return text;
    }

    RunOutcome run(const Bindings& config, std::size_t workload, const RunRequest& request) override {
        const CommandJob& job = jobs_.at({config, workload});
        job.build->is_done = job.build->is_done && !request.rebuild;
        CommandRun run = run_job(job, request);
        if (auto* sample = std::get_if<Sample>(&run.outcome)) {
            if (const std::optional<std::string> lacking = missing_metric(job, run)) {
                return Fault{repo::Status::wrong, "it reported no finite " + *lacking};
            }
            if (request.verify) {
                return verify(job, run, std::move(*sample), request);
            }
        }
        return run.outcome;
    }

    std::vector<std::string> warnings() const override {
        std::vector<std::string> all = builds_.warnings();
        all.insert(all.end(), warnings_.begin(), warnings_.end());
        if (body_.stdout_check == StdoutCheck::if_repeatable && has_disagreed_ && !has_agreed_) {
            all.emplace_back(R"(no other configuration prints what the default does; if it is not meant to, )"
                             R"(match the part that differs under "patterns", or set "verify": false)");
        }
        constexpr std::size_t telling = 4;
        if (!body_.build.empty() && digests_.size() == 1 && digests_.begin()->second.size() >= telling) {
            all.emplace_back("every build gave the same program; check that the flags reach the compiler, as in "
                             R"(["make", "CFLAGS={flags}"])");
        }
        return all;
    }

    FileUse file_use() const override { return {core_, builds_.writes_in_place()}; }

private:
    CommandJob job_for(const Bindings& config, std::size_t workload) {
        return {config, workload, builds_.find(workloads_[workload], config, runner_.dataset(workload))};
    }

    CommandRun run_job(const CommandJob& job, const RunRequest& request) {
        CommandRun run;
        builds_.use(*job.build, [&] { run = runner_.run(job, request, false); });
        return run;
    }

    void survey();
    void record_inputs(const CommandJob& job, const worker::Accesses& run);
    std::optional<std::string> missing_metric(const CommandJob& job, const CommandRun& run) const;
    RunOutcome verify(const CommandJob& job, CommandRun& run, Sample sample, const RunRequest& request);

    const program::Program& program_;
    const program::CommandBody& body_;
    std::span<const program::Workload> workloads_;
    BenchSettings settings_;
    repo::Platform platform_;
    std::string accelerator_;
    program::Inputs inputs_;
    CommandLauncher launcher_;
    CommandBuilds builds_;
    CommandRunner runner_;
    std::vector<std::optional<Reference>> references_;
    std::map<std::pair<Bindings, std::size_t>, CommandJob> jobs_;
    /// The builds that gave each digest, until two digests are known.
    std::map<std::string, program::Paths> digests_;
    std::set<std::string> warnings_;
    /// See `FileUse::inputs`.
    std::vector<std::string> core_;
    /// Whether any other configuration has matched a reference, and whether any has not.
    bool has_agreed_ = false;
    bool has_disagreed_ = false;
};

void CommandBench::survey() {
    const CommandJob job = job_for(settings_.default_config, 0);
    builds_.make_first(*job.build);
    CommandRun run = runner_.run(job, {.timeout = settings_.run_timeout.value_or(first_run_timeout())}, true);
    builds_.learn_from(*job.build, run.accesses);
    record_inputs(job, run.accesses);
    // Nothing that the build made is asked: the user's own program may well be called "cc".
    std::set<std::string> executed = job.build->accesses.executed;
    std::ranges::copy_if(run.accesses.executed, std::inserter(executed, executed.end()),
                         [&](const fs::path& file) { return inputs_.origin(file) != Origin::project; });
    std::erase_if(executed, [&](const std::string& file) {
        return is_within(file, launcher_.scratch()) || job.build->accesses.written.contains(file);
    });
    if (job.build->accesses.refused) {
        // The best guess at what make or cmake would use.
        executed = {"cc", "c++"};
        for (const program::Arguments& command : job.build->plan.build) {
            executed.insert(command.front());
        }
    }
    add_toolchain(platform_, executed, inputs_.system_changes(), launcher_);
    if (std::holds_alternative<Sample>(run.outcome)) {
        missing_metric(job, run);
        references_[0] = {job, std::move(run.outputs), run.reported_time};
    }
}

void CommandBench::record_inputs(const CommandJob& job, const worker::Accesses& run) {
    const worker::Accesses& build = job.build->accesses;
    const program::Paths named = runner_.named_files(job);
    program::Paths core;
    program::Paths others;
    for (const worker::Accesses* accesses : {&build, &run}) {
        for (const std::string& file : accesses->read) {
            const Origin origin = inputs_.origin(file);
            const bool is_made =
                std::ranges::any_of(std::array{&build.written, &build.appended, &run.written, &run.appended},
                                    [&](const auto* files) { return files->contains(file); });
            if (is_made || origin == Origin::noise || !builds_.is_input(file) || is_within(file, runner_.dataset(0))) {
                continue;
            }
            // Toolchains under ~/.local and a run's libraries differ from user to user, and so stay out of the core.
            const bool is_hidden =
                std::ranges::any_of(fs::path(file).lexically_relative(inputs_.folder()), [](const fs::path& part) {
                    return part != ".." && part.native().starts_with('.');
                });
            const bool is_own =
                origin == Origin::outside && (named.contains(file) || (accesses == &build && !is_hidden));
            (origin == Origin::project || is_own ? core : others).insert(file);
        }
    }
    if ((build.refused || run.refused) && body_.sources.empty()) {
        core.insert(inputs_.folder() / unique_id());
        warnings_.insert(R"(this system does not let Paretune see which files the program reads, so no )"
                         R"(earlier result is reused; list them under "sources")");
    }
    inputs_.record_core(core);
    std::ranges::transform(core, std::back_inserter(core_),
                           [&](const fs::path& file) { return file.lexically_relative(inputs_.folder()); });
    inputs_.note(others);
    builds_.note_inputs(*job.build);
}

std::optional<std::string> CommandBench::missing_metric(const CommandJob& job, const CommandRun& run) const {
    const Metrics& metrics = std::get<Sample>(run.outcome).metrics;
    const auto is_declared = [&](const std::string& name) {
        return std::ranges::count(body_.reports, name) != 0 ||
               std::ranges::count(body_.patterns, name, &program::Pattern::metric) != 0;
    };
    const std::optional<Reference>& reference = references_[job.workload];
    std::optional<std::string> lacking;
    // A wall time must not compete with times of the program's own.
    if (!run.reported_time && (is_declared("time") || (reference && reference->reported_time))) {
        lacking = "time";
    }
    // Others add the rest of these: statistics over runs, and sensors.
    static const std::vector<std::string> common = program::measured_metrics({.body = program::CommandBody()});
    for (const std::string& name : settings_.needed_metrics) {
        if (!metrics.contains(name) &&
            (name == "binary_size" || is_declared(name) || std::ranges::count(common, name) == 0)) {
            lacking = name;
        }
    }
    if (lacking && job.config == settings_.default_config && !reference) {
        const auto keys = std::views::keys(metrics);
        const std::string& dataset = workloads_[job.workload].dataset;
        throw InputError("{}: the default's run{} gave no number for \"{}\"; {}", program_.file.string(),
                         dataset.empty() ? "" : " on " + dataset, *lacking,
                         is_declared(*lacking)
                             ? R"(it must be in a JSON object on the last line of output, or be matched by "patterns")"
                             : suggest(*lacking, std::vector<std::string>(keys.begin(), keys.end())));
    }
    return lacking;
}

RunOutcome CommandBench::verify(const CommandJob& job, CommandRun& run, Sample sample, const RunRequest& request) {
    std::optional<Reference>& reference = references_[job.workload];
    const bool is_first = !reference;
    if (is_first) {
        reference = {job, run.outputs, run.reported_time};
    }
    if (reference->varies || std::ranges::all_of(reference->outputs, &CommandOutput::is_empty)) {
        if (!reference->varies && needs_reference()) {
            warnings_.insert(R"(results are unverified: the default prints nothing but metrics; print a )"
                             R"(checksum, or name output files under "verify")");
        }
        return sample;
    }
    const bool is_own_repeat = !is_first && job.config == reference->job.config;
    const std::optional<std::string> mismatch = first_mismatch(*reference, run);
    if (body_.stdout_check == StdoutCheck::if_repeatable) {
        // Two runs can agree by chance, as when they print the time of day, so the first accusations are checked.
        constexpr int convincing = 3;
        std::optional<std::string> variation = is_own_repeat ? mismatch : std::nullopt;
        if (!is_own_repeat && reference->repeats < (mismatch ? convincing : 1)) {
            const CommandRun repeat = run_job(reference->job, {.timeout = request.timeout});
            variation = first_mismatch(*reference, repeat);
            ++reference->repeats;
        }
        reference->repeats += is_own_repeat ? 1 : 0;
        if (variation) {
            reference->varies = true;
            warnings_.insert(
                fmt::format(R"(results are unverified: the default's output differs from run to run ({}); )"
                            R"(match the part that varies under "patterns", or see "verify")",
                            *variation));
            return sample;
        }
    }
    if (job.config != reference->job.config) {
        (mismatch ? has_disagreed_ : has_agreed_) = true;
    }
    sample.reference = content_hash(to_text(reference->job.config));
    if (mismatch) {
        return Fault{.status = repo::Status::wrong,
                     .reason = (is_own_repeat ? "its output differs from run to run: " : "") + *mismatch,
                     .reference = sample.reference};
    }
    sample.verified = true;
    return sample;
}

} // namespace

std::unique_ptr<Bench> open_command_bench(const program::Program& program, std::span<const program::Workload> workloads,
                                          const BenchSettings& settings) {
    if (std::get<program::CommandBody>(program.body).uses_opencl) {
        const std::vector<worker::DeviceInfo> devices = list_devices();
        const std::size_t index = choose_device(devices, settings.device);
        return std::make_unique<CommandBench>(
            program, workloads, settings, devices[index].platform, accelerator_name(devices[index], index),
            std::map<std::string, std::string>{{"PARETUNE_DEVICE", std::to_string(index)}});
    }
    return std::make_unique<CommandBench>(program, workloads, settings, host_platform(), "",
                                          std::map<std::string, std::string>());
}

} // namespace paretune::measure
