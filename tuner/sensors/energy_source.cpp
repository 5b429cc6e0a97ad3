#include "tuner/sensors/energy_source.hpp"

#include "support/error.hpp"
#include "tuner/sensors/nvml.hpp"
#include "tuner/sensors/sysfs.hpp"

#include <algorithm>
#include <thread>

namespace paretune::sensors {

namespace fs = std::filesystem;

namespace {

using Found = std::optional<EnergySource>;

/// A measurement should span this many of a sampling sensor's updates.
constexpr double fewest_updates = 10;

std::function<double()> scaled(const fs::path& file, double scale) {
    return [=] { return scale * read_number(file); };
}

Found rapl_zones(std::initializer_list<std::string_view> wanted) {
    EnergySource source{.name = "RAPL", .shortest_seconds = 0.1};
    // The colon leaves out intel-rapl-mmio, which repeats the package.
    for (const fs::path& zone : entries(sysfs("class/powercap"), "intel-rapl:")) {
        const std::string name = read_line(zone / "name").value_or("");
        if (std::ranges::any_of(wanted, [&](std::string_view start) { return name.starts_with(start); })) {
            source.name += (source.channels.empty() ? " " : "+") + name;
            source.channels.push_back({.read = scaled(zone / "energy_uj", 1e-6),
                                       .is_counter = true,
                                       .range = 1e-6 * read_number(zone / "max_energy_range_uj")});
        }
    }
    return source.channels.empty() ? Found() : source;
}

/// `core` and `uncore` are parts of a package, and `psys` includes it.
Found rapl() {
    return rapl_zones({"package"}) ? rapl_zones({"package", "dram"}) : rapl_zones({"psys"});
}

/// All the rails of an Odroid-XU3 under the mainline kernel.
Found ina231_hwmon() {
    EnergySource source{.name = "INA231", .shortest_seconds = 0.2};
    for (const fs::path& chip : entries(sysfs("class/hwmon"))) {
        if (read_line(chip / "name") == "ina231") {
            source.channels.push_back({scaled(chip / "power1_input", 1e-6)});
            for (const double milliseconds : read_numbers(chip / "update_interval")) {
                source.shortest_seconds = std::max(source.shortest_seconds, fewest_updates * milliseconds / 1000);
            }
        }
    }
    return source.channels.empty() ? Found() : source;
}

/// The same under Hardkernel's, whose driver reports nothing until it is switched on.
Found ina231_hardkernel() {
    constexpr std::chrono::duration<double> period(0.264);
    EnergySource source{.name = "INA231", .shortest_seconds = fewest_updates * period.count()};
    bool was_off = false;
    for (const fs::path& chip : entries(sysfs("bus/i2c/drivers/INA231"))) {
        if (read_line(chip / "enable")) {
            if (read_number(chip / "enable") == 0) {
                write_number(chip / "enable", 1);
                was_off = true;
            }
            source.channels.push_back({scaled(chip / "sensor_W", 1)});
        }
    }
    if (was_off) {
        std::this_thread::sleep_for(2 * period);
    }
    return source.channels.empty() ? Found() : source;
}

Found ina231() {
    const Found mainline = ina231_hwmon();
    return mainline ? mainline : ina231_hardkernel();
}

/// A driver may list a reading that the card lacks. One that cannot be read serves last, to give the reason.
Found card_hwmon(const std::string& address) {
    Found found;
    for (const fs::path& chip : entries(pci_folder(address) / "hwmon")) {
        for (const std::string file : {"energy1_input", "power1_input", "power1_average"}) {
            if (fs::exists(chip / file)) {
                const std::string name = fmt::format("{} {}", read_line(chip / "name").value_or("hwmon"), file);
                found = EnergySource{name, {{scaled(chip / file, 1e-6), file.starts_with("energy")}}, 1};
            }
            if (read_line(chip / file)) {
                return found;
            }
        }
    }
    return found;
}

Found nvml(const std::string& address) {
    const auto gpu = NvidiaGpu::open(address);
    if (gpu && gpu->joules()) {
        return EnergySource{"NVML energy", {{[gpu] { return gpu->joules().value(); }, true}}, 1};
    }
    // Newer GPUs report the mean of the last second.
    if (gpu && gpu->watts()) {
        return EnergySource{"NVML power", {{[gpu] { return gpu->watts().value(); }}}, fewest_updates};
    }
    return std::nullopt;
}

Found for_gpu(const std::string& address) {
    if (address.empty()) {
        return ina231();
    }
    if (Found found = card_hwmon(address)) {
        return found;
    }
    // Intel's integrated GPUs sit at this address, inside the package. For any other, RAPL would measure the host.
    const bool integrated = address == "0000:00:02.0" && read_line(pci_folder(address) / "vendor") == "0x8086";
    return integrated ? rapl() : nvml(address);
}

} // namespace

EnergySource find_energy_source(const Target& target) {
    if (target.is_gpu) {
        if (Found found = for_gpu(target.pci_address)) {
            return *found;
        }
        throw RunError("there is no energy sensor for this GPU{}: neither NVML (libnvidia-ml.so.1) nor {} offers one. "
                       "Tune for time instead",
                       target.pci_address.empty() ? "" : " at " + target.pci_address, sysfs("class/hwmon").string());
    }
    for (const auto find : {rapl, ina231}) {
        if (Found found = find()) {
            return *found;
        }
    }
    throw RunError("there is no energy sensor for the CPU: no RAPL zone in {} and no INA231 chip. Virtual machines "
                   "seldom have one; elsewhere try `modprobe intel_rapl_msr`, or tune for time instead",
                   sysfs("class/powercap").string());
}

} // namespace paretune::sensors
