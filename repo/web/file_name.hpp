#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace paretune::web {

/// A program's name, which may be a stranger's text, made safe for a file's name and for a header.
inline std::string plain_file_name(std::string_view program) {
    std::string name(program.substr(0, 64));
    std::ranges::replace_if(name, [](unsigned char byte) { return std::isalnum(byte) == 0 && byte != '-'; }, '_');
    return name;
}

} // namespace paretune::web
