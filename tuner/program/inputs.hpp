#pragma once

#include "tuner/program/program.hpp"

namespace paretune::program {

using Paths = std::set<std::filesystem::path>;

/// The program's fingerprint as it is now. A command's may have changed since loading, if its bench was opened.
std::string current_fingerprint(const Program& program);

enum class Origin {
    /// In the program file's folder.
    project,
    /// Elsewhere among the user's files.
    outside,
    /// Installed software, such as /usr/include.
    system,
    /// Nothing that results should hang on: devices, caches, .git, and the program file itself.
    noise
};

/// The files that a command program's results depend on, remembered under XDG_DATA_HOME from one use to the next.
///
/// The core is what the default configuration reads, with the file's "sources". Its content is in the fingerprint.
/// Other configurations may read further files, which come to light only as a campaign goes on and must not move the
/// fingerprint then. So each is noted with its content at first sight, and enters the fingerprint only while it differs
/// from that. Installed files are noted likewise, but count towards the platform. A file of the core may turn out to be
/// one that builds rewrite, such as a record of the flags; while it has the `product_date`, its recorded content
/// counts.
class Inputs {
public:
    /// Starts from the core that was last recorded.
    explicit Inputs(const Program& program);

    const std::filesystem::path& folder() const { return folder_; }

    /// Paths are as `real_path` gives them.
    Origin origin(const std::filesystem::path& file) const;

    bool is_core(const std::filesystem::path& file) const { return core_.contains(file); }

    /// The core, and all else that was noted as read.
    Paths files() const;

    std::string fingerprint();

    /// Names the installed files that have changed since first sight; empty if none has.
    std::string system_changes();

    void record_core(const Paths& files);

    /// Notes files that were read, or looked for in vain. Throws RunError if one has changed in this object's life.
    void note(const Paths& files);

    /// Files that builds or runs write are no inputs, even if they are read too.
    void disregard(const Paths& files);

private:
    struct Sighting {
        std::string stamp;
        std::string signature;
    };

    void adopt_core();
    const Sighting& sight(const std::filesystem::path& file);
    std::string changes(bool of_system);
    std::string portable_name(const std::filesystem::path& file) const;
    std::filesystem::path core_list(bool for_this_folder) const;
    void append_notes(const std::map<std::filesystem::path, std::string>& notes);

    const CommandBody& body_;
    std::filesystem::path folder_;
    std::filesystem::path program_file_;
    std::vector<std::filesystem::path> caches_;
    std::string core_hash_;
    /// With the signatures that were recorded.
    std::map<std::filesystem::path, std::string> core_;
    /// The signatures at first sight.
    std::map<std::filesystem::path, std::string> noted_;
    std::map<std::filesystem::path, Sighting> now_;
};

} // namespace paretune::program
