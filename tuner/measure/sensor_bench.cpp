#include "tuner/measure/sensor_bench.hpp"

#include "support/error.hpp"
#include "support/stopwatch.hpp"
#include "tuner/measure/devices.hpp"
#include "tuner/sensors/clocks.hpp"
#include "tuner/sensors/energy_meter.hpp"

#include <algorithm>

namespace paretune::measure {
namespace {

/// A clock that a parameter sets.
struct TunedClock {
    std::string parameter;
    std::unique_ptr<sensors::ClockGuard> guard;
    std::optional<double> mhz;
};

sensors::Target find_target(const BenchSettings& settings) {
    const std::vector<worker::DeviceInfo> devices = list_devices();
    const worker::DeviceInfo& device = devices[choose_device(devices, settings.device)];
    return device.platform.kind == "cpu" ? sensors::Target() : sensors::Target{true, device.pci_address};
}

/// A command program may have a meter of its own.
bool reports_itself(const program::Program& program, const std::string& metric) {
    const auto* const command = std::get_if<program::CommandBody>(&program.body);
    return command != nullptr && (std::ranges::count(command->reports, metric) != 0 ||
                                  std::ranges::count(command->patterns, metric, &program::Pattern::metric) != 0);
}

class SensorBench final : public WrappingBench {
public:
    SensorBench(const program::Program& program, const BenchSettings& settings, const BenchOpener& open) {
        // A command's bench builds as it opens, so it waits for the checks. A kernel's does not, and knows its device.
        const auto* const command = std::get_if<program::CommandBody>(&program.body);
        if (command == nullptr) {
            inner_ = open();
        }
        if (command == nullptr ? inner_->platform().kind != "cpu" : command->uses_opencl) {
            target_ = find_target(settings);
        }
        const auto is_needed = [&](const std::string& metric) {
            return settings.needed_metrics.contains(metric) && !reports_itself(program, metric);
        };
        needs_energy_ = is_needed("energy");
        offers_energy_ = !needs_energy_ && !reports_itself(program, "energy");
        watch("cpu_mhz", sensors::Clock::cpu);
        const auto& parameters = program.space.parameters;
        if (target_.is_gpu || std::ranges::count(parameters, "gpu", &space::Parameter::clock) != 0) {
            watch("gpu_mhz", sensors::Clock::gpu);
        }
        for (const std::string metric : {"cpu_mhz", "gpu_mhz"}) {
            if (is_needed(metric) && !readers_.contains(metric)) {
                throw RunError("{} cannot be read on this machine; leave it out of objectives and requirements",
                               metric);
            }
        }
        if (needs_energy_) {
            meter_.emplace(target_);
        }
        for (const space::Parameter& parameter : parameters) {
            if (!parameter.clock.empty()) {
                take_clock(parameter, program, settings);
            }
        }
        if (!inner_) {
            inner_ = open();
        }
    }

    void prepare(std::span<const Bindings> configs, Purpose purpose, const RunRequest& request) override {
        inner_->prepare(configs, purpose, request);
    }

    std::string identity(const Bindings& config) const override {
        std::string text = inner_->identity(config);
        for (const TunedClock& clock : clocks_) {
            text += " at " + to_text(config.at(clock.parameter));
        }
        return text;
    }

    RunOutcome run(const Bindings& config, std::size_t workload, const RunRequest& request) override {
        set_clocks(config);
        RunOutcome outcome =
            needs_energy_ ? run_metered(config, workload, request) : inner_->run(config, workload, request);
        if (auto* sample = std::get_if<Sample>(&outcome)) {
            for (const auto& [metric, reader] : readers_) {
                if (const std::optional<double> mhz = reader.mhz()) {
                    sample->metrics.emplace(metric, *mhz);
                }
            }
        }
        return outcome;
    }

    Metrics extra_metrics(const Bindings& config, std::size_t workload, const RunRequest& request) override {
        set_clocks(config);
        Metrics metrics = inner_->extra_metrics(config, workload, request);
        if (!offers_energy_) {
            return metrics;
        }
        try {
            if (!meter_) {
                meter_.emplace(target_);
            }
            const RunOutcome outcome = run_metered(config, workload, {.verify = false, .timeout = request.timeout});
            if (const auto* sample = std::get_if<Sample>(&outcome)) {
                metrics["energy"] = sample->metrics.at("energy");
            }
        } catch (const RunError&) {
            // Nobody asked for energy, so a missing or broken sensor only leaves it out.
            offers_energy_ = false;
            meter_.reset();
        }
        return metrics;
    }

private:
    void watch(const std::string& metric, sensors::Clock clock) {
        if (!readers_.try_emplace(metric, clock, target_).first->second.mhz()) {
            readers_.erase(metric);
        }
    }

    void take_clock(const space::Parameter& parameter, const program::Program& program, const BenchSettings& settings) {
        const std::string place = program.file.string() + ": parameters." + parameter.name;
        if (!settings.allow_clocks) {
            throw InputError("{}: this changes the {} clock of the whole machine; allow that with --allow-clocks",
                             place, parameter.clock == "cpu" ? "CPU" : "GPU");
        }
        auto guard = std::make_unique<sensors::ClockGuard>(
            parameter.clock == "cpu" ? sensors::Clock::cpu : sensors::Clock::gpu, target_);
        try {
            for (const Scalar& value : parameter.values) {
                guard->check(to_number(value).value());
            }
        } catch (const InputError& error) {
            throw InputError("{}: {}", place, error.what());
        }
        clocks_.push_back({parameter.name, std::move(guard)});
    }

    void set_clocks(const Bindings& config) {
        for (TunedClock& clock : clocks_) {
            if (const std::optional<double> mhz = to_number(config.at(clock.parameter)); mhz && mhz != clock.mhz) {
                clock.guard->set(*mhz);
                clock.mhz = mhz;
            }
        }
    }

    RunOutcome run_metered(const Bindings& config, std::size_t workload, const RunRequest& request) {
        sensors::EnergyMeter& meter = meter_.value();
        meter.start();
        Stopwatch window;
        RunOutcome outcome = inner_->run(config, workload, request);
        auto* const sample = std::get_if<Sample>(&outcome);
        if (sample == nullptr) {
            return outcome;
        }
        const double time = sample->metrics.at("time");
        // A first run may spend much of its window on other things, such as verifying or a late compilation.
        if (time < 0.9 * window.seconds()) {
            meter.start();
            window = {};
        }
        while (window.seconds() < meter.shortest_seconds()) {
            RunOutcome repeat = inner_->run(config, workload, {.verify = false, .timeout = request.timeout});
            if (std::holds_alternative<Fault>(repeat)) {
                return repeat;
            }
        }
        const double joules = meter.stop();
        sample->metrics["energy"] = joules / window.seconds() * time;
        return outcome;
    }

    sensors::Target target_;
    /// In every run, or else only for finalists.
    bool needs_energy_ = false;
    bool offers_energy_ = false;
    std::optional<sensors::EnergyMeter> meter_;
    std::map<std::string, sensors::ClockReader> readers_;
    std::vector<TunedClock> clocks_;
};

} // namespace

std::unique_ptr<Bench> open_sensor_bench(const program::Program& program, std::span<const program::Workload> workloads,
                                         const BenchSettings& settings) {
    return open_sensor_bench(program, settings, [&] { return open_bench(program, workloads, settings); });
}

std::unique_ptr<Bench> open_sensor_bench(const program::Program& program, const BenchSettings& settings,
                                         const BenchOpener& open) {
    return std::make_unique<SensorBench>(program, settings, open);
}

} // namespace paretune::measure
