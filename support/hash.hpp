#pragma once

#include <string>
#include <string_view>

namespace paretune {

/// BLAKE2b of the bytes, 128 bits, as 32 hexadecimal digits.
std::string content_hash(std::string_view bytes);

/// 32 hexadecimal digits that no other call returns.
std::string unique_id();

} // namespace paretune
