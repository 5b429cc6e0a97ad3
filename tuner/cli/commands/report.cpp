#include "tuner/cli/commands/report.hpp"

#include "repo/origin_text.hpp"
#include "repo/web/file_name.hpp"
#include "repo/web/json_text.hpp"
#include "support/files.hpp"
#include "tuner/cli/findings.hpp"
#include "tuner/cli/output_file.hpp"
#include "tuner/cli/query.hpp"
#include "tuner/cli/settings.hpp"
#include "tuner/cli/summary.hpp"
#include "tuner/cli/table.hpp"
#include "tuner/cli/wording.hpp"
#include "tuner/report/report.hpp"

#include <algorithm>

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

/// Empty for the standard output. Throws InputError.
fs::path output_file(const campaign::Subject& subject, const Options& options, const std::string& named) {
    if (named == "-") {
        if (options.json) {
            throw InputError("--json and `-o -` both want the standard output; name a file with -o");
        }
        return {};
    }
    fs::path file = named.empty() ? web::plain_file_name(subject.program.name) + "-report.html" : named;
    check_output(file, options);
    return file;
}

/// The places on the shelf of each campaign. The one that `best` would judge comes first, then one's own, the latest
/// first.
std::vector<std::vector<std::size_t>> campaigns_on(const campaign::Shelf& shelf) {
    std::vector<std::size_t> judged;
    for (const repo::Context& context : shelf.contexts_to_judge()) {
        std::ranges::copy(shelf.places_of(std::span(&context, 1)), std::back_inserter(judged));
    }
    std::vector<std::vector<std::size_t>> campaigns(judged.empty() ? 0 : 1, judged);
    for (const bool is_own : {true, false}) {
        for (std::size_t place = shelf.size(); place-- > 0;) {
            if (shelf.context(place).origin.is_local() == is_own && judged != std::vector{place}) {
                campaigns.push_back({place});
            }
        }
    }
    return campaigns;
}

/// Judges campaigns as `best` does, and adds them to a report.
class Judge {
public:
    Judge(const campaign::Subject& subject, report::Report& report) : subject_(subject), report_(report) {}

    /// Returns the number of configurations, which is 0 if the program now allows none of them.
    std::size_t add(std::span<const repo::History> histories) {
        std::vector<repo::Context> contexts;
        std::ranges::transform(histories, std::back_inserter(contexts), &repo::History::context);
        measure::Ledger ledger(subject_.goal, contexts);
        ledger.load(histories, space_for(contexts));
        if (ledger.entries().empty()) {
            return 0;
        }
        const measure::Verdict verdict = measure::judge(ledger);
        report::Campaign campaign{ledger, histories.front(), verdict};
        if (contexts[0].origin.is_local()) {
            campaign.warnings = doubts(subject_, ledger, verdict);
            campaign.options = verdict.best == nullptr ? "" : build_options(subject_, ledger, verdict.best->config);
        }
        campaign.why = verdict.best == nullptr ? why_nothing_wins(subject_, ledger) : "";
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
    report::Report& report_;
    std::map<std::vector<Bindings>, space::Space> spaces_;
};

int write_report(const Options& options, const ReportOptions& own) {
    const campaign::Subject subject = queried_subject(options);
    const fs::path file = output_file(subject, options, own.output);
    const repo::Store store(options.store_file(), repo::Store::Access::read);
    const campaign::Shelf shelf(store, subject, scope_of(options));
    if (shelf.empty()) {
        throw RunError("{}", why_empty(store, subject, options));
    }
    report::Report report(subject, report_settings(subject, options, own.full_reasons));
    Judge judge(subject, report);
    std::size_t configurations = 0;
    std::vector<std::string> warnings;
    for (const std::vector<std::size_t>& places : campaigns_on(shelf)) {
        const repo::Origin& origin = shelf.context(places[0]).origin;
        try {
            const std::size_t added = judge.add(shelf.read(places));
            configurations += places.size() == 1 ? added : 0;
        } catch (const InputError& error) {
            // One stranger's senseless sizes must not cost everyone else their report.
            if (origin.is_local()) {
                throw;
            }
            warnings.push_back(fmt::format("left out results {}: {}", origin_text(origin), error.what()));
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
