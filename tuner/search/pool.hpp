#pragma once

#include "tuner/search/transfer.hpp"

namespace paretune::search {

/// The candidates among which the model chooses. A small space is held whole. Of a larger one it holds a few
/// thousand points: random ones, and those around the points that look good.
class Pool {
public:
    /// The arguments must outlive it.
    Pool(const space::Space& space, const Transfer& transfer, const Ledger& ledger, Random& random);

    std::size_t size() const { return points_.size(); }
    const space::Point& point(std::size_t index) const { return *points_[index]; }
    const FeatureTable& features() const { return features_; }
    float oddness(std::size_t index) const { return oddness_[index]; }

    /// False once the candidate was found to be taken.
    bool is_open(std::size_t index) const { return open_[index]; }
    void close(const space::Point& point);

    void add_random(std::size_t count);

    /// Adds the points that differ from `centre` in one parameter, unless it did so before.
    void add_neighbours(space::Point centre);

    /// Adds points that differ from `centre` in several parameters, each with the given relative chance.
    void add_mutants(const space::Point& centre, std::span<const float> chances, std::size_t count);

    bool is_crowded() const;

    /// Keeps the open candidates of most `worth`, which may lack entries for the newest. Indices change.
    void thin(std::span<const float> worth);

private:
    void add_if_valid(const space::Point& point);
    void add(const space::Point& point);
    void insert(space::Point point, const Features& features);

    const space::Space& space_;
    const Transfer& transfer_;
    const Ledger& ledger_;
    Random& random_;
    bool is_whole_ = false;
    std::unordered_map<space::Point, std::size_t, PointHash> indices_;
    std::unordered_set<space::Point, PointHash> centres_;
    std::vector<const space::Point*> points_;
    FeatureTable features_;
    std::vector<float> oddness_;
    std::vector<bool> open_;
};

} // namespace paretune::search
