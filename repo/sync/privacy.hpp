#pragma once

#include "repo/result.hpp"

namespace paretune::sync {

/// The record has no field for a user, host or path, but its authors choose names and values freely. This finds those
/// that would give one away. Each check throws a Refusal that says what and where.
class Privacy {
public:
    /// `names` are of this user and host. Any of `allowed` is harmless wherever it occurs.
    Privacy(const std::vector<std::string>& names, std::vector<std::string> allowed);

    void check(const repo::Context& context) const;
    void check(const repo::Result& result) const;

private:
    /// A value may be any path, while a name or a driver's description has other uses for a slash.
    enum class Kind { value, description, identifier, hardware };

    void check(const Bindings& bindings) const;
    void check(std::string_view place, const std::string& text, Kind kind) const;

    std::vector<std::string> names_;
    std::vector<std::string> allowed_;
};

/// Every name that the user and the host go by.
std::vector<std::string> own_names();

/// A bundled dataset's name, and nothing for a file's.
std::string public_label(const std::string& dataset);

} // namespace paretune::sync
