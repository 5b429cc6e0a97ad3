#pragma once

#include <string>
#include <string_view>

namespace paretune::sync {

/// Whether "HOST", "HOST:PORT" or "HOST/PATH" can only be this machine.
bool names_loopback(std::string_view place);

/// A server's address with its scheme, and without a final slash. Throws InputError.
std::string full_url(const std::string& given);

/// The same without a user or password.
std::string plain_url(const std::string& given);

} // namespace paretune::sync
