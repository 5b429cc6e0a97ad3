#include "tuner/space/space.hpp"

#include "tuner/space/builder.hpp"
#include "tuner/space/faults.hpp"
#include "tuner/space/solver.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>

namespace paretune::space {

struct Space::Index {
    Definition definition;
    std::vector<Bindings> sizes;
    Count cartesian = count_all(definition.parameters);
    std::deque<Rule> rules = make_rules(definition, sizes, true);
    std::optional<Solution> solution;
    std::vector<std::string> warnings;
    /// Rules keep state while they evaluate.
    mutable std::mutex filtering;

    const Diagram& diagram() const { return solution->diagram; }
    bool is_filtered() const { return !solution->filters.empty(); }

    bool passes(const Point& point) const {
        if (!is_filtered()) {
            return true;
        }
        const std::scoped_lock lock(filtering);
        Work work = 0;
        return all_admit(solution->filters, point, work);
    }

    std::optional<Point> sample(Random& random) const {
        // Fifty times the draws that a valid point takes on average.
        const long double draws = diagram().size() == 0 ? 0 : 50 * (diagram().size() / solution->count.value);
        Point point;
        for (std::uint64_t draw = 0; draw < draws; ++draw) {
            diagram().sample(random, point);
            if (passes(point)) {
                return point;
            }
        }
        return std::nullopt;
    }
};

Space::Space(std::shared_ptr<const Index> index) : index_(std::move(index)) {}

Space::Space(Definition definition, std::span<const Bindings> sizes) {
    const std::shared_ptr<Index> index(new Index{std::move(definition), {sizes.begin(), sizes.end()}});
    const std::vector<Parameter>& all = index->definition.parameters;
    const Rules rules = pointers_to(index->rules);
    Work work = 0;
    index->solution = solve(all, rules, full_effort, work);
    index->warnings = review_faults(index->definition, index->sizes, index->rules);
    if (!index->solution) {
        throw InputError("the constraints are too tangled to count, and next to none of the configurations drawn at "
                         "random meet them; give the parameters fewer values, or let each constraint read fewer of "
                         "them");
    }
    if (index->is_filtered()) {
        const Attempt attempt =
            build_diagram(all, rules, declared_order(all.size()), full_effort / 10, Goal::first_point);
        if (attempt.diagram) {
            index->solution->example = *attempt.diagram->first();
        }
    }
    index_ = index;
}

Space Space::of_points(std::vector<Parameter> parameters, std::vector<Point> points) {
    const std::shared_ptr<Index> index(new Index{{std::move(parameters)}});
    index->solution = {Diagram::of_points(index->definition.parameters.size(), std::move(points))};
    index->solution->count = index->diagram().count();
    return Space(index);
}

const std::vector<Parameter>& Space::parameters() const {
    return index_->definition.parameters;
}

const Count& Space::cartesian() const {
    return index_->cartesian;
}

const Count& Space::valid() const {
    return index_->solution->count;
}

const std::vector<std::string>& Space::warnings() const {
    return index_->warnings;
}

bool Space::contains(const Point& point) const {
    return index_->diagram().contains(point) && index_->passes(point);
}

std::optional<Point> Space::first() const {
    return index_->is_filtered() ? index_->solution->example : index_->diagram().first();
}

std::function<std::optional<Point>()> Space::walk() const {
    if (!index_->is_filtered()) {
        return [index = index_, cursor = Diagram::Cursor(index_->diagram())]() mutable {
            const Point* point = cursor.next();
            return point != nullptr ? std::optional(*point) : std::nullopt;
        };
    }
    // In order, the filters might reject a stretch too long to cross, so the walk strides over the whole diagram.
    // Past 2^64 points no walk can finish, and random draws as good as never repeat.
    if (index_->diagram().size() >= 0x1p64L) {
        return [index = index_, random = Random(0)]() mutable { return index->sample(random); };
    }
    const auto size = static_cast<std::uint64_t>(index_->diagram().size());
    auto stride = static_cast<std::uint64_t>(index_->diagram().size() / std::numbers::phi);
    while (std::gcd(stride, size) != 1) {
        ++stride;
    }
    return [index = index_, size, stride, step = std::uint64_t{0}]() mutable -> std::optional<Point> {
        for (Point point; step < size;) {
            index->diagram().unrank(static_cast<std::uint64_t>(__uint128_t{step++} * stride % size), point);
            if (index->passes(point)) {
                return point;
            }
        }
        return std::nullopt;
    };
}

std::optional<Point> Space::sample(Random& random) const {
    return index_->sample(random);
}

std::vector<Point> Space::neighbours(const Point& point) const {
    std::vector<Point> found = index_->diagram().neighbours(point);
    std::erase_if(found, [&](const Point& neighbour) { return !index_->passes(neighbour); });
    return found;
}

Bindings Space::config(const Point& point) const {
    Bindings values;
    for (std::size_t index = 0; index < point.size(); ++index) {
        values.emplace(parameters()[index].name, parameters()[index].values[point[index]]);
    }
    return values;
}

std::optional<Point> Space::find(const Bindings& config) const {
    Point point;
    for (const Parameter& parameter : parameters()) {
        const auto given = config.find(parameter.name);
        if (given == config.end()) {
            return std::nullopt;
        }
        point.push_back(std::ranges::find(parameter.values, given->second) - parameter.values.begin());
    }
    return config.size() == point.size() && contains(point) ? std::optional(point) : std::nullopt;
}

} // namespace paretune::space
