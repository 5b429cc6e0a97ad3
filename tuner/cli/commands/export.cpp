#include "tuner/cli/commands/export.hpp"

#include "repo/origin_text.hpp"
#include "repo/results_csv.hpp"
#include "support/files.hpp"
#include "support/gzip.hpp"
#include "support/json.hpp"
#include "support/suggest.hpp"
#include "tuner/cli/commands/export_header.hpp"
#include "tuner/cli/output_file.hpp"
#include "tuner/cli/query.hpp"
#include "tuner/cli/settings.hpp"
#include "tuner/cli/table.hpp"
#include "tuner/cli/wording.hpp"
#include "tuner/exchange/bundle.hpp"
#include "tuner/exchange/result_file.hpp"
#include "tuner/exchange/writers.hpp"
#include "tuner/measure/verdict.hpp"
#include "tuner/program/t1_reader.hpp"

#include <unistd.h>

#include <algorithm>

namespace paretune::cli {
namespace {

namespace fs = std::filesystem;

struct ExportOptions {
    std::string format;
    std::string file;
    bool complete = false;
    bool hashes_only = false;
    HeaderWriter write_header;
};

using Notes = std::vector<std::string>;

bool is_t1_file(const std::string& name) {
    std::error_code error;
    return fs::is_regular_file(name, error) && !exchange::is_result_file(name) &&
           program::is_t1(*program::Node::parse_file(name));
}

std::string chosen_format(const Options& options, const ExportOptions& own) {
    static const std::vector<std::string> formats{"t4", "kernel-tuner", "csv", "json", "bundle", "program", "header"};
    static const std::map<std::string, std::string> others{
        {"T4", "t4"},    {"kt", "kernel-tuner"}, {"cache", "kernel-tuner"}, {"kernel_tuner", "kernel-tuner"},
        {".csv", "csv"}, {".json", "json"},      {".zip", "bundle"},        {".h", "header"}};
    const fs::path file = fs::path(own.file).extension() == ".gz" ? fs::path(own.file).stem() : fs::path(own.file);
    std::string format = own.format.empty() ? file.extension().string() : own.format;
    if (own.format.empty() && (format.empty() || format == ".json") && is_t1_file(options.program)) {
        return "program";
    }
    format = others.contains(format) ? others.at(format) : format;
    if (std::ranges::count(formats, format) == 0) {
        throw InputError("{}; {}",
                         own.format.empty() ? "say what to write with --format"
                                            : "--format " + format + ": there is no such format",
                         suggest(own.format, formats));
    }
    return format;
}

/// Kernel Tuner takes the best figure. It knows nothing of ties and requirements.
void note_other_winner(const campaign::Subject& subject, const repo::History& history, Notes& notes) {
    measure::Ledger ledger(subject.goal, {history.context});
    ledger.load(std::span(&history, 1), subject.space);
    const measure::Entry* const ours = judge(ledger).best;
    const measure::Entry* theirs = ours;
    for (const auto& [config, entry] : ledger.entries()) {
        theirs = ours != nullptr && entry.costs && entry.costs->front() < theirs->costs->front() ? &entry : theirs;
    }
    if (theirs != ours) {
        notes.push_back(fmt::format(
            "Kernel Tuner will pick {} for its figure alone; `best` prefers {}, as it weighs ties and requirements",
            config_text(subject.program, theirs->config), config_text(subject.program, ours->config)));
    }
}

/// These formats hold one device and one input, so they get what `best` would judge.
std::string one_history(const campaign::Subject& subject, const Options& options, const ExportOptions& own,
                        const campaign::Shelf& shelf, Notes& notes) {
    const std::vector<std::size_t> judged = shelf.places_of(shelf.contexts_to_judge());
    repo::History history = shelf.read(judged.at(0));
    const repo::Context& context = shelf.context(judged[0]);
    if (shelf.size() > 1 || (!context.origin.is_local() && !subject.file_results)) {
        const std::string inputs = inputs_text(context);
        notes.push_back(fmt::format("these are the results on {}{}, {}{}", context.platform.device,
                                    inputs.empty() ? "" : " (" + inputs + ")", origin_text(context.origin),
                                    shelf.size() > 1 ? "; --device, --dataset and --size choose others" : ""));
    }
    if (own.format == "kernel-tuner") {
        note_other_winner(subject, history, notes);
    }
    history = standing_only(subject.goal, std::move(history), !options.requirements.empty());
    if (own.format == "t4") {
        return exchange::t4_text(subject, history);
    }
    std::erase_if(history.results, [&](const repo::Result& result) { return !subject.space.find(result.config); });
    if (history.results.empty()) {
        throw RunError("no stored result is a configuration of {} as it is now; run `{}`", subject.program.name,
                       command_text("tune", options));
    }
    if (!own.complete && static_cast<double>(history.results.size()) < subject.space.valid().value &&
        !subject.program.file.empty()) {
        notes.emplace_back("not every configuration was measured. Kernel Tuner can resume from this, but to simulate "
                           "it needs --complete");
    }
    return exchange::kernel_tuner_text(subject, history, own.complete);
}

std::string results_text(const Options& options, const ExportOptions& own, Notes& notes) {
    const bool is_list = own.format == "csv" || own.format == "json";
    const campaign::Subject subject = queried_subject(options, is_list ? repo::Reach::trials : repo::Reach::all);
    const repo::Store store(options.store_file(), repo::Store::Access::read);
    if (options.all_versions && !is_list) {
        throw InputError("--all-versions: the format {} holds one version; use --format json or csv", own.format);
    }
    const campaign::Shelf shelf =
        is_list ? shelf_to_list(store, subject, options) : campaign::Shelf(store, subject, scope_of(options));
    if (shelf.empty()) {
        throw RunError("{}", why_empty(store, subject, options));
    }
    if (own.format == "bundle") {
        return exchange::bundle_bytes(subject, shelf.read_all(), !own.hashes_only, notes);
    }
    if (!is_list) {
        return one_history(subject, options, own, shelf, notes);
    }
    const auto listed = [&](std::size_t place) {
        return standing_only(subject.goal, shelf.read(place), !options.requirements.empty());
    };
    return own.format == "csv" ? repo::results_csv(shelf.size(), listed) : exchange::json_text(shelf.size(), listed);
}

int export_file(const Options& options, ExportOptions own) {
    if (own.file == "-") {
        own.file.clear();
    }
    own.format = options.json && own.format.empty() && own.file.empty() ? "json" : chosen_format(options, own);
    if (options.json && own.file.empty() && (own.format == "csv" || own.format == "header" || own.format == "bundle")) {
        throw InputError("--json: the format {} is not JSON, so name a file for it with -o", own.format);
    }
    if (own.format == "bundle" && own.file.empty() && isatty(STDOUT_FILENO) != 0) {
        throw InputError("a bundle is a zip file; name it with -o FILE.zip");
    }
    if (!own.file.empty()) {
        check_output(own.file, options);
    }
    Notes notes;
    std::string text;
    if (own.format == "program") {
        if (!is_t1_file(options.program)) {
            throw InputError("{}: only a T1 file can be turned into a program file; choose another --format",
                             options.program);
        }
        text = program::t1_as_program_file(options.program, fs::path(own.file).parent_path(), notes);
    } else {
        text = own.format == "header" ? own.write_header(options) : results_text(options, own, notes);
    }
    if (own.file.empty()) {
        fmt::print("{}", text);
    } else {
        write_file(own.file, own.file.ends_with(".gz") ? gzip(text, 6) : text);
        fmt::print(stderr, "Wrote {} ({}).\n", printable(own.file), own.format);
        if (options.json) {
            fmt::print("{}\n", dump(Json{{"file", own.file}, {"format", own.format}, {"notes", notes}}));
        }
    }
    print_notes(own.file.empty() ? options.program : own.file, notes);
    return 0;
}

} // namespace

void add_export(CommandLine& line, Options& options) {
    const auto own = std::make_shared<ExportOptions>();
    Command command = line.add("export", "Write results, a bundle or a T1 file's program in another format");
    command.program_options(options)
        .text("--format", "NAME", own->format, "t4, kernel-tuner, csv, json, bundle, program or header")
        .text("-o,--output", "FILE", own->file,
              "Where to write, gzipped if it ends in .gz (default: the standard output)")
        .place_options(options)
        .goal_options(options)
        .flag("--all-versions", options.all_versions, "In JSON or CSV, also the program's other versions")
        .flag("--complete", own->complete, "In a Kernel Tuner cache, mark all that was not measured as invalid")
        .flag("--hashes-only", own->hashes_only, "In a bundle, leave out the files that --dataset names")
        .json_option(options.json);
    own->write_header = add_header_options(command);
    command.runs([&options, own] { return export_file(options, *own); });
}

} // namespace paretune::cli
