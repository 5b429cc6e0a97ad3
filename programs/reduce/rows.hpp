#pragma once

#include "datasets/table.hpp"

#include <functional>

namespace paretune::reduce {

struct Chunk {
    std::size_t first = 0;
    std::size_t count = 0;
};

/// Calls `action` for each block of the chunk in turn, and gives back the memory of what has been read.
void read_blocks(const datasets::Table& table, Chunk chunk, std::size_t least_rows,
                 const std::function<void(std::size_t first_row, std::span<double> numbers)>& action);

/// Where a table's numbers are measured from, and in what unit. Kernels work in floats, which would lose the detail of
/// doubles that lie far from zero, and whose squares could overflow or vanish.
struct Frame {
    /// A number for each column.
    std::vector<double> origin;
    /// A power of two.
    double unit = 1;

    /// One that leaves the numbers as they are.
    static Frame plain(std::size_t width) { return {std::vector<double>(width)}; }
    /// One that suits the table from which `sample` was drawn.
    static Frame suiting(const datasets::Table& table, std::span<const double> sample);

    /// These two change whole rows in place.
    void enter(std::span<double> rows) const;
    void leave(std::span<double> rows) const;
};

/// Up to `count` rows, one from each equal stretch of the table. Throws InputError if one has NaN or an infinity.
std::vector<double> sample_rows(const datasets::Table& table, std::size_t count, std::uint64_t seed);

/// Each column's median.
std::vector<double> medians(std::span<const double> rows, std::size_t width);

/// A table as the kernels read it: rows of floats.
class Rows {
public:
    /// They stay in memory if they take at most `memory` bytes, and are otherwise read again in each pass.
    Rows(datasets::Table table, Frame frame, std::size_t memory);
    Rows(const Rows&) = delete;
    Rows& operator=(const Rows&) = delete;

    std::size_t count() const { return table_.rows(); }
    std::size_t width() const { return table_.width(); }
    std::size_t row_bytes() const { return width() * sizeof(float); }

    /// Null unless they stay in memory.
    const float* resident() const { return resident_; }
    /// The chunk's floats, which may be put in `room`. Several threads may call this and `release` at once.
    const float* fetch(Chunk chunk, std::vector<float>& room) const;
    /// Ends the use of a fetched chunk.
    void release(Chunk chunk) const;

    /// For when a result is not finite. Throws InputError that names the number which is most likely the cause.
    [[noreturn]] void blame() const;

private:
    void convert(Chunk chunk, float* into) const;

    datasets::Table table_;
    Frame frame_;
    /// The file's own floats, if they need no conversion.
    const float* stored_ = nullptr;
    const float* resident_ = nullptr;
    std::unique_ptr<float[]> converted_;
};

} // namespace paretune::reduce
