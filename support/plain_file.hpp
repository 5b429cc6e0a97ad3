#pragma once

#include <filesystem>

namespace paretune {

/// Throws InputError for a pipe or a device, which may never open or never end. Other faults are left to the reader.
void refuse_endless(const std::filesystem::path& path);

} // namespace paretune
