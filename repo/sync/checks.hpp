#pragma once

#include "repo/result.hpp"

// What may be shared. The same checks run before a push, on the server and on whatever is pulled. Each throws Refusal.

namespace paretune::sync {

void check_context(const repo::Context& context);

/// The id must be the result's hash, and the time of day at most a day after `now`.
void check_result(const repo::Context& context, const repo::Result& result, std::int64_t now);

void check_nickname(std::string_view nickname);

/// Lower-case only.
bool is_hex(std::string_view text);

/// As `Result::measured_at` counts.
std::int64_t time_now();

} // namespace paretune::sync
