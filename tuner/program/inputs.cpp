#include "tuner/program/inputs.hpp"

#include "support/files.hpp"
#include "support/hash.hpp"
#include "tuner/program/digest.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>

// A core list and its notes both hold records "SIGNATURE PATH", each ended by a NUL. Notes are only ever appended to.
// The user's paths are relative, so that a copy of the project shares the records.

namespace paretune::program {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view written = "written";
/// Larger files go by their size and date, so that loading a program stays quick.
constexpr std::uintmax_t largest_hashed = 64 << 20;

fs::path records_folder() {
    const char* const data = std::getenv("XDG_DATA_HOME");
    const char* const home = std::getenv("HOME");
    return (data != nullptr && *data == '/' ? fs::path(data)
                                            : fs::path(home == nullptr ? "/" : home) / ".local/share") /
           "paretune/inputs";
}

/// The first signature of each path, unless it is said to be written.
std::map<fs::path, std::string> read_records(const fs::path& file, const fs::path& folder) {
    std::map<fs::path, std::string> records;
    std::ifstream stream(file, std::ios::binary);
    for (std::string record; std::getline(stream, record, '\0') && !stream.eof();) {
        const std::string signature = record.substr(0, record.find(' '));
        const fs::path path = (folder / record.substr(record.find(' ') + 1)).lexically_normal();
        if (!records.emplace(path, signature).second && signature == written) {
            records[path] = written;
        }
    }
    return records;
}

void append_records(const fs::path& file, const std::string& records) {
    std::error_code error;
    create_directories(file.parent_path(), error);
    if (!std::ofstream(file, std::ios::binary | std::ios::app).write(records.data(), std::ssize(records)).flush()) {
        throw RunError(
            "{}: cannot record there which files the program reads: {}; set XDG_DATA_HOME to a writable folder",
            file.parent_path().string(), error ? error.message() : std::strerror(errno));
    }
}

bool is_within_any(const fs::path& file, std::initializer_list<const char*> folders) {
    return std::ranges::any_of(folders, [&](const char* folder) { return is_within(file, folder); });
}

} // namespace

std::string current_fingerprint(const Program& program) {
    return std::holds_alternative<CommandBody>(program.body) ? Inputs(program).fingerprint() : program.fingerprint;
}

Inputs::Inputs(const Program& program)
    : body_(std::get<CommandBody>(program.body)), folder_(real_path(program.file.parent_path())),
      program_file_(real_path(program.file)) {
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view variable(*entry);
        const std::size_t value = variable.find("=/");
        if (value != std::string::npos && variable.find("CACHE") < variable.find('=')) {
            caches_.push_back(real_path(variable.substr(value + 1)));
        }
    }
    std::erase_if(caches_, [&](const fs::path& cache) { return is_within(folder_, cache); });
    std::error_code error;
    core_ = read_records(core_list(exists(core_list(true), error)), folder_);
    adopt_core();
}

fs::path Inputs::core_list(bool for_this_folder) const {
    return records_folder() / (content_hash(body_.recipe + (for_this_folder ? folder_.string() : "")) + ".core");
}

Origin Inputs::origin(const fs::path& file) const {
    const auto is_clutter = [](const fs::path& part) {
        return part == ".git" || part == ".hg" || part == ".svn" || part == ".cache" || part == ".ccache";
    };
    if (file == program_file_ || is_within_any(file, {"/proc", "/sys"}) ||
        std::ranges::any_of(file.lexically_relative(folder_), is_clutter) ||
        std::ranges::any_of(caches_, [&](const fs::path& cache) { return is_within(file, cache); })) {
        return Origin::noise;
    }
    if (is_within(file, folder_) && folder_ != "/") {
        return Origin::project;
    }
    if (is_within_any(file, {"/dev", "/etc", "/run", "/var/run", "/var/cache", "/var/log"}) &&
        !is_within_any(file, {"/run/media", "/dev/shm"})) {
        return Origin::noise;
    }
    return is_within_any(file, {"/usr", "/lib", "/lib32", "/lib64", "/bin", "/sbin", "/opt", "/nix", "/snap"})
               ? Origin::system
               : Origin::outside;
}

