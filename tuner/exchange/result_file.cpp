#include "tuner/exchange/result_file.hpp"

#include "support/error.hpp"
#include "support/gzip.hpp"
#include "tuner/exchange/bundle.hpp"
#include "tuner/exchange/ck_experiment.hpp"
#include "tuner/exchange/readers.hpp"
#include "tuner/program/program.hpp"

#include <algorithm>
#include <array>
#include <unordered_set>

namespace paretune::exchange {
namespace {

namespace fs = std::filesystem;

enum class Container { json, table, archive, xml };

Container container_of(const fs::path& file) {
    std::array<char, 4096> buffer{};
    std::string_view start(buffer.data(), GzipReader(file).read(buffer));
    if (start.starts_with("PK\x03\x04") ||
        start.starts_with("\xFD"
                          "7zXZ") ||
        (start.size() > 262 && start.substr(257, 5) == "ustar")) {
        return Container::archive;
    }
    start.remove_prefix(start.starts_with("\xEF\xBB\xBF") ? 3 : 0);
    start.remove_prefix(std::min(start.find_first_not_of(" \t\r\n"), start.size()));
    const std::size_t second = std::min(start.find_first_not_of(" \t\r\n", 1), start.size());
    const bool is_list =
        start.starts_with('[') && (start.substr(second).starts_with('{') || start.substr(second).starts_with(']'));
    const bool is_json = start.starts_with('{') || is_list || start.starts_with("//") || start.starts_with("/*");
    return is_json || file.extension() == ".json" ? Container::json
           : start.starts_with("<?xml")           ? Container::xml
                                                  : Container::table;
}

Scan scan_file(const fs::path& file, const ListChooser& choose) {
    GzipReader reader(file);
    return scan_json(file.string(), [&](std::span<char> buffer) { return reader.read(buffer); }, choose);
}

bool is_list_of_results(const Value& head, std::string_view key) {
    return key == "cache" || key == "results" || key == "Results" || !head.is_object();
}

/// Nothing if `head` does not yet say how to read the list.
EntryReader reader_for(const Value& head, std::string_view key, bool is_whole_head, Collector& collector) {
    const auto has = [&](std::string_view name) { return !head[name].is_null(); };
    if (!head.is_object()) {
        collector.set_format("json");
        return own_json_reader(collector);
    }
    if (key == "cache") {
        const bool is_known = has("tune_params_keys") && (is_whole_head || (has("kernel_name") && has("device_name")));
        return is_known ? kernel_tuner_reader(head, collector) : nullptr;
    }
    if (key == "Results") {
        return has("Metadata") ? ktt_reader(head, collector) : nullptr;
    }
    if (has("kernel_family")) {
        return is_whole_head ? clblast_reader(head, collector) : nullptr;
    }
    return is_whole_head || has("metadata") ? t4_reader(head, collector) : nullptr;
}

[[noreturn]] void refuse_json(const fs::path& file, const Value& head) {
    if (!head["ConfigurationSpace"].is_null() || !head["parameters"].is_null()) {
        throw InputError("{0}: this is a program, and holds no results; run it with: paretune tune {0}", file.string());
    }
    throw InputError("{}: this JSON is not T4, a Kernel Tuner cache, KTT's or CLBlast's output, or an export; name one "
                     "of those",
                     file.string());
}

/// Where the head follows the list, a first pass skips the list to find it.
void read_json(Collector& collector) {
    std::optional<Value> whole_head;
    std::optional<std::string> list;
    bool was_read = false;
    const auto choose = [&](const Value& head, std::string_view key) -> EntryReader {
        if (!is_list_of_results(head, key)) {
            return nullptr;
        }
        if (was_read) {
            throw InputError("{}: it has two lists of results; keep one", collector.path().string());
        }
        list = key;
        EntryReader reader = reader_for(whole_head ? *whole_head : head, key, whole_head.has_value(), collector);
        was_read = reader != nullptr;
        return was_read ? std::move(reader) : EntryReader([](const Value&) {});
    };
    Scan scan = scan_file(collector.path(), choose);
    if (scan.is_cut && list != "cache") {
        throw InputError("{}: the JSON stops short; copy the file again", collector.path().string());
    }
    if (list && !was_read) {
        whole_head = scan.head;
        scan = scan_file(collector.path(), choose);
    }
    if (!was_read) {
        refuse_json(collector.path(), scan.head);
    }
    if (scan.is_cut) {
        collector.note(scan.lost_entry ? "it was cut in mid-line, so its last entry is left out"
                                       : "it was never closed, so its run may not have finished");
    }
}

/// Thrown to stop a scan.
struct FoundResults {};

} // namespace

Reading stream_results(const fs::path& path, const Labels& labels, const ResultTaker& take) {
    Collector collector(path, labels, take);
    std::error_code error;
    const bool is_folder = fs::is_directory(path, error);
    if (!is_folder && !fs::is_regular_file(path, error)) {
        throw InputError("{}: cannot read it as a file: {}; check the path", path.string(),
                         error ? error.message() : "it is a pipe or a device");
    }
    switch (is_folder ? Container::archive : container_of(path)) {
    case Container::archive:
        is_bundle(path) ? read_bundle_results(collector) : read_ck_results(collector);
        break;
    case Container::json:
        read_json(collector);
        break;
    case Container::table:
        read_csv_results(collector);
        break;
    case Container::xml:
        throw InputError(R"({}: XML is not read; have KTT write "OutputFormat": "JSON")", path.string());
    }
    return std::move(collector).finish();
}

ResultFile read_results(const fs::path& path, const Labels& labels) {
    std::vector<repo::History> histories;
    std::map<const repo::Context*, std::size_t> places;
    std::unordered_set<std::string> ids;
    const auto take = [&](const repo::Context& context, repo::Result& result) {
        auto place = places.find(&context);
        if (place == places.end()) {
            // As in a store, a dataset under another name continues the same history.
            const auto same = std::ranges::find_if(histories, [&](auto& old) { return old.context.same_as(context); });
            place = places.emplace(&context, same - histories.begin()).first;
            if (same == histories.end()) {
                histories.push_back({context});
            }
        }
        if (result.id = result_id(context, result); ids.insert(result.id).second) {
            histories[place->second].results.push_back(result);
        }
    };
    Reading reading = stream_results(path, labels, take);
    return {std::move(reading), std::move(histories)};
}

bool is_table(const fs::path& path) {
    std::error_code error;
    return fs::is_regular_file(path, error) && container_of(path) == Container::table;
}

bool is_result_file(const fs::path& path) {
    std::error_code error;
    if (std::ranges::count(program::bundled_names(), path.string()) > 0 || path.extension() == ".cl") {
        return false;
    }
    if (fs::is_directory(path, error)) {
        return !fs::exists(path / "program.json", error) && holds_ck_experiment(path);
    }
    if (!fs::is_regular_file(path, error)) {
        return path.extension() == ".csv" || path.extension() == ".gz";
    }
    if (container_of(path) != Container::json) {
        return true;
    }
    try {
        scan_file(path, [](const Value& head, std::string_view key) -> EntryReader {
            return is_list_of_results(head, key) ? throw FoundResults() : nullptr;
        });
    } catch (const FoundResults&) {
        return true;
    } catch (const InputError&) {
        // The reader of programs has the better advice on a slip in JSON.
        return path.extension() == ".gz";
    }
    return false;
}

} // namespace paretune::exchange
