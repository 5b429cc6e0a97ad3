#include "support/files.hpp"
#include "support/gzip.hpp"
#include "tuner/exchange/archive.hpp"
#include "tuner/exchange/bundle.hpp"
#include "tuner/exchange/readers.hpp"
#include "tuner/program/digest.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <fstream>

namespace paretune::exchange {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largest_manifest = 8 << 20;
constexpr std::size_t longest_path = 1024;
constexpr std::string_view results_name = "results.json";
constexpr std::array<std::string_view, 5> top_names{manifest_name, results_name, "README.md", "program", "datasets"};

/// Whether the name stays under one of the bundle's own files and folders.
bool is_safe(const fs::path& name) {
    const auto is_odd = [](const fs::path& part) { return part.empty() || part == "." || part == ".."; };
    return !name.empty() && std::ranges::count(top_names, name.begin()->string()) > 0 &&
           std::ranges::none_of(name, is_odd);
}

/// Leaves the archive at the entry of that name, if there is one.
bool seek(ArchiveReader& archive, std::string_view name) {
    std::optional<ArchiveReader::Entry> entry;
    while ((entry = archive.next()) && entry->name != name) {
    }
    return entry.has_value();
}

/// Hands `use` one file of a zipped or unpacked bundle.
void open_member(const fs::path& path, std::string_view name, const std::function<void(const ByteSource&)>& use) {
    if (fs::is_directory(path)) {
        GzipReader file(path / name);
        use([&](std::span<char> buffer) { return file.read(buffer); });
        return;
    }
    ArchiveReader archive(path);
    if (!seek(archive, name)) {
        throw InputError("{}: the bundle lacks its {}; export it again", path.string(), name);
    }
    use([&](std::span<char> buffer) { return archive.read(buffer); });
}

Value read_manifest(const fs::path& path) {
    Value manifest;
    open_member(path, manifest_name,
                [&](const ByteSource& bytes) { manifest = scan_json((path / manifest_name).string(), bytes).head; });
    if (manifest["format"].text() != bundle_format) {
        throw InputError("{}: its {} is not Paretune's; name a file that `paretune export` made", path.string(),
                         manifest_name);
    }
    if (manifest["version"].number() != bundle_version) {
        throw InputError("{}: a newer Paretune made this bundle; upgrade", path.string());
    }
    if (const Value& file = manifest["program_file"]; !file.is_null() && !is_safe(file.text())) {
        throw InputError("{}: its program file lies outside it, so it is refused", path.string());
    }
    return manifest;
}

/// Reads everything once, so that a bad bundle is refused before anything is written.
void check_entries(const fs::path& file) {
    ArchiveReader archive(file);
    std::set<fs::path> names;
    std::size_t total = 0;
    while (const std::optional<ArchiveReader::Entry> entry = archive.next()) {
        if (!entry->is_file || !is_safe(entry->name) || !names.insert(entry->name).second) {
            throw InputError(
                "{}: \"{:.200}\" is a link, is repeated or lies outside the bundle's folders, so the bundle is refused",
                file.string(), entry->name);
        }
        if (names.size() > most_bundled_files) {
            throw InputError("{}: it holds more than {} files, so it is refused", file.string(), most_bundled_files);
        }
        const std::size_t most =
            entry->name == results_name ? largest_bundle : std::min(largest_bundle, total + largest_bundled_file);
        std::array<char, 1 << 16> buffer{};
        while (const std::size_t size = archive.read(buffer)) {
            total += size;
            if (total > most) {
                throw InputError(
                    "{}: \"{:.200}\" passes the limit of {} MiB for a file or {} MiB in all, so the bundle is refused",
                    file.string(), entry->name, largest_bundled_file >> 20, largest_bundle >> 20);
            }
        }
    }
    for (const fs::path& name : names) {
        const auto next = names.upper_bound(name);
        if ((next != names.end() && program::is_within(*next, name)) || name.native().size() > longest_path ||
            std::ranges::any_of(name, [](const fs::path& part) { return part.native().size() > NAME_MAX; })) {
            throw InputError("{}: \"{:.200}\" is too long, or is both a file and a folder, so the bundle is refused",
                             file.string(), name.string());
        }
    }
}

void write_entries(const fs::path& file, const fs::path& folder) {
    ArchiveReader archive(file);
    std::string manifest;
    while (const std::optional<ArchiveReader::Entry> entry = archive.next()) {
        if (entry->name == manifest_name) {
            manifest = archive.read_rest(largest_manifest);
            continue;
        }
        const fs::path path = folder / entry->name;
        if (!entry->is_file || !is_safe(entry->name)) {
            throw RunError("{}: it changed while it was read", file.string());
        }
        fs::create_directories(path.parent_path());
        std::ofstream out(path, std::ios::binary);
        std::array<char, 1 << 16> buffer{};
        while (const std::size_t size = archive.read(buffer)) {
            out.write(buffer.data(), static_cast<std::streamsize>(size));
        }
        if (!out.flush()) {
            throw fs::filesystem_error("", {errno, std::generic_category()});
        }
        if (entry->is_executable) {
            fs::permissions(path, fs::perms::owner_exec, fs::perm_options::add);
        }
    }
    // Last, since it marks the folder as complete.
    write_file(folder / manifest_name, manifest);
}

bool has_manifest(const fs::path& folder) {
    std::error_code error;
    return !folder.empty() && fs::is_regular_file(folder / manifest_name, error);
}

} // namespace

