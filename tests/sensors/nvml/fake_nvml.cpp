// The part of NVML that Paretune uses. A GPU is the folder $PARETUNE_SYSFS/nvml/ADDRESS, with one file a quantity,
// so that its state outlives a killed process. FakeSysfs::nvidia_gpu makes it.

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>

namespace {

namespace fs = std::filesystem;
using Gpu = const fs::path*;

enum Status { success = 0, invalid_argument = 2, not_supported = 3, no_permission = 4, not_found = 6 };

template <typename Number>
Status read(Gpu gpu, const char* name, Number* value) {
    return std::ifstream(*gpu / name) >> *value ? success : not_supported;
}

} // namespace

extern "C" {

Status nvmlInit_v2() {
    return success;
}

Status nvmlShutdown() {
    return success;
}

Status nvmlDeviceGetHandleByPciBusId_v2(const char* address, Gpu* gpu) {
    static std::set<fs::path> known;
    const char* root = std::getenv("PARETUNE_SYSFS");
    *gpu = &*known.insert(fs::path(root == nullptr ? "" : root) / "nvml" / address).first;
    return fs::exists(**gpu) ? success : not_found;
}

Status nvmlDeviceGetTotalEnergyConsumption(Gpu gpu, unsigned long long* millijoules) {
    return read(gpu, "millijoules", millijoules);
}

Status nvmlDeviceGetPowerUsage(Gpu gpu, unsigned* milliwatts) {
    return read(gpu, "milliwatts", milliwatts);
}

Status nvmlDeviceGetClockInfo(Gpu gpu, int clock, unsigned* mhz) {
    return clock != 0 ? invalid_argument : read(gpu, fs::exists(*gpu / "locked_mhz") ? "locked_mhz" : "mhz", mhz);
}

Status nvmlDeviceGetMaxClockInfo(Gpu gpu, int clock, unsigned* mhz) {
    return clock != 0 ? invalid_argument : read(gpu, "highest_mhz", mhz);
}

Status nvmlDeviceSetGpuLockedClocks(Gpu gpu, unsigned low, unsigned high) {
    if (low != high) {
        return invalid_argument;
    }
    unsigned thermal_limit = high;
    read(gpu, "thermal_limit_mhz", &thermal_limit);
    return std::ofstream(*gpu / "locked_mhz") << std::min(high, thermal_limit) << '\n' ? success : no_permission;
}

Status nvmlDeviceResetGpuLockedClocks(Gpu gpu) {
    const bool allowed = std::ofstream(*gpu / "locked_mhz").good();
    return allowed && fs::remove(*gpu / "locked_mhz") ? success : no_permission;
}
}
