#pragma once

#include "repo/store.hpp"

namespace paretune::repo {

/// What can be told of a context without reading its results.
struct Glance {
    std::size_t results = 0;
    /// That of its first result.
    Bindings config;
};

/// Counts no further than `enough`.
Glance glance(const Store& store, const StoredContext& context, std::size_t enough);

} // namespace paretune::repo
