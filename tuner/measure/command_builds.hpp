#pragma once

#include "tuner/measure/command_launcher.hpp"
#include "tuner/program/command_plan.hpp"
#include "tuner/program/inputs.hpp"

#include <mutex>

namespace paretune::measure {

/// What one set of build commands made. Configurations that differ only in how they run share it.
struct CommandBuild {
    explicit CommandBuild(const std::filesystem::path& parent) : scratch(parent) {}

    std::filesystem::path exe() const { return scratch.path() / "program"; }

    ScratchFolder scratch;
    /// With the placeholders filled in.
    program::CommandPlan plan;
    bool is_done = false;
    std::optional<Fault> fault;
    double seconds = 0;
    worker::Accesses accesses;
    /// Of the files that it made, less objects and the like.
    std::string digest;
    std::uintmax_t product_bytes = 0;
    std::uintmax_t disk_bytes = 0;
    /// What it made outside `scratch`, and where a copy is kept.
    std::map<std::filesystem::path, std::filesystem::path> copies;
    std::unique_ptr<ScratchFolder> copies_folder;
    std::uint64_t last_wanted = 0;
};

/// Builds a command program's configurations, and keeps the recent ones.
///
/// A build that writes only to its scratch folder runs beside others. One that works in the user's tree, as a plain
/// `make` does, runs alone; its products are copied away and put back before each of its runs, and between times they
/// are dated 1970, so that no later `make`, ours or the user's, takes them to be up to date.
class CommandBuilds {
public:
    using Handle = std::shared_ptr<CommandBuild>;

    CommandBuilds(const program::Program& program, const BenchSettings& settings, CommandLauncher& launcher,
                  program::Inputs& inputs);
    ~CommandBuilds();
    CommandBuilds(const CommandBuilds&) = delete;
    CommandBuilds& operator=(const CommandBuilds&) = delete;

    /// The build for this configuration, which may still have to be made. Builds that nobody holds may be dropped.
    Handle find(const program::Workload& workload, const Bindings& config, const std::string& dataset);

    /// Makes the default's build, ahead of all others. Call `learn_from` next.
    void make_first(CommandBuild& build);

    /// Settles where builds work, from what the first one wrote and its run read.
    void learn_from(CommandBuild& first, const worker::Accesses& run);

    /// Whether a file that a build read is the user's, and not something that builds make.
    bool is_input(const std::filesystem::path& file) const;

    void note_inputs(const CommandBuild& build);

    void make(std::span<const Handle> builds);

    std::size_t side_by_side() const;

    /// Calls `action` while `build` is ready to run, or has its fault.
    void use(CommandBuild& build, const std::function<void()>& action);

    /// Whether a run may read something of a build that its `digest` does not cover.
    bool is_opaque() const { return place_ == Place::unknown; }

    /// Whether builds or runs write outside their scratch folders.
    bool writes_in_place() const { return holds_folder_alone_; }

    const std::vector<std::string>& warnings() const { return warnings_; }

private:
    enum class Place {
        scratch,
        tree,
        /// What the run needs was not seen being made, so a build is made again whenever another came between.
        unknown
    };

    void compile(CommandBuild& build, std::size_t slot, bool is_first = false);
    void make_alone(CommandBuild& build);
    void compile_side_by_side(std::span<CommandBuild* const> builds);
    bool works_in_tree(const CommandBuild& build) const;
    program::Paths made_in_tree(const CommandBuild& build) const;
    bool is_intermediate(const CommandBuild& build, const std::filesystem::path& file) const;
    void put_away(CommandBuild& build);
    void rescue_edited_files(const CommandBuild& first);
    void claim_folder(int operation);
    void date_tree(bool as_fresh) const;
    void drop_old_builds();

    const program::Program& program_;
    const program::CommandBody& body_;
    BenchSettings settings_;
    CommandLauncher& launcher_;
    program::Inputs& inputs_;
    /// Whether the commands mention {exe} or {scratch}.
    bool names_scratch_;
    Place place_ = Place::scratch;
    int folder_lock_ = -1;
    bool holds_folder_alone_ = false;
    double first_seconds_ = 0;
    /// The files that the default's run read, by `name_of`.
    std::set<std::string> run_reads_;
    /// Whether the run starts a build tool, which must then find all products up to date.
    bool run_checks_dates_ = false;
    program::Paths tree_products_;
    /// The build whose products are in the tree.
    const CommandBuild* in_tree_ = nullptr;
    std::map<std::string, Handle> builds_;
    std::uint64_t clock_ = 0;
    std::vector<std::string> warnings_;
};

} // namespace paretune::measure
