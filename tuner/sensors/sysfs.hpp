#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace paretune::sensors {

/// A path below PARETUNE_SYSFS, which is /sys by default.
std::filesystem::path sysfs(const std::filesystem::path& relative);

std::filesystem::path pci_folder(const std::string& address);

/// The entries whose names start with `prefix`, sorted. None if the folder cannot be listed.
std::vector<std::filesystem::path> entries(const std::filesystem::path& folder, std::string_view prefix = "");

/// The first line, or nothing if it is unreadable.
std::optional<std::string> read_line(const std::filesystem::path& file);

/// The numbers on the first line; none if it is unreadable.
std::vector<double> read_numbers(const std::filesystem::path& file);

/// Throws a RunError that tells a lack of permission from other failures.
double read_number(const std::filesystem::path& file);

/// Writes to a file that exists. Throws RunError likewise.
void write_number(const std::filesystem::path& file, long long value);

} // namespace paretune::sensors
