#include "tuner/exchange/ck_experiment.hpp"

#include "support/error.hpp"
#include "support/files.hpp"
#include "tuner/exchange/archive.hpp"
#include "tuner/exchange/json_stream.hpp"
#include "tuner/exchange/units.hpp"

#include <algorithm>
#include <utility>

namespace paretune::exchange {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largest_file = 32 << 20;
constexpr std::size_t largest_experiment = 1 << 30;
constexpr std::string_view meta_file = ".cm/meta.json";

/// The text of each file that matters, by its name within the experiment.
using Files = std::map<std::string, std::string, std::less<>>;

/// As in ckp-POINT.0001.json. The other files of a point follow from these.
bool is_measurement(const fs::path& name) {
    const std::string number = name.stem().extension().string();
    return name.string().starts_with("ckp-") && name.extension() == ".json" && number.size() > 1 &&
           number.find_first_not_of("0123456789", 1) == std::string::npos;
}

bool is_experiment(const fs::path& folder) {
    std::error_code error;
    return std::ranges::any_of(fs::directory_iterator(folder, error), [](const fs::directory_entry& entry) {
        return is_measurement(entry.path().filename());
    });
}

/// The folder itself, those in it, or those under its "experiment", as in a CK repository.
std::vector<fs::path> experiment_folders(const fs::path& folder) {
    if (is_experiment(folder)) {
        return {folder};
    }
    std::error_code error;
    std::vector<fs::path> found;
    for (const fs::path& parent : {folder, folder / "experiment"}) {
        for (const fs::directory_entry& entry : fs::directory_iterator(parent, error)) {
            if (is_experiment(entry.path())) {
                found.push_back(entry.path());
            }
        }
    }
    std::ranges::sort(found);
    return found;
}

/// Calls `take` with the name and the value of each scalar in `value`, which `name` is the start of.
void flatten(const Value& value, std::string& name, int levels, const auto& take) {
    if (value.kind == Value::Kind::scalar) {
        take(name, value);
    }
    const std::size_t length = name.size();
    for (std::size_t index = 0; levels > 0 && index < value.children.size(); ++index) {
        const Value& child = value.children[index];
        const std::string key = value.is_object() ? child.key : std::to_string(index);
        name += name.empty() ? "" : "_";
        for (const unsigned char byte : key) {
            name += std::isalnum(byte) != 0 ? static_cast<char>(byte) : '_';
        }
        flatten(child, name, levels - 1, take);
        name.resize(length);
    }
}

constexpr int all_levels = 64;

Bindings flattened(const Value& object) {
    Bindings bindings;
    std::string name;
    flatten(object, name, all_levels,
            [&](const std::string& key, const Value& leaf) { bindings[key] = leaf.as_scalar(); });
    return bindings;
}

void add_repetition(const Value& characteristics, CkDetail detail, CkPoint& point) {
    if (characteristics["compile"]["compilation_success"].text() == "no") {
        point.status = repo::Status::build_failed;
    } else if (characteristics["run"]["run_success"].text() == "no") {
        point.status = repo::Status::launch_failed;
    }
    std::string name;
    flatten(characteristics, name, detail == CkDetail::top_level ? 1 : all_levels,
            [&](const std::string& key, const Value& leaf) {
                if (const std::optional<double> number = to_number(leaf.scalar)) {
                    point.characteristics[key].push_back(*number);
                }
            });
}

void add_measurement(const Value& file, CkDetail detail, CkPoint& point) {
    if (point.characteristics.empty()) {
        point.choices = flattened(file["choices"]);
        point.features = flattened(file["features"]);
        point.measured_at = parse_timestamp(file["work"]["timestamp"].text());
    }
    const Value& list = file["characteristics_list"];
    for (const Value& characteristics : (list.children.empty() ? file["characteristics"] : list).one_or_more()) {
        add_repetition(characteristics, detail, point);
    }
    const Value& state = file["pipeline_state"];
    if (point.status == repo::Status::ok && state["fail"].text() == "yes") {
        point.status = repo::Status::launch_failed;
    }
    if (point.status != repo::Status::ok) {
        point.reason = state["fail_reason"].text().empty() ? "CK records a failure" : state["fail_reason"].text();
    }
}

/// `place` is the folder, for its name and for messages.
CkExperiment parse_experiment(const fs::path& place, const Files& files, CkDetail detail) {
    CkExperiment experiment{place.filename().string()};
    for (const auto& [name, text] : files) {
        const Value file = scan_json((place / name).string(), bytes_of(text)).head;
        if (experiment.meta.empty()) {
            experiment.meta = flattened(file["meta"]);
        }
        if (name == meta_file) {
            continue;
        }
        const std::string id = name.substr(4, name.find('.') - 4);
        if (experiment.points.empty() || experiment.points.back().id != id) {
            experiment.points.push_back({id});
        }
        add_measurement(file, detail, experiment.points.back());
    }
    return experiment;
}

/// Keeps count of what is held in memory at once.
class Gathered {
public:
    explicit Gathered(const fs::path& path) : path_(path) {}

    void add(const fs::path& folder, const std::string& name, std::string text) {
        bytes_ += text.size();
        if (bytes_ > largest_experiment) {
            throw InputError("{}: it holds more than {} MiB of points; unpack it and import its experiments one by one",
                             path_.string(), largest_experiment >> 20);
        }
        folders_[folder][name] = std::move(text);
    }

    void parse(CkDetail detail, std::vector<CkExperiment>& experiments) {
        for (const auto& [folder, files] : std::exchange(folders_, {})) {
            if (files.size() > files.count(meta_file)) {
                experiments.push_back(parse_experiment(folder, files, detail));
            }
        }
        bytes_ = 0;
    }

private:
    const fs::path& path_;
    std::map<fs::path, Files> folders_;
    std::size_t bytes_ = 0;
};

} // namespace

bool holds_ck_experiment(const fs::path& folder) {
    return !experiment_folders(folder).empty();
}

std::vector<CkExperiment> read_ck(const fs::path& path, CkDetail detail) {
    std::vector<CkExperiment> experiments;
    Gathered gathered(path);
    std::error_code error;
    if (!fs::is_directory(path, error)) {
        ArchiveReader archive(path);
        while (const std::optional<ArchiveReader::Entry> entry = archive.next()) {
            const fs::path name = (path / fs::path(entry->name).relative_path()).lexically_normal();
            if (entry->name.ends_with(meta_file)) {
                gathered.add(name.parent_path().parent_path(), std::string(meta_file), archive.read_rest(largest_file));
            } else if (is_measurement(name.filename())) {
                gathered.add(name.parent_path(), name.filename(), archive.read_rest(largest_file));
            }
        }
        gathered.parse(detail, experiments);
    }
    for (const fs::path& folder : experiment_folders(fs::weakly_canonical(path, error))) {
        if (fs::exists(folder / meta_file, error)) {
            gathered.add(folder, std::string(meta_file), read_file(folder / meta_file, largest_file));
        }
        for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
            if (is_measurement(entry.path().filename())) {
                gathered.add(folder, entry.path().filename(), read_file(entry.path(), largest_file));
            }
        }
        gathered.parse(detail, experiments);
    }
    if (experiments.empty()) {
        throw InputError("{}: it holds no Collective Knowledge experiment, whose files are named like "
                         "ckp-POINT.0001.json; name a result file or an experiment's folder",
                         path.string());
    }
    return experiments;
}

} // namespace paretune::exchange
