#pragma once

#include "programs/reduce/dealer.hpp"
#include "programs/reduce/team.hpp"
#include "support/scalar.hpp"

namespace paretune::reduce {

/// A reduction function, built for a team of devices that share the rows of one table.
class Reduction {
public:
    /// `rows` must outlive it. Throws InputError.
    Reduction(Function function, const Rows& rows, const Sharing& sharing);

    /// One pass over all the rows.
    Values run(const Values& inputs);

    /// Over all passes: `rows_per_s`, `idle_time`, `setup_time`, and `share_N` and `idle_time_N` for each member.
    Metrics metrics() const;
    /// A line for each member.
    std::string report() const;

private:
    struct Tally {
        std::size_t member = 0;
        Worker* worker = nullptr;
        std::size_t rows = 0;
        std::size_t chunks = 0;
        double busy_time = 0;
    };

    std::vector<float> work(std::size_t worker, std::span<const float> inputs);
    /// Its workers' rows and chunks, and their mean busy time.
    Tally tally_of(std::size_t member) const;

    Function function_;
    std::size_t rows_;
    /// Devices read them in their own time, so they go after the team does.
    std::vector<float> inputs_;
    std::vector<Member> team_;
    std::vector<Tally> tallies_;
    std::optional<Dealer> dealer_;
    std::size_t passes_ = 0;
    double setup_time_ = 0;
    double pass_time_ = 0;
};

} // namespace paretune::reduce
