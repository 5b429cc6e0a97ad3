#include "tuner/campaign/prune_groups.hpp"

#include <set>

namespace paretune::campaign {

std::vector<std::string> flags_set(const space::Space& space, const Bindings& config, const Bindings& plain) {
    std::vector<std::string> names;
    for (const space::Parameter& parameter : space.parameters()) {
        if (parameter.is_flag && config.at(parameter.name) != plain.at(parameter.name)) {
            names.push_back(parameter.name);
        }
    }
    return names;
}

Bindings remove_flags(const space::Space& space, Bindings config, const Bindings& plain,
                      const std::function<bool(const Bindings&)>& will_do) {
    std::set<Bindings> refused;
    // A flag may have been needed only beside one that went later, so this repeats until nothing changes.
    for (Bindings before; before != config;) {
        before = config;
        const std::vector<std::string> flags = flags_set(space, config, plain);
        std::vector<std::span<const std::string>> groups = {flags};
        while (!flags.empty() && !groups.empty()) {
            const std::span<const std::string> group = groups.back();
            groups.pop_back();
            Bindings without = config;
            for (const std::string& flag : group) {
                without[flag] = plain.at(flag);
            }
            if (!refused.contains(without) && space.find(without) && will_do(without)) {
                config = std::move(without);
                continue;
            }
            refused.insert(std::move(without));
            if (group.size() > 1) {
                groups.insert(groups.end(), {group.first(group.size() / 2), group.subspan(group.size() / 2)});
            }
        }
    }
    return config;
}

} // namespace paretune::campaign
