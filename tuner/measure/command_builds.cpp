#include "tuner/measure/command_builds.hpp"

#include "support/hash.hpp"
#include "tuner/program/digest.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <future>

namespace paretune::measure {
namespace {

namespace fs = std::filesystem;
using program::is_within;
using program::Origin;
using Kind = worker::Completion::Kind;

constexpr std::size_t most_kept = 256;
constexpr std::uintmax_t most_kept_bytes = 1 << 30;

/// The same for the same product of any build.
std::string name_of(const CommandBuild& build, const fs::path& file) {
    return is_within(file, build.scratch.path()) ? file.lexically_relative(build.scratch.path()) : file;
}

std::map<std::string, std::string> environment_for(const program::CommandPlan& plan) {
    std::map<std::string, std::string> environment = plan.environment;
    // A hit would hide both the files that are read and the time that is taken.
    environment.emplace("CCACHE_DISABLE", "1");
    // make knows nothing of flags, so it is told to build everything, unless the commands see to that.
    const bool cleans =
        std::ranges::any_of(plan.build, [](const auto& words) { return std::ranges::count(words, "clean") != 0; });
    environment.emplace("MAKEFLAGS", cleans ? "" : "B");
    return environment;
}

void merge(worker::Accesses& all, worker::Accesses step) {
    for (const std::string& file : step.read) {
        (all.written.contains(file) ? all.read_back : all.read).insert(file);
    }
    for (const std::string& file : step.written) {
        if (all.read.erase(file) != 0) {
            all.read_back.insert(file);
        }
    }
    for (const auto member : {&worker::Accesses::executed, &worker::Accesses::written, &worker::Accesses::read_back,
                              &worker::Accesses::appended, &worker::Accesses::missing}) {
        (all.*member).merge(step.*member);
    }
    all.overwritten.merge(step.overwritten);
    all.refused = all.refused || step.refused;
}

Fault fault_of(const worker::Completion& completion, double deadline) {
    if (completion.kind == Kind::timed_out) {
        return {repo::Status::timeout,
                fmt::format("the build took over {:.3g} s; --build-timeout allows more", deadline), -deadline};
    }
    const std::string line = first_error_line(completion.output + "\n" + completion.errors);
    return {repo::Status::build_failed, line.empty() ? completion.cause : line};
}

bool is_make(const fs::path& file) {
    return file.filename() == "make" || file.filename() == "gmake";
}

bool is_machine_code(const fs::path& file) {
    std::string magic(4, '\0');
    std::ifstream(file, std::ios::binary).read(magic.data(), 4);
    return magic == "\177ELF";
}

} // namespace

CommandBuilds::CommandBuilds(const program::Program& program, const BenchSettings& settings, CommandLauncher& launcher,
                             program::Inputs& inputs)
    : program_(program), body_(std::get<program::CommandBody>(program.body)), settings_(settings), launcher_(launcher),
      inputs_(inputs), names_scratch_(build_uses(body_, "exe") || build_uses(body_, "scratch")),
      folder_lock_(open(inputs.folder().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    const bool shares_outputs =
        std::ranges::any_of(body_.outputs, [](auto& file) { return !file.path.uses("scratch"); });
    claim_folder(shares_outputs ? LOCK_EX : LOCK_SH);
}

CommandBuilds::~CommandBuilds() {
    date_tree(false);
    close(folder_lock_);
}

void CommandBuilds::claim_folder(int operation) {
    holds_folder_alone_ = operation == LOCK_EX;
    if (flock(folder_lock_, operation | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        close(std::exchange(folder_lock_, -1));
        throw RunError("{}: another campaign is using this folder, and one of the two builds or writes in it; wait for "
                       "that one, or build and write under {{scratch}}",
                       inputs_.folder().string());
    }
}

CommandBuilds::Handle CommandBuilds::find(const program::Workload& workload, const Bindings& config,
                                          const std::string& dataset) {
    const program::CommandPlan plan = plan_command(program_, workload, config, {.dataset = dataset});
    std::string key;
    Json::to_msgpack(Json::array({plan.build, plan.build.empty() ? plan.run : program::Arguments(), plan.environment}),
                     key);
    Handle& build = builds_[key];
    if (!build) {
        build = std::make_shared<CommandBuild>(launcher_.scratch());
        build->plan = plan_command(program_, workload, config, {build->exe(), build->scratch.path(), dataset});
    }
    build->last_wanted = ++clock_;
    return build;
}

void CommandBuilds::compile(CommandBuild& build, std::size_t slot, bool is_first) {
    fs::remove_all(build.scratch.path());
    fs::create_directory(build.scratch.path());
    build.fault.reset();
    build.seconds = 0;
    build.accesses = {};
    const double deadline = build_deadline(settings_, first_seconds_);
    for (const program::Arguments& command : build.plan.build) {
        worker::Completion completion = launcher_.execute({.arguments = command,
                                                           .environment = environment_for(build.plan),
                                                           .deadline = deadline - build.seconds,
                                                           .watch = true,
                                                           .keep_overwritten = is_first},
                                                          slot);
        build.seconds += completion.wall_seconds;
        merge(build.accesses, std::move(completion.accesses));
        if (completion.kind != Kind::succeeded) {
            build.fault = fault_of(completion, deadline);
            break;
        }
    }
    if (!build.fault && run_uses(body_, "exe") && program::stamp_of(build.exe()).empty()) {
        build.fault = {repo::Status::build_failed, "the build ended without writing {exe}"};
    }
    build.is_done = true;
}

void CommandBuilds::compile_side_by_side(std::span<CommandBuild* const> builds) {
    std::atomic<std::size_t> next = 0;
    std::vector<std::future<void>> workers;
    for (std::size_t slot = 0; slot < std::min(builds.size(), side_by_side()); ++slot) {
        workers.push_back(std::async(std::launch::async, [&, slot] {
            for (std::size_t index = next++; index < builds.size(); index = next++) {
                compile(*builds[index], slot);
            }
        }));
    }
    std::ranges::for_each(workers, &std::future<void>::get);
}

std::size_t CommandBuilds::side_by_side() const {
    const bool may_share =
        place_ == Place::scratch && !body_.build.empty() && !settings_.needed_metrics.contains("build_time");
    return may_share ? launcher_.slots() : 1;
}

program::Paths CommandBuilds::made_in_tree(const CommandBuild& build) const {
    program::Paths files;
    const auto is_in_tree = [&](const fs::path& file) {
        return !is_within(file, launcher_.scratch()) && inputs_.origin(file) != Origin::noise &&
               !program::stamp_of(file).empty();
    };
    std::ranges::copy_if(build.accesses.written, std::inserter(files, files.end()), is_in_tree);
    // A tool may find that a file of an earlier build is just what it would write.
    for (const std::set<std::string>* read : {&build.accesses.read, &run_reads_}) {
        std::ranges::copy_if(*read, std::inserter(files, files.end()), [&](const fs::path& file) {
            return file.is_absolute() && program::is_dated_as_product(file) && is_in_tree(file);
        });
    }
    return files;
}

bool CommandBuilds::works_in_tree(const CommandBuild& build) const {
    return std::ranges::any_of(made_in_tree(build), [&](const fs::path& file) {
        return !names_scratch_ || build.accesses.read_back.contains(file) || run_reads_.contains(file) ||
               inputs_.is_core(file);
    });
}

bool CommandBuilds::is_intermediate(const CommandBuild& build, const fs::path& file) const {
    static const std::set<fs::path> extensions = {".o", ".a", ".d", ".mod", ".log", ".cmake", ".ninja"};
    static const std::set<fs::path> names = {"CMakeFiles",  "CMakeCache.txt", "Makefile", "compile_commands.json",
                                             ".ninja_deps", ".ninja_log"};
    const fs::path name = name_of(build, file);
    return !run_reads_.contains(name) &&
           (extensions.contains(name.extension()) ||
            std::ranges::any_of(name, [](const fs::path& part) { return names.contains(part); }));
}

void CommandBuilds::date_tree(bool as_fresh) const {
    timespec when{.tv_sec = program::product_date};
    if (as_fresh) {
        clock_gettime(CLOCK_REALTIME, &when);
    }
    const std::array<timespec, 2> times{when, when};
    for (const fs::path& file : tree_products_) {
        if (!as_fresh || run_checks_dates_ || run_reads_.contains(file)) {
            utimensat(AT_FDCWD, file.c_str(), times.data(), AT_SYMLINK_NOFOLLOW);
        }
    }
}

void CommandBuilds::put_away(CommandBuild& build) {
    program::Paths products = place_ == Place::scratch ? program::Paths() : made_in_tree(build);
    tree_products_.insert(products.begin(), products.end());
    in_tree_ = &build;
    date_tree(false);
    build.disk_bytes = 0;
    std::error_code removed;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(build.scratch.path(), removed)) {
        if (!program::stamp_of(entry).empty()) {
            products.insert(entry);
            build.disk_bytes += entry.file_size();
        }
    }
    std::erase_if(products, [&](const fs::path& file) { return build.fault || is_intermediate(build, file); });
    std::string listing;
    build.product_bytes = 0;
    build.copies.clear();
    build.copies_folder = std::make_unique<ScratchFolder>(launcher_.scratch());
    for (const fs::path& file : products) {
        listing += name_of(build, file) + '\0' + program::hash_of_path(file);
        build.product_bytes += file_size(file);
        if (place_ == Place::tree && !is_within(file, build.scratch.path())) {
            const fs::path copy = build.copies_folder->path() / std::to_string(build.copies.size());
            fs::copy(file, build.copies[file] = copy, fs::copy_options::copy_symlinks);
            build.disk_bytes += file_size(file);
        }
    }
    build.digest = content_hash(listing);
}

bool CommandBuilds::is_input(const fs::path& file) const {
    return !is_within(file, launcher_.scratch()) && !tree_products_.contains(file) &&
           std::ranges::count(file.lexically_relative(inputs_.folder()), "CMakeFiles") == 0;
}

void CommandBuilds::note_inputs(const CommandBuild& build) {
    const worker::Accesses& accesses = build.accesses;
    program::Paths read(accesses.read.begin(), accesses.read.end());
    // Supplying a missing header mends a failed build.
    std::ranges::copy_if(accesses.missing, std::inserter(read, read.end()),
                         [&](const std::string& file) { return inputs_.origin(file) == Origin::project; });
    std::erase_if(read, [&](const fs::path& file) { return !is_input(file); });
    inputs_.disregard({accesses.written.begin(), accesses.written.end()});
    inputs_.disregard({accesses.appended.begin(), accesses.appended.end()});
    inputs_.note(read);
}

void CommandBuilds::make_first(CommandBuild& build) {
    compile(build, 0, true);
    first_seconds_ = build.fault ? 0 : build.seconds;
}

void CommandBuilds::learn_from(CommandBuild& first, const worker::Accesses& run) {
    rescue_edited_files(first);
    std::ranges::transform(run.read, std::inserter(run_reads_, run_reads_.end()),
                           [&](const std::string& file) { return name_of(first, file); });
    run_checks_dates_ = std::ranges::any_of(
        run.executed, [](const fs::path& file) { return is_make(file) || file.filename() == "ninja"; });
    const bool run_reads_products =
        std::ranges::any_of(first.accesses.written, [&](auto& file) { return run.read.contains(file); });
    if (!body_.build.empty() && !names_scratch_ && !run_reads_products) {
        place_ = Place::unknown;
        for (const std::string& file : run.executed) {
            if (inputs_.origin(file) == Origin::project && is_machine_code(file)) {
                throw InputError("{}: build: it did not write {}, which \"run\" starts, so its flags would change "
                                 "nothing; add a step that cleans first, or build into {{scratch}}",
                                 program_.file.string(), file);
            }
        }
    } else if (works_in_tree(first)) {
        place_ = Place::tree;
    } else if (first.accesses.refused) {
        place_ = Place::unknown;
    }
    if (place_ != Place::scratch) {
        claim_folder(LOCK_EX);
    }
    put_away(first);
}

void CommandBuilds::rescue_edited_files(const CommandBuild& first) {
    if (first.plan.environment.contains("MAKEFLAGS") || environment_for(first.plan).at("MAKEFLAGS").empty() ||
        std::ranges::none_of(first.accesses.executed, is_make)) {
        return;
    }
    // Some Makefiles write a file once for the user to edit, such as config.h, and -B writes it again.
    for (const auto& [file, former] : first.accesses.overwritten) {
        if (!is_input(file) || inputs_.origin(file) == Origin::noise || is_intermediate(first, file) ||
            program::stamp_of(file).empty() || program::hash_of_path(file) == program::extend_digest("", former)) {
            continue;
        }
        std::string copy = file + ".before-paretune";
        while (fs::exists(copy)) {
            copy += "~";
        }
        write_file(copy, former);
        warnings_.push_back(fmt::format(R"(make was told to build everything, and rewrote {}; the old text is in {}. )"
                                        R"(If you had edited it, put it back and start "build" with ["make", "clean"])",
                                        file, fs::path(copy).filename().string()));
    }
}

void CommandBuilds::make_alone(CommandBuild& build) {
    compile(build, 0);
    // Earlier builds have no copy of a file that they took to be the user's.
    if (std::ranges::any_of(build.accesses.written, [&](const std::string& file) {
            return run_reads_.contains(file) && !tree_products_.contains(file);
        })) {
        for (const auto& [key, other] : builds_) {
            other->is_done = other.get() == &build;
        }
    }
    put_away(build);
    note_inputs(build);
}

void CommandBuilds::make(std::span<const Handle> builds) {
    std::vector<CommandBuild*> wanted;
    for (const Handle& build : builds) {
        // What failed may have lacked only time or memory.
        if (place_ != Place::unknown && (!build->is_done || build->fault) &&
            std::ranges::count(wanted, build.get()) == 0) {
            wanted.push_back(build.get());
        }
    }
    if (place_ == Place::scratch) {
        compile_side_by_side(wanted);
        if (std::ranges::any_of(wanted, [&](const CommandBuild* build) { return works_in_tree(*build); })) {
            // They may have trodden on each other, so they are made again.
            place_ = Place::tree;
            claim_folder(LOCK_EX);
            for (const auto& [key, build] : builds_) {
                tree_products_.merge(made_in_tree(*build));
                build->is_done = false;
            }
            date_tree(false);
        }
    }
    for (CommandBuild* build : wanted) {
        if (place_ == Place::tree) {
            make_alone(*build);
        } else {
            put_away(*build);
            note_inputs(*build);
        }
    }
    drop_old_builds();
}

void CommandBuilds::use(CommandBuild& build, const std::function<void()>& action) {
    if (!build.is_done || (place_ == Place::unknown && in_tree_ != &build)) {
        make_alone(build);
    } else if (in_tree_ != &build) {
        for (const auto& [file, copy] : build.copies) {
            fs::remove(file);
            fs::create_directories(file.parent_path());
            fs::copy(copy, file, fs::copy_options::copy_symlinks);
        }
        in_tree_ = &build;
    }
    date_tree(true);
    action();
    date_tree(false);
}

void CommandBuilds::drop_old_builds() {
    std::multimap<std::uint64_t, decltype(builds_)::iterator, std::greater<>> newest_first;
    for (auto entry = builds_.begin(); entry != builds_.end(); ++entry) {
        newest_first.emplace(entry->second->last_wanted, entry);
    }
    std::size_t count = 0;
    std::uintmax_t bytes = 0;
    for (const auto& [when, entry] : newest_first) {
        bytes += entry->second->disk_bytes;
        if ((++count > most_kept || bytes > most_kept_bytes) && entry->second.use_count() == 1) {
            builds_.erase(entry);
        }
    }
}

} // namespace paretune::measure
