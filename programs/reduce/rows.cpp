#include "programs/reduce/rows.hpp"

#include "support/error.hpp"
#include "support/random.hpp"

#include <algorithm>
#include <cmath>

namespace paretune::reduce {
namespace {

/// Numbers that are converted at once, so that they stay in the fastest cache.
constexpr std::size_t block_numbers = 2048;
/// Numbers that are read before their memory is given back.
constexpr std::size_t stretch_numbers = 1 << 20;

[[noreturn]] void refuse(const datasets::Table& table, std::size_t index, double number) {
    throw InputError("{}: row {}, column {} is {}, counting from 1{}; replace it, or remove the row", table.name(),
                     index / table.width() + 1, index % table.width() + 1, number,
                     std::isfinite(number) ? ", which is too far from the rest for floats" : "");
}

/// How far a row's farthest number usually is from the origin. A few wild rows do not count.
double usual_reach(std::span<const double> rows, std::span<const double> origin) {
    std::vector<double> reaches(rows.size() / origin.size());
    for (std::size_t at = 0; at < rows.size(); ++at) {
        double& reach = reaches[at / origin.size()];
        reach = std::max(reach, std::abs(rows[at] - origin[at % origin.size()]));
    }
    std::erase(reaches, 0);
    return reaches.empty() ? 0 : medians(reaches, 1)[0];
}

} // namespace

void read_blocks(const datasets::Table& table, Chunk chunk, std::size_t least_rows,
                 const std::function<void(std::size_t, std::span<double>)>& action) {
    const std::size_t block_rows = std::max(block_numbers / table.width(), least_rows);
    std::vector<double> block;
    const std::size_t end = chunk.first + chunk.count;
    for (std::size_t first = chunk.first, kept = first; first < end;) {
        block.resize(std::min(block_rows, end - first) * table.width());
        table.read(first, block);
        action(first, std::span(block));
        first += block.size() / table.width();
        if (first == end || (first - kept) * table.width() >= stretch_numbers) {
            table.forget(kept, first - kept);
            kept = first;
        }
    }
}

Frame Frame::suiting(const datasets::Table& table, std::span<const double> sample) {
    Frame frame{medians(sample, table.width())};
    const double reach = usual_reach(sample, frame.origin);
    if (reach > 0x1p30 || (reach > 0 && reach < 0x1p-20)) {
        frame.unit = std::ldexp(1.0, std::clamp(std::ilogb(reach), -1000, 1000));
    }
    // Floats are fastest read where they lie. Far from zero, though, a float cannot hold their mean closely enough.
    const bool is_near = std::ranges::all_of(frame.origin, [&](double at) { return std::abs(at) <= 32 * reach; });
    return table.floats() != nullptr && frame.unit == 1 && is_near ? plain(table.width()) : frame;
}

void Frame::enter(std::span<double> rows) const {
    const double factor = 1 / unit;
    for (std::size_t row = 0; row < rows.size(); row += origin.size()) {
        for (std::size_t column = 0; column < origin.size(); ++column) {
            rows[row + column] = (rows[row + column] - origin[column]) * factor;
        }
    }
}

void Frame::leave(std::span<double> rows) const {
    for (std::size_t at = 0; at < rows.size(); ++at) {
        rows[at] = rows[at] * unit + origin[at % origin.size()];
    }
}

std::vector<double> sample_rows(const datasets::Table& table, std::size_t count, std::uint64_t seed) {
    count = std::min(count, table.rows());
    const std::size_t width = table.width();
    const auto start = [&](std::size_t stretch) {
        return static_cast<std::size_t>(__uint128_t{stretch} * table.rows() / count);
    };
    std::vector<double> sample(count * width);
    Random random(seed);
    for (std::size_t stretch = 0, kept = 0; stretch < count; ++stretch) {
        const std::size_t end = start(stretch + 1);
        const std::size_t row = start(stretch) + random.below(end - start(stretch));
        const std::span numbers = std::span(sample).subspan(stretch * width, width);
        table.read(row, numbers);
        for (std::size_t column = 0; column < width; ++column) {
            if (!std::isfinite(numbers[column])) {
                refuse(table, row * width + column, numbers[column]);
            }
        }
        if ((end - kept) * width >= stretch_numbers || stretch + 1 == count) {
            table.forget(kept, end - kept);
            kept = end;
        }
    }
    return sample;
}

std::vector<double> medians(std::span<const double> rows, std::size_t width) {
    std::vector<double> result(width);
    std::vector<double> values(rows.size() / width);
    for (std::size_t column = 0; column < width; ++column) {
        for (std::size_t row = 0; row < values.size(); ++row) {
            values[row] = rows[row * width + column];
        }
        const auto middle = values.begin() + std::ssize(values) / 2;
        std::ranges::nth_element(values, middle);
        result[column] = *middle;
    }
    return result;
}

Rows::Rows(datasets::Table table, Frame frame, std::size_t memory)
    : table_(std::move(table)), frame_(std::move(frame)) {
    if (frame_.unit == 1 && frame_.origin == Frame::plain(width()).origin) {
        stored_ = table_.floats();
    }
    if (count() * row_bytes() > memory) {
        return;
    }
    if (stored_ != nullptr) {
        table_.load();
        resident_ = stored_;
    } else {
        converted_ = std::make_unique_for_overwrite<float[]>(count() * width());
        convert({0, count()}, converted_.get());
        resident_ = converted_.get();
    }
}

void Rows::convert(Chunk chunk, float* into) const {
    read_blocks(table_, chunk, 1, [&](std::size_t, std::span<double> numbers) {
        frame_.enter(numbers);
        into = std::ranges::copy(numbers, into).out;
    });
}

const float* Rows::fetch(Chunk chunk, std::vector<float>& room) const {
    if (resident_ != nullptr || stored_ != nullptr) {
        return (resident_ != nullptr ? resident_ : stored_) + chunk.first * width();
    }
    room.resize(std::max(room.size(), chunk.count * width()));
    convert(chunk, room.data());
    return room.data();
}

void Rows::release(Chunk chunk) const {
    if (resident_ == nullptr && stored_ != nullptr) {
        table_.forget(chunk.first, chunk.count);
    }
}

void Rows::blame() const {
    std::size_t culprit = 0;
    double its_number = 0;
    double farthest = -1;
    read_blocks(table_, {0, count()}, 1, [&](std::size_t first, std::span<const double> numbers) {
        for (std::size_t at = 0; at < numbers.size(); ++at) {
            if (!std::isfinite(numbers[at])) {
                refuse(table_, first * width() + at, numbers[at]);
            }
            if (const double away = std::abs(numbers[at] - frame_.origin[at % width()]); away > farthest) {
                farthest = away;
                culprit = first * width() + at;
                its_number = numbers[at];
            }
        }
    });
    if (farthest / frame_.unit < 0x1p50) {
        throw RunError("the kernels gave a result that is not finite, though all of {} is", table_.name());
    }
    refuse(table_, culprit, its_number);
}

} // namespace paretune::reduce
