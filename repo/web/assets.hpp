#pragma once

#include <string_view>

// The files of assets/, joined and embedded at build time by embed.cmake.

namespace paretune::web::assets {

extern const std::string_view style;

/// Chart.js, and the scripts in common/.
extern const std::string_view common_script;

/// Each of these follows the common script.
extern const std::string_view site_script;
extern const std::string_view report_script;

/// With the place {version}.
extern const std::string_view site_page;

/// With the places {title}, {style}, {data} and {script}, and those of the two hashes that its policy names.
extern const std::string_view report_page;

} // namespace paretune::web::assets
