#include "tuner/sensors/clocks.hpp"

#include "support/error.hpp"
#include "tuner/sensors/dial.hpp"
#include "tuner/sensors/sysfs.hpp"

#include <thread>

namespace paretune::sensors {

namespace {

std::unique_ptr<Dial> find_dial(Clock clock, const Target& target) {
    if (clock == Clock::cpu) {
        return cpufreq_dial();
    }
    if (target.pci_address.empty()) {
        return devfreq_dial();
    }
    std::unique_ptr<Dial> dial = hwmon_dial(target.pci_address);
    return dial ? std::move(dial) : nvml_dial(target.pci_address);
}

std::unique_ptr<Dial> require_dial(Clock clock, const Target& target) {
    std::unique_ptr<Dial> dial = find_dial(clock, target);
    if (!dial) {
        const bool cpu = clock == Clock::cpu;
        throw RunError("there is no {} clock to set: {}{} offers none. Remove the program's clock parameter",
                       cpu ? "CPU" : "GPU", cpu ? "" : "NVML or ",
                       sysfs(cpu ? "devices/system/cpu/cpufreq" : "class/devfreq").string());
    }
    return dial;
}

} // namespace

ClockReader::ClockReader(Clock clock, const Target& target) {
    try {
        dial_ = find_dial(clock, target);
    } catch (const RunError&) {
        dial_ = nullptr;
    }
}

ClockReader::~ClockReader() = default;

std::optional<double> ClockReader::mhz() const {
    try {
        return dial_ ? dial_->current() : std::nullopt;
    } catch (const RunError&) {
        return std::nullopt;
    }
}

struct ClockGuard::State {
    std::unique_ptr<Dial> dial;
    Descriptor claimed = claim(dial->folder());
    Guardian guardian{dial->save(), claimed};
};

ClockGuard::ClockGuard(Clock clock, const Target& target) : state_(new State{require_dial(clock, target)}) {}

ClockGuard::~ClockGuard() {
    try {
        state_->dial->restore();
        state_->guardian.dismiss();
    } catch (const RunError& error) {
        // The guardian still tries every file.
        std::fprintf(stderr, "paretune: a clock may not be back at its former setting: %s\n", error.what());
    }
}

void ClockGuard::check(double mhz) const {
    state_->dial->check(mhz);
}

void ClockGuard::set(double mhz) {
    check(mhz);
    state_->dial->pin(mhz);
    // Drivers apply a new limit a moment after the request.
    for (int attempt = 0; !state_->dial->is_pinned(mhz); ++attempt) {
        if (attempt == 50) {
            throw RunError("{}: the driver did not keep the clock at {} MHz; a thermal or power limit may forbid it",
                           state_->dial->folder().string(), mhz);
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
}

} // namespace paretune::sensors
