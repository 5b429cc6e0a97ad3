#include "tuner/cli/commands/devices.hpp"

#include "repo/result_json.hpp"
#include "tuner/cli/table.hpp"
#include "tuner/measure/devices.hpp"

#include <fmt/core.h>

namespace paretune::cli {

void devices(bool json) {
    const std::vector<worker::DeviceInfo> all = measure::list_devices();
    const std::size_t chosen = measure::choose_device(all, "");
    Json listed = Json::array();
    Table table({"index", "kind", "device", "driver", "compute units", "memory", ""});
    for (std::size_t index = 0; index < all.size(); ++index) {
        const worker::DeviceInfo& device = all[index];
        const repo::Platform& platform = device.platform;
        Json entry = platform;
        entry.update({{"index", index},
                      {"name", platform.reported_name},
                      {"default", index == chosen},
                      {"memory_bytes", device.memory_bytes},
                      {"local_memory_bytes", device.local_memory_bytes},
                      {"max_work_group", device.max_work_group}});
        listed.push_back(entry);
        table.add({std::to_string(index), platform.kind, platform.device, platform.driver,
                   std::to_string(platform.compute_units),
                   fmt::format("{:.1f} GiB", static_cast<double>(device.memory_bytes) / (1 << 30)),
                   index == chosen ? "(default)" : ""});
    }
    fmt::print("{}", json ? dump(listed) + "\n" : table.text());
}

} // namespace paretune::cli
