// A worker for cluster.py. It is a real station, on a bench that looks times up and sleeps for as long as they say.
//
// In its working folder, `table` has a sorted row of doubles for each configuration: the parameters in the order of
// their names, the seconds to build, and the seconds to run or else zero. REPLAY_PACE scales the sleeping.

#include "tuner/cluster/bench_service.hpp"
#include "tuner/cluster/station.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <ranges>
#include <thread>

namespace {

using namespace paretune;

std::span<const double> map_table() {
    const std::size_t bytes = std::filesystem::file_size("table");
    void* const start = mmap(nullptr, bytes, PROT_READ, MAP_SHARED, open("table", O_RDONLY), 0);
    return {static_cast<const double*>(start), bytes / sizeof(double)};
}

class ReplayBench final : public measure::Bench {
public:
    const repo::Platform& platform() const override { return platform_; }
    std::string accelerator() const override { return "replayed"; }
    /// As for a kernel with one builder.
    std::size_t useful_batch() const override { return 8; }
    bool needs_reference() const override { return false; }
    std::string identity(const Bindings& config) const override { return to_text(config); }

    void prepare(std::span<const Bindings> configs, measure::Purpose /*purpose*/,
                 const measure::RunRequest& /*request*/) override {
        double seconds = 0;
        for (const Bindings& config : configs) {
            seconds += built_.insert(config).second ? costs_of(config).first : 0;
        }
        sleep(seconds);
    }

    measure::RunOutcome run(const Bindings& config, std::size_t /*workload*/,
                            const measure::RunRequest& /*request*/) override {
        const auto [build_time, time] = costs_of(config);
        if (time == 0) {
            return measure::Fault{repo::Status::launch_failed, "it failed when it was recorded"};
        }
        sleep(time);
        return measure::Sample{{{"time", time}, {"build_time", build_time}}, time, true};
    }

private:
    std::pair<double, double> costs_of(const Bindings& config) const {
        std::vector<double> key;
        std::ranges::transform(config, std::back_inserter(key), [](auto& one) { return *to_number(one.second); });
        const std::size_t width = key.size() + 2;
        const std::size_t row =
            *std::ranges::partition_point(std::views::iota(std::size_t{0}, table_.size() / width), [&](std::size_t n) {
                return std::ranges::lexicographical_compare(table_.subspan(n * width, key.size()), key);
            });
        return {table_[row * width + key.size()], table_[row * width + key.size() + 1]};
    }

    void sleep(double seconds) const { std::this_thread::sleep_for(std::chrono::duration<double>(pace_ * seconds)); }

    repo::Platform platform_{.kind = "gpu", .device = "replayed", .reported_name = "replayed"};
    std::span<const double> table_ = map_table();
    double pace_ = std::stod(std::getenv("REPLAY_PACE"));
    std::set<Bindings> built_;
};

class ReplayService final : public cluster::BenchService {
    measure::Site site() const override { return {fmt::format("node {}", getpid())}; }
    std::unique_ptr<measure::Bench> open_bench(const Json& /*request*/) override {
        return std::make_unique<ReplayBench>();
    }
};

} // namespace

int main() {
    // Real workers start on machines of their own, so these all start before the clock does.
    std::ofstream("arrived", std::ios::app) << '.';
    flock(open("gate", O_RDONLY), LOCK_SH);
    ReplayService service;
    serve_as_station(service);
}