const Inputs::Sighting& Inputs::sight(const fs::path& file) {
    const auto [entry, is_new] = now_.try_emplace(file);
    if (is_new) {
        std::error_code error;
        Sighting& sighting = entry->second;
        sighting.stamp = stamp_of(file);
        const bool is_declared = std::ranges::count(body_.sources, file) != 0;
        const bool is_hashed = is_declared || (!sighting.stamp.empty() && origin(file) != Origin::system &&
                                               file_size(file, error) <= largest_hashed);
        sighting.signature = is_hashed && access(file.c_str(), R_OK) == 0 ? hash_of_path(file) : sighting.stamp;
    }
    return entry->second;
}

/// Where a file outside the folder lies differs from one machine to the next.
std::string Inputs::portable_name(const fs::path& file) const {
    return is_within(file, folder_) ? file.lexically_relative(folder_).string() : "/" + file.filename().string();
}

void Inputs::adopt_core() {
    for (const fs::path& source : body_.sources) {
        core_[source] = sight(source).signature;
    }
    std::multiset<std::string> entries;
    for (const auto& [file, recorded] : core_) {
        entries.insert((is_dated_as_product(file) ? recorded : sight(file).signature) + " " + portable_name(file) +
                       '\0');
    }
    core_hash_ = content_hash(fmt::format("{}{}", body_.recipe, fmt::join(entries, "")));
    noted_ = read_records(records_folder() / (core_hash_ + ".notes"), folder_);
}

std::string Inputs::changes(bool of_system) {
    std::string text;
    for (const auto& [file, first] : noted_) {
        if (first == written || (origin(file) == Origin::system) != of_system) {
            continue;
        }
        // What has gone from outside the folder may have served another dataset, or another copy of the project.
        const std::string& signature = sight(file).signature;
        if (signature != first && (!signature.empty() || origin(file) == Origin::project)) {
            text += signature + " " + portable_name(file) + '\0';
        }
    }
    return text;
}

Paths Inputs::files() const {
    Paths files;
    for (const auto* records : {&core_, &noted_}) {
        for (const auto& [file, signature] : *records) {
            if (signature != written) {
                files.insert(file);
            }
        }
    }
    return files;
}

std::string Inputs::fingerprint() {
    const std::string changed = changes(false);
    return changed.empty() ? core_hash_ : content_hash(core_hash_ + changed);
}

std::string Inputs::system_changes() {
    return changes(true);
}

void Inputs::record_core(const Paths& files) {
    now_.clear();
    std::erase_if(core_, [](const auto& entry) { return !is_dated_as_product(entry.first); });
    for (const fs::path& file : files) {
        core_[file] = sight(file).signature;
    }
    std::string records;
    for (const auto& [file, signature] : core_) {
        if (std::ranges::count(body_.sources, file) == 0) {
            records += signature + " " + file.lexically_relative(folder_).string() + '\0';
        }
    }
    for (const bool for_this_folder : {true, false}) {
        const fs::path draft = records_folder() / unique_id();
        append_records(draft, records);
        fs::rename(draft, core_list(for_this_folder));
    }
    adopt_core();
    // Every noted file is sighted now, so that a later edit shows.
    fingerprint();
}

void Inputs::append_notes(const std::map<fs::path, std::string>& notes) {
    std::string records;
    for (const auto& [file, signature] : notes) {
        noted_[file] = signature;
        records += signature + " " +
                   (origin(file) == Origin::system ? file : file.lexically_relative(folder_)).string() + '\0';
    }
    if (!records.empty()) {
        append_records(records_folder() / (core_hash_ + ".notes"), records);
    }
}

void Inputs::note(const Paths& files) {
    std::map<fs::path, std::string> notes;
    for (const fs::path& file : files) {
        const auto earlier = noted_.find(file);
        if (origin(file) == Origin::noise || (earlier != noted_.end() && earlier->second == written)) {
            continue;
        }
        if (const Sighting before = sight(file); before.stamp != stamp_of(file)) {
            now_.erase(file);
            if (sight(file).signature != before.signature) {
                throw RunError("{} changed while it was being measured, and results must not mix two versions; run "
                               "the command again",
                               file.string());
            }
        }
        if (earlier == noted_.end() && !core_.contains(file)) {
            notes[file] = sight(file).signature;
        }
    }
    append_notes(notes);
}

void Inputs::disregard(const Paths& files) {
    std::map<fs::path, std::string> notes;
    for (const fs::path& file : files) {
        if (const auto earlier = noted_.find(file); earlier != noted_.end() && earlier->second != written) {
            notes[file] = written;
        }
    }
    append_notes(notes);
}

} // namespace paretune::program
