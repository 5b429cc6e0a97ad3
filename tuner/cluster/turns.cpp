#include "tuner/cluster/turns.hpp"

#include <algorithm>

namespace paretune::cluster {

void Turns::claim(const Site& site, Activity activity) {
    by_machine_[site.machine].push_back({&site, activity});
}

bool Turns::is_granted(const Site& site) const {
    const std::vector<Claim>& claims = by_machine_.at(site.machine);
    const auto own = std::ranges::find(claims, &site, &Claim::site);
    return own != claims.end() && std::none_of(claims.begin(), own, [&](const Claim& earlier) {
               return clash(*earlier.site, earlier.activity, site, own->activity);
           });
}

bool Turns::withdraw(const Site& site) {
    std::vector<Claim>& claims = by_machine_[site.machine];
    return std::erase_if(claims, [&](const Claim& one) { return one.site == &site; }) > 0 && !claims.empty();
}

} // namespace paretune::cluster
