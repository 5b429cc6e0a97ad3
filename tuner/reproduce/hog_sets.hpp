#pragma once

#include "tuner/reproduce/description.hpp"
#include "tuner/reproduce/request.hpp"

// The measurements behind P3 to P6.

namespace paretune::reproduce {

struct HogPoint {
    std::string picture;
    /// Under the names that the original has: size, image_cols, image_rows, and with the original data cpu_freq,
    /// gpu_freq, GWS_0 and so on.
    Metrics features;
    /// The least seconds on the host, on the device, and on the device with transfers.
    double host = 0;
    double device = 0;
    double with_transfers = 0;

    double side() const { return features.at("size"); }
    double pixels() const { return features.at("image_cols") * features.at("image_rows"); }
    double ratio() const { return host / with_transfers; }
    bool same_inputs(const HogPoint& other) const { return picture == other.picture && features == other.features; }
};

struct HogSet {
    /// The platform, for people.
    std::string label;
    std::vector<HogPoint> points;
};

/// By the report's names: t604, t604-small, t628, t628-as-t604 and t628-small. Sets that are measured here stand in
/// for these.
using HogSets = std::map<std::string, HogSet>;

/// The original measurements if the request names them. Otherwise it measures t628 on the last device, and with
/// `needs_two` also t604: on the first device if there are several, or else against a host built without optimisation.
HogSets hog_sets(const Description& description, const Request& request, bool needs_two);

/// The sets of whole platforms, t604 first.
std::vector<const HogSet*> platforms_of(const HogSets& sets);

} // namespace paretune::reproduce
