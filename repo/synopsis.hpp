#pragma once

#include "repo/result.hpp"

#include <optional>
#include <set>
#include <span>

namespace paretune::repo {

class Store;

/// What stands in for the program file of imported results.
struct Synopsis {
    /// The kernel's name, if a file gave it.
    std::string kernel;
    /// Parameters in the order that the first file had, which Kernel Tuner insists on.
    std::vector<std::string> order;
    std::map<std::string, std::set<Scalar>, std::less<>> values;
    std::set<std::string, std::less<>> metrics;
    /// Each metric, and whether more is better. Empty for the time alone.
    std::vector<std::pair<std::string, bool>> objectives;

    void add(const Result& result);
    /// Widens this one. Where only one of them can hold, the order stays and the objectives are `later`'s.
    void merge(const Synopsis& later);
};

/// Imported results have no source, so all that tells their programs apart is the name and the parameters' names.
std::string imported_fingerprint(std::string_view program, std::vector<std::string> parameters);

/// Which results a synopsis is made from.
enum class Reach {
    /// Those that rankings can name, and a few others. It is quick in any store.
    trials,
    all
};

/// Throw RunError.
Synopsis synopsis_from_results(const Store& store, const std::string& fingerprint, Reach reach);
std::optional<Synopsis> stored_synopsis(const Store& store, const std::string& fingerprint);
void merge_synopsis(Store& store, const std::string& fingerprint, const Synopsis& synopsis);

} // namespace paretune::repo
