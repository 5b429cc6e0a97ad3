#pragma once

#include "tuner/campaign/subject.hpp"
#include "tuner/measure/verdict.hpp"
#include "tuner/report/privacy.hpp"

namespace paretune::report {

/// The results of one device on one input, or on several inputs together, and what they come to.
struct Campaign {
    const measure::Ledger& ledger;
    /// That of the ledger's first context, which gives the order of the search.
    const repo::History& history;
    const measure::Verdict& verdict;
    std::vector<std::string> warnings;
    /// Why there is no winner.
    std::string why;
    /// What to give the compiler for the winner.
    std::string options;
};

struct ReportSettings {
    /// How the commands in the report name the program and the store. With no program, there are none.
    std::optional<std::string> program;
    std::string store;
    /// Whether failures keep their reasons word for word, paths and all.
    bool has_full_reasons = false;
};

/// The page of `paretune report`. It gives the page's script the results, column by column, and the script plots them.
class Report {
public:
    Report(const campaign::Subject& subject, ReportSettings settings);

    /// The page opens with the first one added. Nothing of it is kept but text.
    void add(const Campaign& campaign);

    std::string html() const;

private:
    std::string verdict_json(const Campaign& campaign, std::span<const measure::Entry* const> rows) const;

    const campaign::Subject* subject_;
    ReportSettings settings_;
    Censor censor_;
    std::vector<std::string> campaigns_;
};

} // namespace paretune::report
