#include "support/error.hpp"
#include "tuner/sensors/dial.hpp"
#include "tuner/sensors/nvml.hpp"
#include "tuner/sensors/sysfs.hpp"

#include <cmath>

namespace paretune::sensors {

namespace {

class NvmlDial : public Dial {
public:
    NvmlDial(std::shared_ptr<NvidiaGpu> gpu, std::string address)
        : gpu_(std::move(gpu)), address_(std::move(address)) {}

    std::optional<double> current() const override { return gpu_->mhz(); }

    std::filesystem::path folder() const override { return pci_folder(address_); }

    /// NVML cannot tell whether a lock is in place, so the state to return to is always "unlocked".
    Rescue save() override {
        gpu_->unlock_clock();
        return {.script = R"(nvidia-smi --id="$1" --reset-gpu-clocks)", .arguments = {address_}, .tool = "nvidia-smi"};
    }

    void restore() override { gpu_->unlock_clock(); }

    void check(double mhz) const override {
        const double highest = gpu_->highest_mhz().value_or(1e4);
        if (!(mhz >= 1 && mhz <= highest)) {
            throw InputError("the GPU at {}: {} MHz is not on offer; choose up to {}, from `nvidia-smi -q -d "
                             "SUPPORTED_CLOCKS`",
                             address_, mhz, highest);
        }
    }

    void pin(double mhz) override { gpu_->lock_clock(static_cast<unsigned>(std::lround(mhz))); }

    bool is_pinned(double mhz) const override { return is_near(current().value_or(0), mhz); }

private:
    std::shared_ptr<NvidiaGpu> gpu_;
    std::string address_;
};

} // namespace

std::unique_ptr<Dial> nvml_dial(const std::string& pci_address) {
    std::shared_ptr<NvidiaGpu> gpu = NvidiaGpu::open(pci_address);
    return gpu ? std::make_unique<NvmlDial>(std::move(gpu), pci_address) : nullptr;
}

} // namespace paretune::sensors
