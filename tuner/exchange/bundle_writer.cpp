#include "repo/origin_text.hpp"
#include "repo/result_json.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "tuner/exchange/archive.hpp"
#include "tuner/exchange/bundle.hpp"
#include "tuner/exchange/writers.hpp"
#include "tuner/program/digest.hpp"
#include "tuner/program/inputs.hpp"

#include <algorithm>

namespace paretune::exchange {
namespace {

namespace fs = std::filesystem;
using program::Paths;

fs::path normal(const fs::path& path) {
    return (fs::current_path() / path).lexically_normal();
}

bool is_hidden(const fs::path& relative) {
    return std::ranges::any_of(
        relative, [](const fs::path& part) { return part != ".." && part != "." && part.string().starts_with('.'); });
}

/// The file itself, or the files under a folder that are not hidden.
Paths files_at(const fs::path& path) {
    if (!fs::is_directory(path)) {
        return {path};
    }
    Paths files;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
        if (entry.is_regular_file() && !is_hidden(entry.path().lexically_relative(path))) {
            files.insert(entry.path());
        }
    }
    return files;
}

bool is_bundled_dataset(const std::string& name) {
    return std::ranges::count(datasets::Dataset::bundled_names(), name) > 0;
}

/// A build may read anything, such as a user's settings and keys. Only what lies openly in the project goes along.
void add_command_files(const program::Program& program, Paths& files, std::vector<std::string>& notes) {
    const program::Inputs inputs(program);
    const std::vector<fs::path>& declared = std::get<program::CommandBody>(program.body).sources;
    const auto from_folder = [&](const fs::path& file) {
        return program.file.parent_path() / file.lexically_relative(inputs.folder());
    };
    for (const fs::path& source : declared) {
        std::ranges::transform(files_at(source), std::inserter(files, files.end()), from_folder);
    }
    for (const fs::path& file : inputs.files()) {
        const program::Origin origin = inputs.origin(file);
        if (!fs::is_regular_file(file) || program::is_dated_as_product(file) || files.contains(from_folder(file))) {
            continue;
        }
        if (origin == program::Origin::project && !is_hidden(file.lexically_relative(inputs.folder()))) {
            files.insert(from_folder(file));
        } else if (origin == program::Origin::project || origin == program::Origin::outside) {
            notes.push_back(fmt::format(
                R"(the program reads {}, which is left out; list it under "sources" to bundle it)", file.string()));
        }
    }
}

/// A folder among them is one that must exist.
Paths files_of(const program::Program& program) {
    Paths files{program.file};
    if (const auto* body = std::get_if<program::KernelBody>(&program.body)) {
        files.insert(body->files.begin(), body->files.end());
        for (const program::Buffer& buffer : body->buffers) {
            for (const auto& data : {buffer.fill_file, buffer.expected_file}) {
                if (data) {
                    files.insert(data->as_file({}));
                }
            }
        }
    }
    if (program.dataset && !program.dataset->default_name.empty() &&
        !is_bundled_dataset(program.dataset->default_name)) {
        files.merge(files_at(program.file.parent_path() / program.dataset->default_name));
    }
    return files;
}

class Contents {
public:
    void add(const fs::path& name, std::string content, bool is_executable = false) {
        if (!names_.insert(name).second) {
            return;
        }
        bytes_ += content.size();
        if (bytes_ > largest_bundle || names_.size() >= most_bundled_files) {
            throw InputError("a bundle holds at most {} MiB and {} files; add --hashes-only, or choose results with "
                             "--device and --dataset",
                             largest_bundle >> 20, most_bundled_files);
        }
        files.push_back({name.string(), std::move(content), is_executable});
    }

    void copy(const fs::path& name, const fs::path& file) {
        add(name, read_file(file, largest_bundled_file),
            (fs::status(file).permissions() & fs::perms::owner_exec) != fs::perms::none);
    }

