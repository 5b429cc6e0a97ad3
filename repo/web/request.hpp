#pragma once

#include "repo/web/site.hpp"

#include <stdexcept>

namespace paretune::web {

/// The request is at fault. `respond` turns it into a page.
class Refusal : public std::runtime_error {
public:
    Refusal(int status, const std::string& message) : std::runtime_error(message), status_(status) {}
    int status() const { return status_; }

private:
    int status_;
};

constexpr int bad_request = 400;
constexpr int not_found = 404;

/// Empty if it is not given.
inline std::string value_of(const Parameters& parameters, std::string_view name) {
    const auto found = parameters.find(name);
    return found == parameters.end() ? "" : found->second;
}

inline Page json_page(std::string body) {
    return {.content_type = "application/json", .body = std::move(body)};
}

} // namespace paretune::web
