#pragma once

#include "repo/result_json.hpp"
#include "tuner/measure/bench.hpp"
#include "tuner/measure/kernel_recipe.hpp"
#include "tuner/worker/protocol.hpp"

// What a coordinator and a station say to each other, in the worker's framing. The requests are "locate", a "load" for
// each workload of a kernel, "open", and then a Bench's own calls. Each has one answer, which holds "bad_input" if the
// campaign cannot go on, or "error" if the station cannot. A "beat" or a "notice" may come before it.

namespace paretune::measure {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sample, metrics, undisturbed_time, verified, reference)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Fault, status, reason, deadline, cut_short, reference)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunRequest, verify, timeout, time_to_beat, rebuild)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BenchSettings, needed_metrics, default_config, build_timeout, run_timeout,
                                   allow_clocks, campaign)
} // namespace paretune::measure

namespace paretune::cluster {

inline Json plan_json(const measure::Planned& planned) {
    if (const auto* plan = std::get_if<program::KernelPlan>(&planned)) {
        return {{"macros", plan->macros},
                {"options", plan->options},
                {"job", worker::KernelJob{.counts = plan->counts, .launches = plan->launches}}};
    }
    return {{"refusal", std::get<program::Refusal>(planned).reason}};
}

inline measure::Planned plan_in(const Json& in) {
    if (in.contains("refusal")) {
        return program::Refusal{in["refusal"]};
    }
    worker::KernelJob job = in.at("job");
    return program::KernelPlan{.macros = in.at("macros"),
                               .options = in.at("options"),
                               .counts = std::move(job.counts),
                               .launches = std::move(job.launches)};
}

/// Equal on two machines if they read the same command and the same datasets.
inline Json command_signature(const program::Program& program, std::span<const program::Workload> workloads) {
    const auto* const body = std::get_if<program::CommandBody>(&program.body);
    Json signature = Json::array({body == nullptr ? "" : body->recipe});
    for (const program::Workload& workload : workloads) {
        signature.push_back(Json::array({workload.dataset_hash, workload.sizes}));
    }
    return signature;
}

} // namespace paretune::cluster
