#pragma once

#include "programs/bodyparts/histograms.hpp"
#include "programs/bodyparts/source.hpp"

namespace paretune::bodyparts {

/// The images from `first` up to `end`.
struct Shard {
    int first = 0;
    int end = 0;

    /// One of `count` nearly equal pieces.
    Shard piece(int index, int count) const {
        const long size = end - first;
        return {first + static_cast<int>(size * index / count), first + static_cast<int>(size * (index + 1) / count)};
    }
};

/// Streams a shard's images through one device, a chunk at a time. The first chunks stay there, as far as they fit.
class Counter {
public:
    /// The source must outlive this.
    Counter(const host::Device& device, const Source& source, Shard shard, const Recipe& recipe, const Tuning& tuning);

    /// Fills the histograms. Levels must come in rising order.
    void count(const Level& level, const Batch& batch);

    const Histograms& histograms() const { return histograms_; }
    /// Spent so far on making or reading images, and drawing their samples.
    double load_time() const { return load_time_; }

private:
    struct Chunk {
        host::Buffer depths;
        host::Buffer samples;
        /// The node that each sample has reached.
        host::Buffer reached;
        std::vector<std::uint8_t> parts;
        /// Each sample's row at this level, or -1.
        int level = -1;
        std::vector<cl_int> rows;
    };

    void send(const Level& level);
    Chunk load(Shard images);
    void route(Chunk& chunk, const Level& level) const;
    void add(const Chunk& chunk, const Batch& batch, bool is_first);

    const Source& source_;
    Shard shard_;
    Recipe recipe_;
    Histograms histograms_;
    const host::Device device_ = histograms_.engine.device;
    cl_int2 size_ = {{source_.width, source_.height}};
    bool sorts_;
    host::Kernel route_ = histograms_.engine.program.kernel("route");
    host::Kernel visit_ = histograms_.engine.program.kernel(sorts_ ? "find_bins" : "count_atomically");
    host::Kernel count_sorted_ = histograms_.engine.program.kernel("count_sorted");
    int chunk_images_ = 0;
    std::size_t most_kept_ = 0;
    std::vector<Chunk> kept_;
    double load_time_ = 0;

    int level_ = -1;
    host::Buffer tests_;
    host::Buffer candidates_;
    std::vector<cl_int2> host_entries_;
    host::Buffer entries_;
    host::Buffer starts_;
    host::Buffer sorted_;
};

} // namespace paretune::bodyparts
