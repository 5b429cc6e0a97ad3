#pragma once

#include <memory>
#include <optional>
#include <string>

namespace paretune::sensors {

/// One NVIDIA GPU, through the driver's management library. Readings are nothing where the GPU does not offer them.
/// Other failures throw RunError.
class NvidiaGpu {
public:
    /// Null if the library is missing or knows no GPU at this address.
    static std::shared_ptr<NvidiaGpu> open(const std::string& pci_address);

    NvidiaGpu(void* library, std::string pci_address) : library_(library), pci_address_(std::move(pci_address)) {}
    ~NvidiaGpu();
    NvidiaGpu(const NvidiaGpu&) = delete;
    NvidiaGpu& operator=(const NvidiaGpu&) = delete;

    /// Since the driver was loaded.
    std::optional<double> joules() const;
    std::optional<double> watts() const;
    std::optional<double> mhz() const;
    std::optional<double> highest_mhz() const;

    void lock_clock(unsigned mhz) const;
    void unlock_clock() const;

private:
    template <typename Number>
    std::optional<double> query(const char* function, double scale, auto... arguments) const;
    void require(const char* function, int status) const;

    void* library_;
    std::string pci_address_;
    void* device_ = nullptr;
};

} // namespace paretune::sensors
