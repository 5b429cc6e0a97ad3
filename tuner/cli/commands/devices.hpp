#pragma once

namespace paretune::cli {

/// Prints the OpenCL devices, and marks the one that is used by default.
void devices(bool json);

} // namespace paretune::cli
