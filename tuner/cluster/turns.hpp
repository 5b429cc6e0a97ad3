#pragma once

#include "tuner/measure/site.hpp"

namespace paretune::cluster {

using measure::Activity;
using measure::Site;

/// Decides which of a campaign's stations may work when. Claims are granted in their order, so nobody waits for ever.
class Turns {
public:
    /// A site has one claim at a time, and must stay where it is until that is withdrawn.
    void claim(const Site& site, Activity activity);
    bool is_granted(const Site& site) const;

    /// Returns whether that may have freed another site.
    bool withdraw(const Site& site);

private:
    struct Claim {
        const Site* site;
        Activity activity;
    };

    std::map<std::string, std::vector<Claim>> by_machine_;
};

} // namespace paretune::cluster
