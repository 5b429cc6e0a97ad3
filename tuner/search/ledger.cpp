#include "tuner/search/ledger.hpp"

#include <string_view>

namespace paretune::search {

std::size_t PointHash::operator()(const space::Point& point) const {
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(point.data()), point.size() * sizeof point[0]});
}

Ledger::Ledger(space::Space space) : space_(std::move(space)), walk_(space_.walk()) {}

std::optional<space::Point> Ledger::take_next() {
    while (auto point = walk_()) {
        if (take(*point)) {
            return point;
        }
    }
    return std::nullopt;
}

std::optional<space::Point> Ledger::take_any(Random& random) {
    constexpr int attempts = 64;
    for (int attempt = 0; attempt < attempts && leftovers_.empty(); ++attempt) {
        auto point = space_.sample(random);
        if (!point) {
            return take_next();
        }
        if (take(*point)) {
            return point;
        }
    }
    while (true) {
        if (leftovers_.empty()) {
            for (std::optional<space::Point> point; leftovers_.size() <= size() && (point = walk_());) {
                if (!is_taken(*point)) {
                    leftovers_.push_back(std::move(*point));
                }
            }
            if (leftovers_.empty()) {
                return std::nullopt;
            }
            random.shuffle(leftovers_);
        }
        space::Point point = std::move(leftovers_.back());
        leftovers_.pop_back();
        if (take(point)) {
            return point;
        }
    }
}

} // namespace paretune::search
