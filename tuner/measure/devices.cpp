#include "tuner/measure/devices.hpp"

#include "support/files.hpp"
#include "tuner/measure/worker_process.hpp"

namespace paretune::measure {

std::vector<worker::DeviceInfo> list_devices() {
    const ScratchFolder scratch;
    // PoCL offers no device unless it can write to its cache.
    WorkerProcess process(scratch.path(), {"POCL_CACHE_DIR=" + scratch.path().string()},
                          WorkerProcess::Dismissal::kill);
    const Answer answer = process.call({{{"do", "devices"}}});
    if (const auto* fault = std::get_if<WorkerFault>(&answer)) {
        throw RunError("an OpenCL driver failed while listing its devices ({}); `clinfo` can show which",
                       fault->reason);
    }
    std::vector<worker::DeviceInfo> devices = std::get<worker::Message>(answer).body.at("devices");
    if (devices.empty()) {
        throw RunError("no OpenCL device was found. Install a driver: `sudo apt install pocl-opencl-icd` runs kernels "
                       "on any CPU; for a GPU install nvidia-opencl-icd, intel-opencl-icd, mesa-opencl-icd or ROCm");
    }
    return devices;
}

bool is_device_index(std::string_view choice) {
    return choice.size() <= 2 && choice.find_first_not_of("0123456789") == std::string_view::npos;
}

std::size_t choose_device(std::span<const worker::DeviceInfo> devices, std::string_view choice) {
    std::vector<std::size_t> matches;
    std::string listing;
    for (std::size_t index = 0; index < devices.size(); ++index) {
        const repo::Platform& platform = devices[index].platform;
        if (choice == std::to_string(index)) {
            return index;
        }
        if (choice.empty() ? platform.kind == "gpu" : !is_device_index(choice) && is_named(platform, choice)) {
            matches.push_back(index);
        }
        listing += fmt::format("\n  {}  {}", index, platform.device);
    }
    if (choice.empty()) {
        return matches.empty() ? 0 : matches.front();
    }
    const auto like_first = [&](std::size_t index) { return devices[index].platform == devices[matches[0]].platform; };
    if (matches.empty() || !std::ranges::all_of(matches, like_first)) {
        throw InputError("--device {}: {} this; give an index or part of a name:{}", choice,
                         matches.empty() ? "no device matches" : "several devices match", listing);
    }
    return matches.front();
}

std::string accelerator_name(const worker::DeviceInfo& device, std::size_t index) {
    if (device.platform.kind == "cpu" || !device.pci_address.empty()) {
        return device.platform.kind == "cpu" ? "" : device.pci_address;
    }
    // The index counts among the devices that a job may see.
    const char* const granted = std::getenv("SLURM_STEP_GPUS");
    return fmt::format("{} of {}", index, granted == nullptr ? "all" : granted);
}

std::vector<std::size_t> choose_devices(std::span<const worker::DeviceInfo> devices,
                                        std::span<const std::string> choices) {
    std::vector<std::size_t> chosen;
    for (const std::string& choice : choices) {
        const std::size_t first = choose_device(devices, choice);
        std::size_t index = first;
        while (std::ranges::count(chosen, index) > 0 || devices[index].platform != devices[first].platform) {
            if (is_device_index(choice) || ++index == devices.size()) {
                throw InputError("--device {}: that is device {}, which is named already; name each device once",
                                 choice, first);
            }
        }
        chosen.push_back(index);
    }
    return chosen;
}

} // namespace paretune::measure
