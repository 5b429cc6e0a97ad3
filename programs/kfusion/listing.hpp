#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace paretune::kfusion {

/// One line of a TUM text file, taken apart from the left. Fields are separated by blanks or commas.
class ListingLine {
public:
    ListingLine(const std::filesystem::path& file, std::size_t number, std::string_view text, std::string_view form)
        : file_(file), number_(number), rest_(text), form_(form) {}

    /// These throw InputError if the field is missing or malformed.
    std::string_view word();
    double number();

    bool at_end() const;

    /// Throws the InputError that names this line and the form it should have.
    [[noreturn]] void refuse(std::string_view problem) const;

private:
    const std::filesystem::path& file_;
    std::size_t number_;
    std::string_view rest_;
    std::string_view form_;
};

/// Visits the lines that are neither blank nor comments, and returns the comments. `form` describes a line.
std::string read_listing(const std::filesystem::path& file, std::string_view form,
                         const std::function<void(ListingLine&)>& visit);

} // namespace paretune::kfusion
