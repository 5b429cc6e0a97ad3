#include "tuner/sensors/nvml.hpp"

#include "support/error.hpp"

#include <dlfcn.h>

namespace paretune::sensors {

namespace {

constexpr int success = 0;
constexpr int not_supported = 3;
constexpr int no_permission = 4;
constexpr int not_found = 6;
constexpr int driver_not_loaded = 9;
constexpr int graphics_clock = 0;

/// An older driver lacks the newer functions.
template <typename... Arguments>
int call(void* library, const char* function, Arguments... arguments) {
    const auto entry = reinterpret_cast<int (*)(Arguments...)>(dlsym(library, function));
    return entry == nullptr ? not_supported : entry(arguments...);
}

} // namespace

std::shared_ptr<NvidiaGpu> NvidiaGpu::open(const std::string& pci_address) {
    // Never unloaded, as the library may leave threads behind.
    void* library = pci_address.empty() ? nullptr : dlopen("libnvidia-ml.so.1", RTLD_NOW);
    if (library == nullptr) {
        return nullptr;
    }
    auto gpu = std::make_shared<NvidiaGpu>(library, pci_address);
    const char* function = "nvmlInit_v2";
    int status = call(library, function);
    if (status == success) {
        function = "nvmlDeviceGetHandleByPciBusId_v2";
        status = call(library, function, pci_address.c_str(), &gpu->device_);
    } else {
        gpu->library_ = nullptr;
    }
    if (status == driver_not_loaded || status == not_found) {
        return nullptr;
    }
    gpu->require(function, status);
    return gpu;
}

NvidiaGpu::~NvidiaGpu() {
    if (library_ != nullptr) {
        call(library_, "nvmlShutdown");
    }
}

void NvidiaGpu::require(const char* function, int status) const {
    if (status == no_permission) {
        throw RunError("the GPU at {}: no permission for {}; run as root", pci_address_, function);
    }
    if (status == not_supported) {
        throw RunError("the GPU at {} or its driver does not support {}", pci_address_, function);
    }
    if (status != success) {
        throw RunError("the GPU at {}: {} failed with error {}; see whether nvidia-smi works", pci_address_, function,
                       status);
    }
}

template <typename Number>
std::optional<double> NvidiaGpu::query(const char* function, double scale, auto... arguments) const {
    Number value = 0;
    const int status = call(library_, function, device_, arguments..., &value);
    if (status == not_supported) {
        return std::nullopt;
    }
    require(function, status);
    return scale * static_cast<double>(value);
}

std::optional<double> NvidiaGpu::joules() const {
    return query<unsigned long long>("nvmlDeviceGetTotalEnergyConsumption", 1e-3);
}

std::optional<double> NvidiaGpu::watts() const {
    return query<unsigned>("nvmlDeviceGetPowerUsage", 1e-3);
}

std::optional<double> NvidiaGpu::mhz() const {
    return query<unsigned>("nvmlDeviceGetClockInfo", 1, graphics_clock);
}

std::optional<double> NvidiaGpu::highest_mhz() const {
    return query<unsigned>("nvmlDeviceGetMaxClockInfo", 1, graphics_clock);
}

void NvidiaGpu::lock_clock(unsigned mhz) const {
    const char* function = "nvmlDeviceSetGpuLockedClocks";
    require(function, call(library_, function, device_, mhz, mhz));
}

void NvidiaGpu::unlock_clock() const {
    const char* function = "nvmlDeviceResetGpuLockedClocks";
    require(function, call(library_, function, device_));
}

} // namespace paretune::sensors
