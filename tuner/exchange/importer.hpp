#pragma once

#include "repo/store.hpp"
#include "tuner/exchange/result_file.hpp"

namespace paretune::exchange {

struct Import : Reading {
    /// The results of one context.
    struct Set {
        repo::Context context;
        std::size_t results = 0;
        std::size_t failures = 0;
        /// Those that the store did not hold yet.
        std::size_t added = 0;
    };
    std::vector<Set> sets;
};

/// Adds all of a file's results to the store, or none. Throws InputError or RunError.
Import import_results(repo::Store& store, const std::filesystem::path& path, const Labels& labels);

} // namespace paretune::exchange
