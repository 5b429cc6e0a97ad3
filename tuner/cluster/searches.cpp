#include "tuner/cluster/searches.hpp"

#include "tuner/campaign/crew.hpp"
#include "tuner/program/inputs.hpp"

#include <algorithm>
#include <thread>

namespace paretune::cluster {

class Searches::Runner final : public campaign::Crew {
public:
    Runner(Searches& all, std::size_t index, const campaign::TuningSettings& settings)
        : team(all.commons_.baton, *all.searches_[index].session, all.arrivals_.coming), all_(all), index_(index),
          thread_([this, settings] { run(settings); }) {}

    void join() { thread_.join(); }

    void on_one_device(const std::function<void()>& step) override { team.on_one_device(step); }

    measure::Evaluator& evaluator(std::optional<std::size_t> left) override {
        team.begin_search(left);
        return team;
    }

    bool expects_company() const override {
        const std::vector<Seat>& seats = all_.commons_.assignment.seats;
        const auto is_named = [](const Seat& seat) { return !seat.is_queued; };
        return all_.searches_.size() > 1 || (std::ranges::count_if(seats, is_named) > 1 && all_.arrivals_.coming() > 0);
    }

    std::size_t known_elsewhere() const override {
        std::size_t count = 0;
        for (const measure::Ledger* ledger : other_ledgers()) {
            count += ledger->entries().size();
        }
        return count;
    }

    std::vector<const measure::Ledger*> meet_others() override {
        ++meetings_;
        all_.commons_.baton.announce();
        const auto is_there = [&](const auto& other) { return other->is_over || other->meetings_ >= meetings_; };
        all_.commons_.baton.wait_until([&] {
            return (all_.have_met_ || !all_.arrivals_.is_one_due()) && std::ranges::all_of(all_.runners_, is_there);
        });
        all_.have_met_ = true;
        return other_ledgers();
    }

    Team team;
    bool is_over = false;

private:
    Search& search() const { return all_.searches_[index_]; }

    std::vector<const measure::Ledger*> other_ledgers() const {
        std::vector<const measure::Ledger*> ledgers;
        for (const Search& other : all_.searches_) {
            if (&other != &search()) {
                ledgers.push_back(&other.session->ledger());
            }
        }
        return ledgers;
    }

    void run(const campaign::TuningSettings& settings) {
        Baton& baton = all_.commons_.baton;
        const std::scoped_lock running(baton);
        const auto report = [&](const campaign::Progress& progress) {
            search().progress = progress;
            search().workers = team.most_members();
            all_.observer_.on_progress(all_.searches_);
        };
        try {
            report(tune(*search().session, *this, settings, report));
        } catch (const InputError&) {
            all_.bad_input_ = std::current_exception();
            baton.stop();
        } catch (const std::exception& error) {
            search().error = error.what();
        }
        is_over = true;
        team.close();
    }

    Searches& all_;
    std::size_t index_;
    int meetings_ = 0;
    std::thread thread_;
};

Searches::Searches(Commons& commons, const Observer& observer, Arrivals arrivals)
    : commons_(commons), observer_(observer), arrivals_(std::move(arrivals)) {}

Searches::~Searches() = default;

Team* Searches::team_for(const std::shared_ptr<RemoteBench>& bench, std::optional<double> seconds) {
    const Assignment& assignment = commons_.assignment;
    for (std::size_t index = 0; index < searches_.size(); ++index) {
        const repo::Context& context = searches_[index].session->ledger().contexts().front();
        if (context.platform != bench->platform()) {
            continue;
        }
        if (context.fingerprint != current_fingerprint(assignment.subject.program)) {
            throw Lost{"the files that the command reads have changed since the campaign began", true};
        }
        return &runners_[index]->team;
    }
    if (have_met_) {
        return nullptr;
    }
    campaign::TuningSettings settings = assignment.tuning;
    settings.budget.seconds = seconds;
    searches_.push_back({std::make_shared<campaign::Session>(assignment.subject, assignment.session, bench)});
    return &runners_.emplace_back(std::make_unique<Runner>(*this, runners_.size(), settings))->team;
}

bool Searches::are_over() const {
    return std::ranges::all_of(runners_, [](const auto& runner) { return runner->is_over; }) &&
           (have_met_ || !arrivals_.is_one_due());
}

std::vector<Search> Searches::collect() {
    std::ranges::for_each(runners_, &Runner::join);
    if (bad_input_) {
        std::rethrow_exception(bad_input_);
    }
    return searches_;
}

} // namespace paretune::cluster
