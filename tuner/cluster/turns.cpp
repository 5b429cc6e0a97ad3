#include "tuner/cluster/turns.hpp"

#include <algorithm>

namespace paretune::cluster {

bool Turns::Claim::disturbs(const Claim& other) const {
    if (other.activity != Activity::timing) {
        return false;
    }
    if (!other.site->accelerator.empty()) {
        return site->accelerator == other.site->accelerator;
    }
    return std::ranges::any_of(site->cores,
                               [&](int core) { return std::ranges::binary_search(other.site->cores, core); });
}

void Turns::claim(const Site& site, Activity activity) {
    by_machine_[site.machine].push_back({&site, activity});
}

bool Turns::is_granted(const Site& site) const {
    const std::vector<Claim>& claims = by_machine_.at(site.machine);
    const auto own = std::ranges::find(claims, &site, &Claim::site);
    return own != claims.end() && std::none_of(claims.begin(), own, [&](const Claim& earlier) {
               return earlier.disturbs(*own) || own->disturbs(earlier);
           });
}

bool Turns::withdraw(const Site& site) {
    std::vector<Claim>& claims = by_machine_[site.machine];
    return std::erase_if(claims, [&](const Claim& one) { return one.site == &site; }) > 0 && !claims.empty();
}

} // namespace paretune::cluster
