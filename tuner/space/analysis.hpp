#pragma once

#include "tuner/space/count.hpp"
#include "tuner/space/definition.hpp"

#include <optional>
#include <span>

namespace paretune::space {

/// What one constraint does to a space. A figure is missing if it was too much work.
struct Effect {
    /// The points of the Cartesian product that it rules out.
    std::optional<Count> removes_alone;
    /// Those of them that the constraints before it let through.
    std::optional<Count> removes;
    /// The points that it and the constraints before it let through.
    std::optional<Count> leaves;

    /// Whether this is the constraint that leaves nothing.
    bool empties() const { return leaves && leaves->value == 0 && removes && removes->value > 0; }
};

/// One effect for each constraint, in a few seconds at most. Throws InputError as Space does for unknown names.
std::vector<Effect> analyse(const Definition& definition, std::span<const Bindings> sizes = {});

} // namespace paretune::space
