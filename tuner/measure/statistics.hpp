#pragma once

#include <span>

namespace paretune::measure {

/// The lower of the two middle values if there are two: always a value that was seen, and of two runs the warm one.
double median(std::span<const double> values);

/// The highest peak of a Gaussian density estimate: what a run most likely takes.
double density_peak(std::span<const double> values);

/// (max - min) / min.
double variation(std::span<const double> values);

/// The t for which Student's distribution has `confidence` of its mass within [-t, t].
double student_t(double confidence, std::size_t degrees_of_freedom);

struct Interval {
    double ratio = 1;
    double low = 1;
    double high = 1;

    bool includes_one() const { return low <= 1 && 1 <= high; }
};

/// How many times better `costs` are than `rival`'s, from the rounds that both ran.
///
/// Pairing by round cancels drift. The mean of the logarithms is trimmed by a fifth on each side (Tukey and
/// McLaughlin), so that a few disturbed rounds neither move nor widen it. Where the rounds vary at all, the interval
/// is widened by 1%, for what repetition cannot average out, such as the alignment of the code.
Interval paired_advantage(std::span<const double> costs, std::span<const double> rival, double confidence);

} // namespace paretune::measure
