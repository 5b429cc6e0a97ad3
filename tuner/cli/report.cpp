#include "tuner/cli/report.hpp"

#include "repo/origin_text.hpp"
#include "repo/web/json_text.hpp"
#include "support/files.hpp"
#include "tuner/cli/findings.hpp"
#include "tuner/cli/query.hpp"
#include "tuner/cli/settings.hpp"
#include "tuner/cli/summary.hpp"
#include "tuner/cli/table.hpp"
#include "tuner/cli/wording.hpp"
#include "tuner/report/report.hpp"

#include <algorithm>
#include <ranges>

namespace paretune::cli {
namespace {

namespace fs = std::filesystem;

struct ReportOptions {
    std::string output;
    bool full_reasons = false;
};

report::ReportSettings report_settings(const campaign::Subject& subject, const Options& options, bool full_reasons) {
    report::ReportSettings settings{.store = options.store.empty() ? "" : report::public_path(options.store),
                                    .has_full_reasons = full_reasons};
    if (!std::holds_alternative<program::NoBody>(subject.program.body)) {
        const bool is_bundled = std::ranges::count(program::bundled_names(), options.program) > 0;
        settings.program = is_bundled ? options.program : report::public_path(subject.program.file);
    }
    return settings;
}

/// Throws InputError if writing there would destroy what the report is made from.
fs::path output_file(const campaign::Subject& subject, const Options& options, const std::string& named) {
    std::string stem = subject.program.name;
    std::ranges::replace_if(stem, [](unsigned char byte) { return std::isalnum(byte) == 0 && byte != '-'; }, '_');
    fs::path file = named.empty() ? stem + "-report.html" : named;
    for (const fs::path& input : {options.store_file(), subject.program.file, fs::path(options.program)}) {
        if (std::error_code missing; fs::equivalent(file, input, missing)) {
            throw InputError("-o {}: the report is made from this file; name another", file.string());
        }
    }
    if (fs::is_directory(file) || !fs::is_directory(fs::absolute(file).parent_path())) {
        throw InputError("-o {}: name a file in a folder that exists, such as report.html", file.string());
    }
    return file;
}

/// The contexts of each campaign. The one that `best` would judge comes first, then one's own, the latest first.
std::vector<std::vector<repo::Context>> campaigns_in(std::vector<repo::History>& histories,
                                                     const campaign::Subject& subject, const Options& options) {
    const auto is_foreign = [](const repo::History& history) { return !history.context.origin.is_local(); };
    const std::span<const repo::History> own = std::ranges::stable_partition(histories, is_foreign);
    std::vector<std::vector<repo::Context>> campaigns;
    if (!own.empty()) {
        std::vector<repo::Context> judged = contexts_to_judge(own, subject, scope_of(options));
        std::erase_if(judged, [&](const repo::Context& context) {
            return std::ranges::none_of(own, [&](const repo::History& one) { return one.context.same_as(context); });
        });
        if (!judged.empty()) {
            campaigns.push_back(std::move(judged));
        }
    }
    for (const repo::History& history : histories | std::views::reverse) {
        if (campaigns.empty() || campaigns[0].size() > 1 || !campaigns[0][0].same_as(history.context)) {
            campaigns.push_back({history.context});
        }
    }
    return campaigns;
}

class Compiler {
public:
    Compiler(const campaign::Subject& subject, std::span<const repo::History> histories, report::Report& report)
        : subject_(subject), histories_(histories), report_(report) {}

    /// Judges as `best` does. Returns the number of configurations, which is 0 if the program now allows none of them.
    std::size_t add(const std::vector<repo::Context>& contexts) {
        const auto history = std::ranges::find_if(
            histories_, [&](const repo::History& one) { return one.context.same_as(contexts[0]); });
        measure::Ledger ledger(subject_.goal, contexts);
        ledger.load(contexts.size() == 1 ? std::span(history, 1) : histories_, space_for(contexts));
        if (ledger.entries().empty()) {
            return 0;
        }
        const measure::Verdict verdict = judge(ledger);
        report::Campaign campaign{ledger, *history, verdict};
        if (contexts[0].origin.is_local()) {
            campaign.warnings = doubts(subject_, ledger, verdict);
            campaign.options = verdict.best == nullptr ? "" : build_options(subject_, ledger, verdict.best->config);
        }
        campaign.why = verdict.best == nullptr ? why_nothing_wins(subject_, ledger) : "";
        const auto is_outside = [&](const repo::Result& result) { return ledger.find(result.config) == nullptr; };
        if (const std::size_t outside = std::ranges::count_if(history->results, is_outside); outside > 0) {
            campaign.warnings.push_back(
                fmt::format("left out: {} that the program's present values, constraints or reference rule out",
                            counted(outside, "result")));
        }
        report_.add(campaign);
        return ledger.entries().size();
    }

private:
    const space::Space& space_for(const std::vector<repo::Context>& contexts) {
        std::vector<Bindings> sizes;
        std::ranges::transform(contexts, std::back_inserter(sizes), &repo::Context::sizes);
        return spaces_.try_emplace(sizes, subject_.program.space, sizes).first->second;
    }

    const campaign::Subject& subject_;
    std::span<const repo::History> histories_;
    report::Report& report_;
    std::map<std::vector<Bindings>, space::Space> spaces_;
};

int write_report(const Options& options, const ReportOptions& own) {
    const campaign::Subject subject = queried_subject(options);
    const fs::path file = own.output == "-" ? fs::path() : output_file(subject, options, own.output);
    Query query = query_store(subject, options);
    if (query.histories.empty()) {
        throw RunError("{}", query.why_empty);
    }
    report::Report report(subject, report_settings(subject, options, own.full_reasons));
    const auto campaigns = campaigns_in(query.histories, subject, options);
    Compiler compiler(subject, query.histories, report);
    std::size_t configurations = 0;
    std::vector<std::string> warnings;
    for (const std::vector<repo::Context>& contexts : campaigns) {
        try {
            const std::size_t added = compiler.add(contexts);
            configurations += contexts.size() == 1 ? added : 0;
        } catch (const InputError& error) {
            // One stranger's senseless sizes must not cost everyone else their report.
            if (contexts[0].origin.is_local()) {
                throw;
            }
            warnings.push_back(fmt::format("left out results {}: {}", origin_text(contexts[0].origin), error.what()));
        }
    }
    print_warnings(warnings);
    if (configurations == 0) {
        throw RunError("{} now allows none of the stored configurations; run `{}`", subject.program.name,
                       command_text("tune", options));
    }
    if (file.empty()) {
        fmt::print("{}", report.html());
        return 0;
    }
    write_file(file, report.html());
    if (options.json) {
        fmt::print("{{\"file\":{},\"results\":{}}}\n", web::json_of(file.string()), configurations);
    } else {
        fmt::print("Wrote {}, with {}.\n", printable(file.string()), counted(configurations, "result"));
    }
    return 0;
}

} // namespace

void add_report(CommandLine& line, Options& options) {
    const auto own = std::make_shared<ReportOptions>();
    line.add("report", "Write the stored results as one interactive HTML file")
        .program_options(options)
        .text("-o,--output", "FILE", own->output, "Where to write it, or - for stdout (default: PROGRAM-report.html)")
        .flag("--full-reasons", own->full_reasons, "Keep paths and programs' own output in the reasons for failures")
        .place_options(options)
        .goal_options(options)
        .json_option(options.json)
        .runs([&options, own] { return write_report(options, *own); });
}

} // namespace paretune::cli
