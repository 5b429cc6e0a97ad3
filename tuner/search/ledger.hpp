#pragma once

#include "tuner/space/space.hpp"

#include <unordered_set>

namespace paretune::search {

struct PointHash {
    std::size_t operator()(const space::Point& point) const;
};

/// The points of a space that were asked or told, and ways to get one that was not. It never lists a large space.
class Ledger {
public:
    explicit Ledger(space::Space space);

    /// False if it was taken before.
    bool take(const space::Point& point) { return taken_.insert(point).second; }
    bool is_taken(const space::Point& point) const { return taken_.contains(point); }
    std::size_t size() const { return taken_.size(); }

    /// Takes the first free point in the space's own order.
    std::optional<space::Point> take_next();

    /// Takes any free point, each with the same chance.
    std::optional<space::Point> take_any(Random& random);

private:
    space::Space space_;
    std::unordered_set<space::Point, PointHash> taken_;
    std::function<std::optional<space::Point>()> walk_;
    /// Filled once sampling finds nothing new, which is when few points are left.
    std::vector<space::Point> leftovers_;
};

} // namespace paretune::search
