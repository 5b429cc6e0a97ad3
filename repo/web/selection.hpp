#pragma once

#include "repo/web/request.hpp"

#include <span>

// Only what contributors sent is ever shown: results that were measured into the server's own store stay private.

namespace paretune::web {

/// One version of a program with one dataset and size. Results of two editions are never shown together.
struct Edition {
    std::string fingerprint;
    /// Names the dataset's content and the sizes in a URL.
    std::string input;
    /// Its contexts that have results, in the order of their keys.
    std::vector<std::int64_t> keys;
    std::size_t contributors = 0;
};

/// Those of the parameter `program`, the one with most contributors first. Throws Refusal if there is none.
std::vector<Edition> editions_of(const repo::Store& store, const Parameters& parameters);

/// The first that agrees with the parameters `version` and `input`. Throws Refusal if none does.
const Edition& chosen_edition(std::span<const Edition> editions, const Parameters& parameters);

/// The contexts with these keys, in their order.
std::vector<repo::StoredContext> contexts_at(const repo::Store& store, std::span<const std::int64_t> keys);

/// Those of the chosen edition's keys that agree with the parameters `device`, `driver` and `contributor`.
std::vector<std::int64_t> selected_keys(const repo::Store& store, const Parameters& parameters);

std::string input_of(const repo::Context& context);

} // namespace paretune::web
