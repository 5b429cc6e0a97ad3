#pragma once

#include <map>
#include <string>
#include <vector>

namespace paretune::cluster {

/// Where a station works. It serves only to keep stations out of each other's way, and is never stored.
struct Site {
    /// Equal for all processes under one running kernel, in containers too.
    std::string machine;
    /// The cores that it may use, in rising order.
    std::vector<int> cores;
    /// Tells a machine's accelerators apart. Empty if the cores themselves are what is timed.
    std::string accelerator;
};

enum class Activity { building, timing };

/// Decides who may work when. While cores are timed nobody else uses them, and an accelerator likewise. Claims are
/// granted in their order, so nobody waits for ever.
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

        bool disturbs(const Claim& other) const;
    };

    std::map<std::string, std::vector<Claim>> by_machine_;
};

} // namespace paretune::cluster
