#pragma once

#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>

namespace paretune::testing {

/// For a test that has PoCL make further devices. It is reported as skipped if OCL_ICD_VENDORS chooses another driver.
inline doctest::skip needs_pocl() {
    const char* const vendors = std::getenv("OCL_ICD_VENDORS");
    return {vendors != nullptr && !exists(std::filesystem::path(vendors) / "pocl.icd")};
}

} // namespace paretune::testing