    std::vector<ArchivedFile> files;

private:
    Paths names_;
    std::size_t bytes_ = 0;
};

/// The files keep their places relative to each other. Returns the program file's name in the bundle.
fs::path add_program(const program::Program& program, const Paths& files, Contents& contents) {
    fs::path root = normal(program.file).parent_path();
    for (const fs::path& file : files) {
        while (!program::is_within(normal(file), root) && root.has_relative_path()) {
            root = root.parent_path();
        }
    }
    // A program.json may take its name from its folder.
    std::string folder = program.name;
    std::ranges::replace(folder, '/', '_');
    const fs::path top = fs::path("program") / (folder.starts_with('.') ? "_" + folder : folder);
    const auto name_of = [&](const fs::path& file) {
        return (top / normal(file).lexically_relative(root)).lexically_normal();
    };
    for (const fs::path& file : files) {
        fs::is_directory(file) ? contents.add(name_of(file) / ".keep", "") : contents.copy(name_of(file), file);
    }
    return name_of(program.file);
}

/// Loads a copy of the program, which must need nothing else.
void check_portable(const program::Program& program, const Contents& contents, const fs::path& program_file) {
    const ScratchFolder scratch;
    for (const ArchivedFile& file : contents.files) {
        fs::create_directories((scratch.path() / file.name).parent_path());
        write_file(scratch.path() / file.name, file.content);
    }
    for (const fs::path& file : files_of(program::load((scratch.path() / program_file).string()))) {
        if (!program::is_within(normal(file), scratch.path())) {
            throw InputError("{}: it names {} by an absolute path, which no one else has; make the path relative",
                             program.file.string(), file.string());
        }
    }
}

Json add_datasets(const campaign::Subject& subject, std::span<const repo::History> histories, bool with_files,
                  Contents& contents, std::vector<std::string>& notes) {
    const auto& use = subject.program.dataset;
    const fs::path own = use ? normal(subject.program.file.parent_path() / use->default_name) : "";
    std::map<std::string, Json> by_hash;
    for (const repo::History& history : histories) {
        const repo::Context& context = history.context;
        if (context.dataset_hash.empty() || by_hash.contains(context.dataset_hash)) {
            continue;
        }
        const auto workload =
            std::ranges::find(subject.workloads, context.dataset_hash, &program::Workload::dataset_hash);
        std::string held = is_bundled_dataset(context.dataset) ? "comes with Paretune" : "hash only";
        if (use && workload != subject.workloads.end() && !is_bundled_dataset(workload->dataset)) {
            const fs::path path = workload->dataset_path.empty() ? workload->data->as_file({}) : workload->dataset_path;
            if (std::error_code error; fs::equivalent(path, own, error)) {
                held = "with the program";
            } else if (with_files) {
                for (const fs::path& file : files_at(path)) {
                    const fs::path name = fs::path("datasets") / fs::path(context.dataset).filename();
                    contents.copy(file == path ? name : name / file.lexically_relative(path), file);
                }
                held = "under datasets/";
            }
        } else if (use && held == "hash only" && with_files) {
            notes.push_back(fmt::format(
                "of the dataset {} only the hash goes along; name it with --dataset to bundle it", context.dataset));
        }
        by_hash[context.dataset_hash] = {{"name", context.dataset}, {"hash", context.dataset_hash}, {"held", held}};
    }
    Json list = Json::array();
    for (const auto& [hash, dataset] : by_hash) {
        list.push_back(dataset);
    }
    return list;
}

constexpr std::string_view readme = R"(# A Paretune bundle

`bundle.json` names the program, its datasets and the platforms. `results.json` holds every measurement.

    paretune import THIS.zip --into FOLDER    # unpacks it and stores the results; runs nothing
    paretune best FOLDER
    paretune results FOLDER                   # lists the ids
    paretune run FOLDER --replay ID           # builds and runs the program here, and compares
)";

} // namespace

std::string bundle_bytes(const campaign::Subject& subject, std::vector<repo::History> histories, bool with_datasets,
                         std::vector<std::string>& notes) {
    const program::Program& program = subject.program;
    Json manifest{{"format", bundle_format},
                  {"version", bundle_version},
                  {"program", program.name},
                  {"fingerprint", program.fingerprint}};
    Contents contents;
    try {
        if (!program.file.empty()) {
            Paths files = files_of(program);
            const bool is_command = std::holds_alternative<program::CommandBody>(program.body);
            if (is_command && program::is_within(normal(program.file), share_folder())) {
                // It runs an executable that is installed with Paretune.
                manifest["bundled"] = program.file.parent_path().filename().string();
            } else if (is_command) {
                add_command_files(program, files, notes);
            }
            const fs::path program_file = add_program(program, files, contents);
            if (!is_command) {
                check_portable(program, contents, program_file);
            }
            manifest["program_file"] = program_file.string();
        }
        manifest["datasets"] = add_datasets(subject, histories, with_datasets, contents, notes);
    } catch (const fs::filesystem_error& error) {
        throw InputError("{}: cannot bundle it: {}", error.path1().string(), error.code().message());
    }
    for (const auto& [metric, maximize] : subject.goal.objectives()) {
        manifest["objectives"].push_back({{"metric", metric}, {"maximize", maximize}});
    }
    for (repo::History& history : histories) {
        Json platform = history.context.platform;
        platform["origin"] = origin_text(history.context.origin);
        if (Json& known = manifest["platforms"]; std::count(known.begin(), known.end(), platform) == 0) {
            known.push_back(platform);
        }
        // A reason may quote paths of this machine.
        std::ranges::for_each(history.results, [](repo::Result& result) { result.reason.clear(); });
    }
    contents.add("results.json", json_text(histories.size(), [&](std::size_t place) { return histories[place]; }));
    contents.add("README.md", std::string(readme));
    std::string digest = dump(manifest);
    for (const ArchivedFile& file : contents.files) {
        digest += file.name + content_hash(file.content);
    }
    manifest["content"] = content_hash(digest);
    contents.files.insert(contents.files.begin(), {std::string(manifest_name), dump(manifest, 2) + "\n"});
    return zip(contents.files);
}

} // namespace paretune::exchange
