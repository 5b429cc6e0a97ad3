#pragma once

#include "programs/reduce/rows.hpp"

#include <mutex>

namespace paretune::reduce {

/// Hands out a table's rows, a chunk at a time, to whichever worker asks. Any thread may call it.
///
/// Uniform chunks are all of the largest size. Otherwise a chunk is in proportion to the worker's measured speed, and
/// shrinks towards the end of a pass so that all the workers finish together.
class Dealer {
public:
    Dealer(std::size_t rows, std::size_t workers, std::size_t largest, bool is_uniform);

    /// Starts a pass.
    void rewind();
    /// Ends the pass early.
    void stop();
    /// An empty chunk once all are dealt.
    Chunk deal(std::size_t worker);
    void record(std::size_t worker, std::size_t rows, double seconds);

private:
    /// Sums in which older chunks count for less.
    struct Pace {
        double rows = 0;
        double seconds = 0;

        double speed() const { return seconds > 0 ? rows / seconds : 0; }
    };

    double suitable_rows(std::size_t worker) const;

    std::size_t rows_;
    std::size_t largest_;
    bool is_uniform_;
    std::mutex mutex_;
    std::size_t next_ = 0;
    std::vector<Pace> paces_;
};

} // namespace paretune::reduce
