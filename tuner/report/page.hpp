#pragma once

#include <string>
#include <string_view>

namespace paretune::report {

/// One HTML file that holds `data`, which is JSON, and the script whose function `show` draws it. Its policy lets no
/// other script run, and nothing be fetched.
std::string self_contained_page(std::string_view title, std::string_view show, std::string_view data);

} // namespace paretune::report
