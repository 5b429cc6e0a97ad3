#pragma once

#include "support/random.hpp"
#include "tuner/space/count.hpp"
#include "tuner/space/definition.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <span>

namespace paretune::space {

/// The valid configurations of a definition. Immutable and cheap to copy; never visits the Cartesian product.
class Space {
public:
    /// A point is valid if the constraints hold under each set of `sizes` (one set for each dataset). A division by
    /// zero makes it invalid. Throws InputError if a constraint fails in any other way on a point that no other
    /// constraint rules out, or if the space is too tangled even to estimate.
    explicit Space(Definition definition, std::span<const Bindings> sizes = {});

    /// Exactly the given points, as in a recorded space.
    static Space of_points(std::vector<Parameter> parameters, std::vector<Point> points);

    const std::vector<Parameter>& parameters() const;
    const Count& cartesian() const;
    const Count& valid() const;
    bool contains(const Point& point) const;

    /// One sentence for each constraint that drops points by dividing by zero.
    const std::vector<std::string>& warnings() const;

    /// The valid point that comes first when the last parameter varies fastest. If the count is an estimate, that
    /// point may be out of reach, and then this is another fixed one.
    std::optional<Point> first() const;

    /// Each call of the result gives another valid point, until there is none. Memory does not grow with the space.
    std::function<std::optional<Point>()> walk() const;

    /// Uniform over the valid points. Nothing if none can be found.
    std::optional<Point> sample(Random& random) const;

    /// The valid points that differ in one parameter.
    std::vector<Point> neighbours(const Point& point) const;

    Bindings config(const Point& point) const;

    /// Nothing unless `config` gives a declared value to just these parameters and is valid.
    std::optional<Point> find(const Bindings& config) const;

private:
    struct Index;
    explicit Space(std::shared_ptr<const Index> index);
    std::shared_ptr<const Index> index_;
};

} // namespace paretune::space
