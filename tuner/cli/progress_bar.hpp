#pragma once

#include "support/stopwatch.hpp"
#include "tuner/campaign/tuning.hpp"

namespace paretune::cli {

/// Shows a campaign on the standard error: on a terminal as one line that vanishes at the end, and elsewhere as a line
/// every ten seconds. It draws only when told, so it never wakes during a timed run.
class ProgressBar {
public:
    ProgressBar(const measure::Ledger& ledger, std::optional<double> seconds);
    ~ProgressBar();

    void show(const campaign::Progress& progress);

    /// Makes room for a line of text, until it next draws.
    static void erase();

private:
    std::string searching_text(const campaign::Progress& progress) const;

    const measure::Ledger& ledger_;
    std::optional<double> seconds_;
    bool is_terminal_;
    Stopwatch clock_;
    double search_start_ = 0;
    double last_drawn_ = 0;
    std::optional<campaign::Progress::Phase> phase_;
};

/// Prints a line for a user who may be watching a bar.
void print_notice(const std::string& text);

} // namespace paretune::cli
