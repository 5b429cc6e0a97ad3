#pragma once

#include "tests/harness/fixtures.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <map>
#include <optional>
#include <thread>
#include <vector>

namespace paretune::testing {

/// A sysfs tree to fill with sensors. While it lives, this process and its children see it through PARETUNE_SYSFS.
/// Each builder returns the folder that it made.
class FakeSysfs {
public:
    using Path = std::filesystem::path;

    FakeSysfs() {
        std::filesystem::permissions(root(), std::filesystem::perms(0755));
        set_variable("PARETUNE_SYSFS", root());
    }

    ~FakeSysfs() {
        for (const auto& [name, value] : former_) {
            value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
        }
    }

    const Path& root() const { return folder_.path(); }

    /// Replaces the file in one step, as a reader of the real tree never sees half a value.
    static void put(const Path& file, const auto& value) {
        std::filesystem::create_directories(file.parent_path());
        write_file(file.string() + ".new", fmt::format("{}\n", value));
        std::filesystem::rename(file.string() + ".new", file);
    }

    /// The number in the file, or -1.
    static long long get(const Path& file) {
        long long value = 0;
        return std::ifstream(file) >> value ? value : -1;
    }

    /// `zone` is such as "intel-rapl:0", and `name` "package-0". Its counter is energy_uj.
    Path rapl(const std::string& zone, const std::string& name, long long range_uj = 262143328850) const {
        const Path folder = root() / "class/powercap" / zone;
        return fill(folder, {{"name", name}, {"energy_uj", "0"}, {"max_energy_range_uj", std::to_string(range_uj)}});
    }

    Path hwmon(int number, const std::string& name, const std::map<std::string, std::string>& files) const {
        return fill(fill(root() / fmt::format("class/hwmon/hwmon{}", number), {{"name", name}}), files);
    }

    /// Under Hardkernel's driver, switched off. `address` is such as "2-0040".
    Path hardkernel_ina231(const std::string& address, double watts) const {
        return fill(root() / "bus/i2c/drivers/INA231" / address,
                    {{"enable", "0"}, {"sensor_W", fmt::format("{:.6f}", watts)}});
    }

    Path card_hwmon(const std::string& pci_address, const std::map<std::string, std::string>& files) const {
        return fill(root() / "bus/pci/devices" / pci_address / "hwmon/hwmon3", files);
    }

    /// Runs at the highest of these ascending steps. Its limits are scaling_min_freq and scaling_max_freq, in kHz.
    Path cpu_policy(int number, const std::vector<int>& mhz) const {
        const std::string low = fmt::format("{}000", mhz.front());
        const std::string high = fmt::format("{}000", mhz.back());
        return fill(root() / fmt::format("devices/system/cpu/cpufreq/policy{}", number),
                    {{"scaling_available_frequencies", fmt::format("{}000 ", fmt::join(mhz, "000 "))},
                     {"cpuinfo_min_freq", low},
                     {"scaling_min_freq", low},
                     {"cpuinfo_max_freq", high},
                     {"scaling_max_freq", high},
                     {"scaling_cur_freq", high}});
    }

    /// Likewise, with min_freq and max_freq in Hz. `name` is such as "11800000.gpu".
    Path devfreq(const std::string& name, const std::vector<int>& mhz) const {
        return fill(root() / "class/devfreq" / name,
                    {{"available_frequencies", fmt::format("{}000000", fmt::join(mhz, "000000 "))},
                     {"min_freq", fmt::format("{}000000", mhz.front())},
                     {"max_freq", fmt::format("{}000000", mhz.back())},
                     {"cur_freq", fmt::format("{}000000", mhz.back())}});
    }

    /// Behind a fake NVML and nvidia-smi. The files are millijoules, milliwatts, mhz, highest_mhz and
    /// thermal_limit_mhz; a missing one is not supported. locked_mhz exists while the clock is locked.
    Path nvidia_gpu(const std::string& pci_address, const std::map<std::string, std::string>& files) {
        put(root() / "bus/pci/devices" / pci_address / "vendor", "0x10de");
        put(root() / "bin/nvidia-smi",
            "#!/bin/sh\n[ \"$2\" = --reset-gpu-clocks ] && rm -f \"$PARETUNE_SYSFS/nvml/${1#--id=}/locked_mhz\"");
        std::filesystem::permissions(root() / "bin/nvidia-smi", std::filesystem::perms(0755));
        set_variable("PATH", fmt::format("{}:{}", (root() / "bin").string(), variable("PATH").value_or("")));
        // Children search this folder; here, a library that is already loaded answers to its name.
        set_variable("LD_LIBRARY_PATH", Path(PARETUNE_FAKE_NVML).parent_path());
        REQUIRE(dlopen(PARETUNE_FAKE_NVML, RTLD_NOW) != nullptr);
        return fill(root() / "nvml" / pci_address, files);
    }

    /// Advances a RAPL zone's counter in real time, for as long as the result lives.
    [[nodiscard]] static std::jthread draw(const Path& zone, double watts) {
        return std::jthread([=](const std::stop_token& stop) {
            const auto start = std::chrono::steady_clock::now();
            const long long range = get(zone / "max_energy_range_uj");
            while (!stop.stop_requested()) {
                const std::chrono::duration<double, std::micro> elapsed = std::chrono::steady_clock::now() - start;
                put(zone / "energy_uj", std::llround(watts * elapsed.count()) % range);
                std::this_thread::sleep_for(std::chrono::milliseconds(1));
            }
        });
    }

private:
    static Path fill(const Path& folder, const std::map<std::string, std::string>& files) {
        std::filesystem::create_directories(folder);
        for (const auto& [name, value] : files) {
            put(folder / name, value);
        }
        return folder;
    }

    static std::optional<std::string> variable(const char* name) {
        const char* value = std::getenv(name);
        return value == nullptr ? std::nullopt : std::optional<std::string>(value);
    }

    void set_variable(const char* name, const std::string& value) {
        former_.emplace(name, variable(name));
        setenv(name, value.c_str(), 1);
    }

    Folder folder_;
    std::map<std::string, std::optional<std::string>> former_;
};

} // namespace paretune::testing
