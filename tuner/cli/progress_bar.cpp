#include "tuner/cli/progress_bar.hpp"

#include "tuner/cli/table.hpp"
#include "tuner/cli/wording.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

namespace paretune::cli {

using campaign::Progress;

ProgressBar::ProgressBar(const measure::Ledger& ledger, std::optional<double> seconds)
    : ledger_(ledger), seconds_(seconds), is_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
    erase();
}

void ProgressBar::erase() {
    if (isatty(STDERR_FILENO) != 0) {
        std::fputs("\r\033[K", stderr);
    }
}

std::string ProgressBar::searching_text(const Progress& progress) const {
    const std::size_t done = progress.measured + progress.reused;
    const double elapsed = clock_.seconds();
    std::optional<double> left;
    double share = 0;
    if (progress.total) {
        share = static_cast<double>(done) / static_cast<double>(*progress.total);
        if (progress.measured > 1) {
            const auto to_do = static_cast<double>(*progress.total - std::min(done, *progress.total));
            left = to_do * (elapsed - search_start_) / static_cast<double>(progress.measured - 1);
        }
    }
    if (seconds_) {
        share = std::max(share, elapsed / *seconds_);
        left = std::clamp(*seconds_ - elapsed, 0.0, left.value_or(*seconds_));
    }
    constexpr std::size_t width = 20;
    const std::string filled(static_cast<std::size_t>(std::min(share, 1.0) * width), '#');
    std::string text =
        fmt::format("[{:.<{}}] {}{}", filled, width, done, progress.total ? fmt::format("/{}", *progress.total) : "");
    if (!ledger_.front().empty()) {
        const std::string& metric = ledger_.goal().objectives().front().metric;
        text += fmt::format("  best {} {}", printable(metric),
                            metric_text(metric, ledger_.front().front()->metrics.at(metric)));
    }
    return left ? fmt::format("{}  {}{} left", text, progress.may_converge ? "at most " : "", duration_text(*left))
                : text;
}

void ProgressBar::show(const Progress& progress) {
    const bool is_new_phase = std::exchange(phase_, progress.phase) != progress.phase;
    if (is_new_phase && progress.phase == Progress::Phase::searching) {
        search_start_ = clock_.seconds();
        erase();
        for (const auto& [context, count] : progress.priors) {
            fmt::print(stderr, "learning from {} on {}, {} ({})\n", counted(count, "stored result"),
                       printable(context.platform.device), printable(context.platform.driver), inputs_text(context));
        }
    }
    if (clock_.seconds() - last_drawn_ < (is_terminal_ ? 0.05 : 10) && !(is_new_phase && is_terminal_)) {
        return;
    }
    last_drawn_ = clock_.seconds();
    const std::string text = progress.phase == Progress::Phase::anchoring   ? "measuring the default"
                             : progress.phase == Progress::Phase::searching ? searching_text(progress)
                                                                            : "confirming the finalists";
    winsize window{};
    // A line that wraps could not be erased.
    const std::size_t columns =
        ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 ? window.ws_col : 200;
    erase();
    fmt::print(stderr, "{:.{}}{}", text, columns - 1, is_terminal_ ? "" : "\n");
}

void print_notice(const std::string& text) {
    ProgressBar::erase();
    fmt::print(stderr, "{}\n", printable(text));
}

} // namespace paretune::cli
