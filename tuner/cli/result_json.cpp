#include "tuner/cli/result_json.hpp"

#include "tuner/cli/findings.hpp"

namespace paretune::cli {
namespace {

Json entry_json(const measure::Entry* entry) {
    if (entry == nullptr) {
        return nullptr;
    }
    const bool verified = std::ranges::all_of(entry->results, [](const auto& result) { return result->verified; });
    return {{"id", entry->results.front()->id},
            {"config", entry->config},
            {"metrics", entry->metrics},
            {"verified", verified}};
}

Json entries_json(std::span<const measure::Entry* const> entries) {
    Json list = Json::array();
    std::ranges::transform(entries, std::back_inserter(list), entry_json);
    return list;
}

} // namespace

Json verdict_json(const campaign::Subject& subject, const measure::Ledger& ledger, const measure::Verdict& verdict,
                  const repo::FailureCounts& unlisted) {
    Json all{{"program", subject.program.name},
             {"device", ledger.contexts().front().platform.device},
             {"inputs", Json::array()},
             {"best", entry_json(verdict.best)},
             {"default", entry_json(verdict.baseline)},
             {"confirmed", verdict.is_confirmed},
             {"speedup", nullptr},
             {"tied", entries_json(verdict.tied)},
             {"failures", Json::object()}};
    for (const repo::Context& context : ledger.contexts()) {
        all["inputs"].push_back({{"dataset", context.dataset}, {"sizes", context.sizes}});
    }
    if (verdict.best != nullptr) {
        all["best"]["options"] = build_options(subject, ledger, verdict.best->config);
    }
    if (verdict.speedup) {
        all["speedup"] = {
            {"ratio", verdict.speedup->ratio}, {"low", verdict.speedup->low}, {"high", verdict.speedup->high}};
    }
    if (ledger.goal().objectives().size() > 1) {
        all["front"] = entries_json(verdict.front);
        all["knee"] = entry_json(verdict.knee);
    }
    for (const FailureGroup& group : failure_groups(ledger, unlisted)) {
        all["failures"][group.kind] = group.count;
    }
    return all;
}

} // namespace paretune::cli
