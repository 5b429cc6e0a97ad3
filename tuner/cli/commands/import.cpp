#include "tuner/cli/commands/import.hpp"

#include "support/json.hpp"
#include "tuner/cli/program_name.hpp"
#include "tuner/cli/query.hpp"
#include "tuner/cli/table.hpp"
#include "tuner/cli/wording.hpp"
#include "tuner/exchange/bundle.hpp"
#include "tuner/exchange/importer.hpp"

namespace paretune::cli {
namespace {

struct ImportOptions {
    std::vector<std::string> files;
    exchange::Labels labels;
    std::string folder;
};

Json import_json(const std::string& file, const exchange::Import& imported, const std::string& folder) {
    Json all{{"file", file}, {"format", imported.format}, {"results", 0},
             {"added", 0},   {"sets", Json::array()},     {"notes", imported.notes}};
    for (const auto& [context, results, failures, added] : imported.sets) {
        all["sets"].push_back({{"program", context.program},
                               {"device", context.platform.device},
                               {"dataset", context.dataset},
                               {"sizes", context.sizes},
                               {"results", results},
                               {"failures", failures},
                               {"added", added}});
        all["results"] = all["results"].get<std::size_t>() + results;
        all["added"] = all["added"].get<std::size_t>() + added;
    }
    if (!folder.empty()) {
        all["folder"] = folder;
    }
    return all;
}

void print_import(const std::string& file, const exchange::Import& imported, const std::string& folder) {
    constexpr std::size_t most_shown = 20;
    fmt::print("{} ({}){}\n", printable(file), imported.format,
               folder.empty() ? "" : ", unpacked in " + printable(folder));
    for (const auto& [context, results, failures, added] :
         std::span(imported.sets).first(std::min(imported.sets.size(), most_shown))) {
        const std::string inputs = inputs_text(context);
        fmt::print("  {} on {}{}: {}{}, {} new\n", printable(context.program), printable(context.platform.device),
                   inputs.empty() ? "" : " (" + inputs + ")", counted(results, "result"),
                   failures == 0 ? "" : fmt::format(" ({} failed)", failures), added);
    }
    if (imported.sets.size() > most_shown) {
        fmt::print("  and {} more\n", imported.sets.size() - most_shown);
    }
}

/// Unpacks the file if it is a zipped bundle whose results can all be read, and says where.
std::string unpack(const std::string& file, const ImportOptions& own) {
    std::error_code error;
    if (!std::filesystem::is_regular_file(file, error) || exchange::is_table(file) || !exchange::is_bundle(file)) {
        return "";
    }
    const std::filesystem::path name = std::filesystem::path(file).filename();
    const bool has_stem = name.has_extension() && !name.string().starts_with('.');
    std::string folder = !own.folder.empty() ? own.folder
                         : has_stem          ? name.stem().string()
                                             : name.string() + "-unpacked";
    exchange::unpack_bundle(file, own.labels, folder);
    return folder;
}

int import_files(const Options& options, ImportOptions own) {
    if (own.files.empty()) {
        throw InputError("name the files to import; see `paretune import --help`");
    }
    if (!own.labels.program.empty()) {
        own.labels.program = program_name(own.labels.program);
    }
    repo::Store store(options.store_file(), repo::Store::Access::write);
    Json list = Json::array();
    Options next{.store = options.store};
    int status = 0;
    for (const std::string& file : own.files) {
        try {
            const std::string folder = unpack(file, own);
            const exchange::Import imported = exchange::import_results(store, file, own.labels);
            list.push_back(import_json(file, imported, folder));
            if (!options.json) {
                print_import(file, imported, folder);
            }
            print_notes(file, imported.notes);
            if (!imported.sets.empty()) {
                const std::string& place = folder.empty() ? file : folder;
                next.program = exchange::holds_program(place) ? place : imported.sets.back().context.program;
            }
        } catch (const InputError& error) {
            const std::string_view message = error.what();
            fmt::print(stderr, "error: {}{}\n", message.starts_with(file) ? "" : printable(file) + ": ",
                       printable(message));
            status = 2;
        }
    }
    if (options.json) {
        Json all{{"files", list}, {"results", 0}, {"added", 0}};
        for (const Json& one : list) {
            for (const char* key : {"results", "added"}) {
                all[key] = all[key].get<std::size_t>() + one[key].get<std::size_t>();
            }
        }
        fmt::print("{}\n", dump(all));
    } else if (!next.program.empty()) {
        fmt::print("\nNext: {}\n", command_text("best", next));
    }
    return status;
}

} // namespace

void add_import(CommandLine& line, Options& options) {
    const auto own = std::make_shared<ImportOptions>();
    line.add("import", "Bring other tuners' results, or a bundle, into the store")
        .words("FILE", own->files,
               "T4, a Kernel Tuner cache, KTT's or CLBlast's JSON, a CK experiment, CSV, or a bundle")
        .text("--program", "PROGRAM", own->labels.program,
              "The program that the results are of (default: from the file)")
        .text("--device", "NAME", own->labels.device, "The device that measured them (default: from the file)")
        .text("--format", "NAME", own->labels.format,
              "Only t4, kernel-tuner, ktt, clblast, ck, csv, json or bundle (default: any)")
        .text("--time-unit", "UNIT", own->labels.time_unit, "s, ms, us or ns, for a file that gives none")
        .text("--time-metric", "NAME", own->labels.time_metric, "The characteristic that is a CK experiment's time")
        .text("-o,--into", "FOLDER", own->folder, "Where to unpack a bundle (default: a folder named after it)")
        .text("--store", "FILE", options.store, "The result store (default: $XDG_DATA_HOME/paretune/store.db)")
        .json_option(options.json)
        .runs([&options, own] { return import_files(options, *own); });
}

} // namespace paretune::cli
