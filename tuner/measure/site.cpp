#include "tuner/measure/site.hpp"

#include "tuner/worker/command_tree.hpp"

#include <algorithm>
#include <fstream>

namespace paretune::measure {
namespace {

constexpr std::string_view any_accelerator = "any";

bool disturbs(const Site& user, const Site& timed) {
    if (!timed.accelerator.empty()) {
        return user.accelerator == timed.accelerator || user.accelerator == any_accelerator;
    }
    return std::ranges::any_of(user.cores, [&](int core) { return std::ranges::binary_search(timed.cores, core); });
}

} // namespace

Site this_site() {
    Site site;
    std::ifstream("/proc/sys/kernel/random/boot_id") >> site.machine;
    const cpu_set_t allowed = worker::allowed_cores();
    for (int core = 0; core < CPU_SETSIZE; ++core) {
        if (CPU_ISSET(core, &allowed)) {
            site.cores.push_back(core);
        }
    }
    return site;
}

std::string accelerator_while_opening(const program::Program& program) {
    const auto* const command = std::get_if<program::CommandBody>(&program.body);
    return std::string(command != nullptr && command->uses_opencl ? any_accelerator : "");
}

bool clash(const Site& one, Activity its_activity, const Site& other, Activity others_activity) {
    return one.machine == other.machine && ((others_activity == Activity::timing && disturbs(one, other)) ||
                                            (its_activity == Activity::timing && disturbs(other, one)));
}

} // namespace paretune::measure
