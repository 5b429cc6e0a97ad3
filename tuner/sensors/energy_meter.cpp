#include "tuner/sensors/energy_meter.hpp"

#include "support/error.hpp"
#include "tuner/sensors/energy_source.hpp"

#include <algorithm>
#include <condition_variable>
#include <thread>

namespace paretune::sensors {

namespace {

using Seconds = std::chrono::duration<double>;

/// Power must be sampled often. A counter only must not wrap twice unseen, even at more watts than any chip draws.
Seconds polling_period(const EnergySource& source) {
    double period = 60;
    for (const Channel& channel : source.channels) {
        if (!channel.is_counter) {
            period = std::min(period, 0.01);
        } else if (channel.range > 0) {
            period = std::min(period, channel.range / 2000);
        }
    }
    return Seconds(std::max(period, 0.001));
}

} // namespace

struct EnergyMeter::State {
    std::vector<double> read() const {
        std::vector<double> values;
        values.reserve(source.channels.size());
        for (const Channel& channel : source.channels) {
            values.push_back(channel.read());
        }
        return values;
    }

    void sample() {
        const std::vector<double> values = read();
        const auto now = std::chrono::steady_clock::now();
        for (std::size_t k = 0; k < values.size(); ++k) {
            const Channel& channel = source.channels[k];
            if (!channel.is_counter) {
                joules += (values[k] + last[k]) / 2 * Seconds(now - last_time).count();
            } else if (values[k] >= last[k] || channel.range > 0) {
                joules += values[k] - last[k] + (values[k] < last[k] ? channel.range : 0);
            } else {
                throw RunError("the energy sensor ({}) was reset during a measurement", source.name);
            }
        }
        last = values;
        last_time = now;
    }

    void poll(const std::stop_token& stop) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any alarm;
        try {
            while (!alarm.wait_for(lock, stop, polling_period(source), [&] { return stop.stop_requested(); })) {
                sample();
            }
        } catch (const std::exception&) {
            failure = std::current_exception();
        }
    }

    EnergySource source;
    // While the poller runs, only it touches these.
    std::vector<double> last = read();
    std::chrono::steady_clock::time_point last_time;
    double joules = 0;
    std::exception_ptr failure;
    std::jthread poller;
};

EnergyMeter::EnergyMeter(const Target& target) : state_(new State{find_energy_source(target)}) {}

EnergyMeter::~EnergyMeter() = default;

const std::string& EnergyMeter::name() const {
    return state_->source.name;
}

double EnergyMeter::shortest_seconds() const {
    return state_->source.shortest_seconds;
}

void EnergyMeter::start() {
    state_->poller = {};
    state_->joules = 0;
    state_->failure = nullptr;
    state_->last = state_->read();
    state_->last_time = std::chrono::steady_clock::now();
    state_->poller = std::jthread([state = state_.get()](const std::stop_token& stop) { state->poll(stop); });
}

double EnergyMeter::stop() {
    if (!state_->poller.joinable()) {
        throw std::logic_error("the energy meter was not started");
    }
    state_->poller = {};
    if (state_->failure) {
        std::rethrow_exception(state_->failure);
    }
    state_->sample();
    if (state_->joules <= 0) {
        throw RunError("the energy sensor ({}) showed no use of energy, so it does not work on this machine; tune for "
                       "time instead",
                       name());
    }
    return state_->joules;
}

} // namespace paretune::sensors