bool is_bundle(const fs::path& path) {
    if (std::error_code error; !fs::is_regular_file(path, error)) {
        return has_manifest(path);
    }
    if (std::string start(2, '\0'); !std::ifstream(path).read(start.data(), 2) || start != "PK") {
        return false;
    }
    std::string nested;
    ArchiveReader archive(path);
    while (const std::optional<ArchiveReader::Entry> entry = archive.next()) {
        if (entry->name == manifest_name) {
            return true;
        }
        nested = nested.empty() && fs::path(entry->name).filename() == manifest_name ? entry->name : nested;
    }
    if (!nested.empty()) {
        throw InputError("{}: it holds {:.200}, so a bundle's folder was zipped again; unzip it, and name that folder",
                         path.string(), nested);
    }
    return false;
}

void read_bundle_results(Collector& collector) {
    const Value manifest = read_manifest(collector.path());
    std::vector<std::pair<std::string, bool>> objectives;
    for (const Value& objective : manifest["objectives"].children) {
        objectives.emplace_back(objective["metric"].text(), objective["maximize"].as_scalar() == Scalar(true));
    }
    collector.set_format("bundle");
    open_member(collector.path(), results_name, [&](const ByteSource& bytes) {
        const std::string name = (collector.path() / results_name).string();
        const Scan scan = scan_json(
            name, bytes, [&](const Value&, std::string_view) { return own_json_reader(collector, objectives); });
        if (scan.is_cut) {
            throw InputError("{}: the JSON stops short; export the bundle again", name);
        }
    });
}

void unpack_bundle(const fs::path& file, const Labels& labels, const fs::path& folder) {
    const Value manifest = read_manifest(file);
    check_entries(file);
    stream_results(file, labels, [](const repo::Context&, repo::Result&) {});
    if (has_manifest(folder) && read_manifest(folder)["content"].text() == manifest["content"].text()) {
        return;
    }
    std::error_code error;
    for (const std::string_view name : top_names) {
        if (fs::exists(fs::symlink_status(folder / name, error))) {
            throw InputError("{}: {} is in the way; name another folder with --into", file.string(),
                             (folder / name).string());
        }
    }
    const bool is_new = fs::create_directories(folder, error);
    if (error) {
        throw InputError("{}: cannot make the folder {}: {}; name another with --into", file.string(), folder.string(),
                         error.message());
    }
    const auto undo = [&] {
        std::ranges::for_each(top_names, [&](std::string_view name) { fs::remove_all(folder / name, error); });
        if (is_new) {
            fs::remove(folder, error);
        }
    };
    try {
        write_entries(file, folder);
    } catch (const fs::filesystem_error& problem) {
        undo();
        throw RunError("{}: cannot unpack it in {}: {}", file.string(), folder.string(), problem.code().message());
    } catch (const std::exception&) {
        undo();
        throw;
    }
}

bool holds_program(const fs::path& folder) {
    return has_manifest(folder) && !read_manifest(folder)["program_file"].is_null();
}

fs::path dataset_in_bundle(const fs::path& folder, const std::string& name) {
    const fs::path inside = fs::path("datasets") / name;
    std::error_code error;
    return has_manifest(folder) && is_safe(inside) && fs::exists(folder / inside, error) ? folder / inside : "";
}

} // namespace paretune::exchange
