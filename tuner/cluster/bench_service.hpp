#pragma once

#include "support/stopwatch.hpp"
#include "tuner/campaign/subject.hpp"
#include "tuner/measure/bench.hpp"
#include "tuner/measure/kernel_recipe.hpp"
#include "tuner/measure/site.hpp"
#include "tuner/worker/device_info.hpp"
#include "tuner/worker/stream.hpp"

namespace paretune::cluster {

/// When a job is ended, its processes die one by one, and the first look as if they had crashed. So before it reports a
/// failure that is `age` seconds old, a station waits to see whether it is next. Throws Interrupted.
void outlast_shutdown(std::string_view failure, double age);

/// Carries out a coordinator's requests on a bench of this machine.
class BenchService {
public:
    virtual ~BenchService() = default;

    worker::Message answer(const worker::Message& request);

    /// Set it before the first request.
    measure::Notify on_notice;

private:
    /// A simulated station has its own of these two.
    virtual measure::Site site() const { return measure::this_site(); }
    virtual std::unique_ptr<measure::Bench> open_bench(const Json& request);

    void load(const worker::Message& request);
    Json open(const Json& request);
    std::unique_ptr<measure::Bench> open_kernel(const Json& kernel, std::span<const worker::DeviceInfo> devices,
                                                const measure::BenchSettings& settings);
    std::unique_ptr<measure::Bench> open_command(const Json& command, const measure::BenchSettings& settings);
    void take_plans(const Json& plans);
    Json prepare(const Json& request);
    Json run(const Json& request);

    measure::KernelRecipe recipe_;
    /// Only for a command.
    std::optional<campaign::Subject> subject_;
    std::vector<Bindings> prepared_;
    /// For a kernel: those of the prepared configurations, by workload.
    std::map<Bindings, std::vector<measure::Planned>> plans_;
    Stopwatch since_building_;
    std::unique_ptr<measure::Bench> bench_;
};

} // namespace paretune::cluster
