#include "tuner/cli/findings.hpp"

#include "repo/standing.hpp"
#include "support/hash.hpp"
#include "tuner/cli/wording.hpp"

#include <algorithm>
#include <ranges>

namespace paretune::cli {
namespace {

using measure::Entry;

/// The configuration whose output `result` was compared with, if it was one.
const Entry* reference_of(const measure::Ledger& ledger, const repo::Result& result) {
    const auto entries = ledger.entries() | std::views::values;
    const auto found =
        std::ranges::find(entries, result.reference, [](auto& one) { return content_hash(to_text(one.config)); });
    return found == entries.end() ? nullptr : &*found;
}

bool has_failed_default(const campaign::Subject& subject, const measure::Ledger& ledger) {
    const Entry* entry =
        ledger.find(subject.space.config(default_point(subject.program, subject.workloads, subject.space)));
    return entry != nullptr && entry->failure() != nullptr;
}

} // namespace

std::vector<FailureGroup> failure_groups(const measure::Ledger& ledger, const repo::FailureCounts& unlisted) {
    std::map<std::string, std::map<std::string_view, std::vector<const repo::Result*>>> by_kind;
    for (const Entry& entry : ledger.entries() | std::views::values) {
        if (const repo::Result* failure = entry.failure()) {
            by_kind[std::string(failure_kind(*failure))][failure->reason].push_back(failure);
        }
    }
    std::vector<FailureGroup> groups;
    for (const auto& [kind, by_reason] : by_kind) {
        FailureGroup& group = groups.emplace_back(kind, unlisted.contains(kind) ? unlisted.at(kind) : 0);
        for (const auto& alike : by_reason | std::views::values) {
            group.count += alike.size();
            if (alike.size() > group.alike) {
                group.alike = alike.size();
                group.example = alike.front();
            }
        }
    }
    return groups;
}

std::vector<std::string> doubts(const campaign::Subject& subject, const measure::Ledger& ledger,
                                const measure::Verdict& verdict) {
    std::vector<std::string> found;
    const auto succeeded =
        std::ranges::count_if(ledger.entries() | std::views::values, [](auto& one) { return !one.metrics.empty(); });
    for (const FailureGroup& group : failure_groups(ledger)) {
        const bool outvotes = group.kind == "wrong" && group.alike > static_cast<std::size_t>(succeeded) &&
                              group.example->reason.find("but should be") != std::string::npos &&
                              group.example->reason.find("is unwritten") == std::string::npos;
        if (const Entry* reference = outvotes ? reference_of(ledger, *group.example) : nullptr) {
            found.push_back(fmt::format("the reference may be what is wrong: {} configurations agree with each other, "
                                        "but not with the default ({}), whose output is the reference. Check it, name "
                                        "another \"default\", or say under \"verify\" what is right",
                                        group.alike, config_text(subject.program, reference->config)));
        }
    }
    if (verdict.is_confirmed && verdict.baseline == nullptr && !has_failed_default(subject, ledger)) {
        found.emplace_back("the default has changed since this was confirmed; `tune` compares the two");
    } else if (verdict.is_confirmed && verdict.baseline == nullptr) {
        const Entry* reference = reference_of(ledger, *verdict.best->results.front());
        found.push_back("the default failed, so there is no speed-up to report" +
                        (reference == nullptr ? ""
                                              : fmt::format(", and outputs were compared with those of {}; name a "
                                                            "\"default\" that you trust",
                                                            config_text(subject.program, reference->config))));
    }
    return found;
}

std::string build_options(const campaign::Subject& subject, const measure::Ledger& ledger, const Bindings& config) {
    program::Workload workload = subject.workloads.front();
    workload.sizes = ledger.contexts().front().sizes;
    return measure::options_to_paste(subject.program, workload, config);
}

} // namespace paretune::cli
