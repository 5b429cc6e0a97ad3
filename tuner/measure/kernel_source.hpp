#pragma once

#include "support/scalar.hpp"

#include <set>
#include <span>
#include <string>
#include <vector>

namespace paretune::measure {

/// A text for the OpenCL compiler, holding one variant of a source or several.
struct Unit {
    /// A hash of the text and the options.
    std::string id;
    std::string text;
    std::string options;
    std::size_t variants = 1;

    /// What goes before the kernels' names in variant `n`.
    std::string prefix(std::size_t n) const;
    /// Whether a build log has an error in variant `n`.
    bool is_blamed(std::size_t n, std::string_view log) const;
};

/// Turns a source and macros into units. Much of a build's cost is fixed, so several variants can share one: each gets
/// its own names for what the source declares at file scope, and leaves no macro behind for the next.
class KernelSource {
public:
    explicit KernelSource(std::string text);

    /// Those of `macros` that the source may use, directly or through a -D in `options`. Configurations that agree on
    /// them need only one build.
    Bindings used(const Bindings& macros, std::string_view options) const;

    /// False if something in the source would leak from one variant into the next, or cannot be renamed.
    bool can_join(std::span<const std::string> kernels) const;

    /// One variant is compiled just as it was written.
    Unit unit(std::span<const Bindings> variants, const std::string& options) const;

private:
    using Names = std::set<std::string, std::less<>>;

    std::string text_;
    /// Its identifiers and numbers.
    Names mentioned_;
    Names macros_;
    Names file_scope_;
    bool pastes_tokens_ = false;
    bool leaks_ = false;
};

/// The first error in a build log, without the driver's temporary file names.
std::string first_error(std::string_view log);

} // namespace paretune::measure
