#include "tuner/search/pool.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace paretune::search {
namespace {

constexpr std::size_t capacity = 2048;
constexpr std::size_t most_neighbours = 256;
constexpr std::size_t most_values = 32;

} // namespace

Pool::Pool(const space::Space& space, const Transfer& transfer, const Ledger& ledger, Random& random)
    : space_(space), transfer_(transfer), ledger_(ledger), random_(random) {
    if (const space::Count& count = space.valid(); count.exact && count.value <= capacity) {
        // Shuffled, so that ties do not favour the first values.
        std::vector<space::Point> all;
        for (auto next = space.walk(); auto point = next();) {
            all.push_back(std::move(*point));
        }
        random.shuffle(all);
        std::ranges::for_each(all, [&](const space::Point& point) { add(point); });
        is_whole_ = true;
    }
    std::ranges::for_each(transfer.favourites(), [&](const space::Point& point) { add(point); });
    add_random(capacity / 2);
}

void Pool::close(const space::Point& point) {
    if (const auto found = indices_.find(point); found != indices_.end()) {
        open_[found->second] = false;
    }
}

void Pool::add_random(std::size_t count) {
    for (std::optional<space::Point> point; !is_whole_ && count > 0 && (point = space_.sample(random_)); --count) {
        add(*point);
    }
}

void Pool::add_neighbours(space::Point centre) {
    if (is_whole_ || !centres_.insert(centre).second) {
        return;
    }
    std::vector<std::pair<std::size_t, std::uint32_t>> moves;
    for (std::size_t parameter = 0; parameter < centre.size(); ++parameter) {
        // Of a long list of values: the adjacent ones, then others at ever wider random distances.
        const std::size_t values = space_.parameters()[parameter].values.size();
        for (std::size_t step = 1; step < values; step += values <= most_values ? 1 : 1 + random_.below(step)) {
            if (centre[parameter] >= step) {
                moves.emplace_back(parameter, centre[parameter] - step);
            }
            if (centre[parameter] + step < values) {
                moves.emplace_back(parameter, centre[parameter] + step);
            }
        }
    }
    random_.shuffle(moves);
    moves.resize(std::min(moves.size(), most_neighbours));
    for (auto [parameter, value] : moves) {
        std::swap(centre[parameter], value);
        add_if_valid(centre);
        std::swap(centre[parameter], value);
    }
}

void Pool::add_mutants(const space::Point& centre, std::span<const float> chances, std::size_t count) {
    for (; !is_whole_ && count > 0; --count) {
        space::Point mutant = centre;
        const double boldness = random_.uniform();
        for (std::size_t parameter = 0; parameter < mutant.size(); ++parameter) {
            if (random_.uniform() < boldness * chances[parameter]) {
                mutant[parameter] = random_.below(space_.parameters()[parameter].values.size());
            }
        }
        add_if_valid(mutant);
    }
}

bool Pool::is_crowded() const {
    return size() > capacity;
}

void Pool::thin(std::span<const float> worth) {
    std::vector<std::size_t> order(std::min(size(), worth.size()));
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [&](std::size_t index) { return !open_[index]; });
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) { return worth[index]; });
    order.resize(std::min(order.size(), capacity / 3));

    const auto owner = std::exchange(indices_, {});
    const auto points = std::exchange(points_, {});
    const auto features = std::exchange(features_, {});
    oddness_.clear();
    open_.clear();
    centres_.clear();
    for (const std::size_t index : order) {
        insert(*points[index], features.at(index));
    }
}

void Pool::add_if_valid(const space::Point& point) {
    if (!indices_.contains(point) && space_.contains(point)) {
        add(point);
    }
}

void Pool::add(const space::Point& point) {
    if (!indices_.contains(point) && !ledger_.is_taken(point)) {
        insert(point, transfer_.features(point));
    }
}

void Pool::insert(space::Point point, const Features& features) {
    oddness_.push_back(transfer_.encoding().oddness(point));
    points_.push_back(&indices_.emplace(std::move(point), size()).first->first);
    features_.push(features);
    open_.push_back(true);
}

} // namespace paretune::search
