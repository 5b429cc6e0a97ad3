#include "tuner/report/report.hpp"

#include "repo/web/json_text.hpp"
#include "tuner/report/columns.hpp"
#include "tuner/report/page.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <unordered_set>

namespace paretune::report {
namespace {

using measure::Entry;
using web::json_list;
using web::json_object;
using web::json_of;

struct Rows {
    /// Those that have an outcome on all their inputs, in the order first tried.
    std::vector<const Entry*> entries;
    /// How many results the ledger did not take.
    std::size_t left_out = 0;
};

Rows rows_of(const Campaign& campaign) {
    Rows rows;
    std::unordered_set<const Entry*> seen;
    for (const repo::Result& result : campaign.history.results) {
        const Entry* entry = campaign.ledger.find(result.config);
        if (entry == nullptr) {
            ++rows.left_out;
        } else if ((!entry->metrics.empty() || entry->failure() != nullptr) && seen.insert(entry).second) {
            rows.entries.push_back(entry);
        }
    }
    return rows;
}

/// The default of the last trial, or else the program's. Imported results have neither.
const Entry* default_entry(const campaign::Subject& subject, const Campaign& campaign) {
    if (campaign.verdict.baseline != nullptr || std::holds_alternative<program::NoBody>(subject.program.body)) {
        return campaign.verdict.baseline;
    }
    return campaign.ledger.find(subject.space.config(default_point(subject.program, subject.workloads, subject.space)));
}

/// The parameters that set the size of a work-group, in the order of its dimensions.
std::vector<std::string> work_size_parameters(const program::Program& program) {
    if (std::holds_alternative<program::NoBody>(program.body)) {
        // Kernel Tuner's names for them. The page passes over those that the results lack.
        return {"block_size_x", "block_size_y", "block_size_z"};
    }
    std::vector<std::string> names;
    if (const auto* body = std::get_if<program::KernelBody>(&program.body)) {
        for (const program::Step& step : body->steps) {
            for (const expression::Expression& size : step.local) {
                std::ranges::move(size.variables(), std::back_inserter(names));
            }
        }
    }
    return names;
}

} // namespace

Report::Report(const campaign::Subject& subject, ReportSettings settings)
    : subject_(&subject), settings_(std::move(settings)), censor_(subject.program.file) {}

std::string Report::verdict_json(const Campaign& campaign, std::span<const Entry* const> rows) const {
    std::unordered_map<const Entry*, std::size_t> places;
    for (const Entry* entry : rows) {
        places.emplace(entry, places.size());
    }
    const auto row = [&](const Entry* entry) {
        return places.contains(entry) ? fmt::to_string(places[entry]) : "null";
    };
    const measure::Verdict& verdict = campaign.verdict;
    const auto interval = [](const measure::Interval& one) {
        return json_list(std::array{one.ratio, one.low, one.high}, web::json_number);
    };
    const auto censored = [&](const std::string& text) { return json_of(censor_.text(text)); };
    // Options with their paths cut would be wrong to paste.
    const bool shows_options = censor_.text(campaign.options) == campaign.options;
    return json_object({{"best", row(verdict.best)},
                        {"standard", row(default_entry(*subject_, campaign))},
                        {"knee", row(verdict.knee)},
                        {"tied", json_list(verdict.tied, row)},
                        {"front", json_list(verdict.front, row)},
                        {"confirmed", web::json_boolean(verdict.is_confirmed)},
                        {"rounds", fmt::to_string(verdict.rounds)},
                        {"speedup", verdict.speedup ? interval(*verdict.speedup) : "null"},
                        {"warnings", json_list(campaign.warnings, censored)},
                        {"why", censored(campaign.why)},
                        {"options", json_of(shows_options ? campaign.options : std::string())}});
}

void Report::add(const Campaign& campaign) {
    const auto [rows, left_out] = rows_of(campaign);
    const auto reason_of = [&](const repo::Result& result) {
        return settings_.has_full_reasons ? result.reason : censor_.reason(result);
    };
    const auto context_json = [](const repo::Context& context) { return json_of(context); };
    campaigns_.push_back(json_object(
        {{"contexts", json_list(campaign.ledger.contexts(), context_json)},
         {"leftOut", fmt::to_string(left_out)},
         {"verdict", verdict_json(campaign, rows)},
         {"columns", columns_json(rows, subject_->program.space.parameters, subject_->goal.watched(), reason_of)}}));
}

std::string Report::html() const {
    const program::Program& program = subject_->program;
    const auto goal = [](const program::Objective& one) {
        return json_object({{"metric", json_of(one.metric)}, {"maximize", web::json_boolean(one.maximize)}});
    };
    const auto requirement = [](const expression::Expression& one) { return json_of(one.text()); };
    const std::string place = json_object(
        {{"program", settings_.program ? json_of(*settings_.program) : "null"}, {"store", json_of(settings_.store)}});
    return self_contained_page(program.name + ": Paretune report", "showReport",
                               json_object({{"name", json_of(program.name)},
                                            {"description", json_of(program.description)},
                                            {"goals", json_list(subject_->goal.objectives(), goal)},
                                            {"requirements", json_list(subject_->goal.requirements(), requirement)},
                                            {"workSizes", web::json_texts(work_size_parameters(program))},
                                            {"place", place},
                                            {"campaigns", json_list(campaigns_, std::identity())}}));
}

} // namespace paretune::report
