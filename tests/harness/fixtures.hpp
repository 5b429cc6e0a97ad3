#pragma once

#include "support/error.hpp"
#include "support/files.hpp"

#include <doctest/doctest.h>

#include <filesystem>
#include <ostream>
#include <string>
#include <string_view>

namespace paretune::testing {

/// The root of the source tree.
std::filesystem::path source_folder();

/// The folder named by PARETUNE_TEST_DATA, or an empty path.
std::filesystem::path shared_data();

/// `TEST_CASE("name" * needs_shared_data())` is reported as skipped without that folder.
inline doctest::skip needs_shared_data() {
    return {shared_data().empty()};
}

/// A scratch folder to put input files in.
class Folder : public ScratchFolder {
public:
    std::filesystem::path write(const std::filesystem::path& name, std::string_view content) const;
};

/// The message of the InputError that `action` throws, or "accepted".
std::string refusal(const auto& action) {
    try {
        action();
    } catch (const InputError& error) {
        return error.what();
    }
    return "accepted";
}

} // namespace paretune::testing

#define CHECK_CONTAINS(text, part)                                                                                     \
    do {                                                                                                               \
        const std::string& whole_text = text;                                                                          \
        CHECK_MESSAGE(whole_text.find(part) != std::string::npos, whole_text, " lacks ", std::string(part));           \
    } while (false)
