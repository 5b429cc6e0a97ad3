#include "tuner/cluster/fleet.hpp"

#include "support/files.hpp"
#include "tuner/cluster/searches.hpp"
#include "tuner/cluster/station.hpp"
#include "tuner/measure/interrupt.hpp"

#include <algorithm>
#include <thread>

namespace paretune::cluster {
namespace {

/// The seconds before each new try of a seat whose stations achieve nothing. After the last, it is given up.
constexpr std::array<double, 6> pauses{0, 1, 2, 4, 8, 16};

/// How long after the first station the campaign still waits for one that the user named, if all else is done.
constexpr double longest_delay = 60;

bool is_interrupted() {
    return measure::is_interrupted_within(0);
}

/// A seat, and how its stations have fared.
struct Occupancy {
    const Seat& seat;
    std::string program;
    enum class State { starting, opening, working, gone } state = State::starting;
    bool has_ever_joined = false;
    std::size_t vain_tries = 0;
    std::shared_ptr<Link> link;
};

class Fleet {
public:
    Fleet(const Assignment& assignment, const Observer& observer)
        : commons_(assignment), observer_(observer),
          searches_(commons_, observer, {[this] { return coming(); }, [this] { return is_one_due(); }}) {
        for (const Seat& seat : assignment.seats) {
            const bool is_named = !seat.launcher.empty() && !assignment.remote_program.empty();
            places_.push_back({seat, is_named ? assignment.remote_program : own_executable().string()});
        }
    }

    std::vector<Search> run();

private:
    using State = Occupancy::State;

    void attend(Occupancy& place);
    std::optional<Lost> run_station(Occupancy& place);
    void put_to_work(Occupancy& place, const std::shared_ptr<RemoteBench>& bench);
    bool tries_again(Occupancy& place, const Lost& lost);
    std::optional<double> seconds_left() const;
    std::size_t coming() const;
    bool is_one_due() const;

    Commons commons_;
    Baton& baton_ = commons_.baton;
    const Observer& observer_;
    Searches searches_;
    std::vector<Occupancy> places_;
    /// A queue may hold a job for hours, so the time budget starts with the first station.
    std::optional<Stopwatch> since_first_;
    std::string first_complaint_;
    std::exception_ptr fatal_;
};

std::optional<double> Fleet::seconds_left() const {
    const std::optional<double> budget = commons_.assignment.tuning.budget.seconds;
    return budget && since_first_ ? *budget - since_first_->seconds() : budget;
}

std::size_t Fleet::coming() const {
    const bool is_too_late = seconds_left().value_or(1) <= 0;
    return std::ranges::count_if(places_, [&](const Occupancy& place) {
        return place.state == State::opening || (place.state == State::starting && !is_too_late);
    });
}

bool Fleet::is_one_due() const {
    const bool is_too_late =
        since_first_ && (since_first_->seconds() > longest_delay || seconds_left().value_or(1) <= 0);
    return std::ranges::any_of(places_, [&](const Occupancy& place) {
        const bool is_awaited = searches_.is_empty() || (!place.seat.is_queued && !is_too_late);
        return !place.has_ever_joined &&
               (place.state == State::opening || (place.state == State::starting && is_awaited));
    });
}

void Fleet::put_to_work(Occupancy& place, const std::shared_ptr<RemoteBench>& bench) {
    // Only its first build shows whether a command can be built by several at once.
    baton_.wait_until([&] {
        return commons_.recipe || !searches_.is_empty() ||
               std::ranges::count(places_, State::opening, &Occupancy::state) == 0;
    });
    place.state = State::opening;
    bench->open(place.seat);
    Team* const team = searches_.team_for(bench, seconds_left());
    place.state = State::working;
    place.has_ever_joined = true;
    baton_.announce();
    bool was_useful = false;
    try {
        if (team != nullptr) {
            team->serve(bench, was_useful);
        }
    } catch (const Lost&) {
        place.vain_tries = was_useful ? 0 : place.vain_tries;
        throw;
    }
}

std::optional<Lost> Fleet::run_station(Occupancy& place) {
    std::vector<std::string> command = place.seat.launcher;
    command.insert(command.end(), {place.program, "station"});
    std::shared_ptr<RemoteBench> bench;
    std::optional<Lost> loss;
    place.link.reset();
    try {
        baton_.throw_if_stopped();
        place.link = std::make_shared<Link>(std::move(command));
        baton_.passed_during([&] { place.link->await_greeting(); });
        baton_.throw_if_stopped();
        since_first_ = since_first_.value_or(Stopwatch());
        bench = std::make_shared<RemoteBench>(commons_, place.link);
        put_to_work(place, bench);
    } catch (const Lost& lost) {
        loss = baton_.is_stopped() ? std::nullopt : std::optional(lost);
    } catch (const measure::Interrupted&) {
        loss.reset();
    } catch (...) {
        fatal_ = std::current_exception();
        baton_.stop();
    }
    place.state = loss ? State::starting : State::gone;
    if (bench) {
        bench->rest();
    }
    baton_.announce();
    if (place.link) {
        baton_.passed_during([&] { place.link->end(loss.has_value()); });
    }
    return loss;
}

bool Fleet::tries_again(Occupancy& place, const Lost& lost) {
    const bool has_greeted = place.link && place.link->has_greeted();
    if (place.link && place.link->found_no_program() && commons_.assignment.remote_program.empty() &&
        !place.seat.is_queued && std::exchange(place.program, "paretune") != "paretune") {
        return true;
    }
    const bool goes_on = !lost.is_final && (has_greeted || place.has_ever_joined) && place.vain_tries < pauses.size();
    std::string text = fmt::format("{} {}: {}", place.seat.label, place.has_ever_joined ? "was lost" : "did not start",
                                   lost.reason.empty() ? place.link->last_words() : lost.reason);
    if (!has_greeted && (text.find("station") != std::string::npos || text.find(place.program) != std::string::npos)) {
        text += fmt::format(". It needs Paretune {}; --remote-program says where that is", station_version());
    }
    first_complaint_ = first_complaint_.empty() ? text : first_complaint_;
    place.state = goes_on ? State::starting : State::gone;
    if (!searches_.is_empty() || coming() > 0) {
        if (!goes_on || place.vain_tries == 0) {
            observer_.on_warning(text + (goes_on ? "; starting it again" : ""));
        }
    }
    if (!goes_on) {
        return false;
    }
    const Stopwatch clock;
    const double pause = pauses[place.vain_tries++];
    baton_.wait_until([&] { return clock.seconds() >= pause; });
    return true;
}

void Fleet::attend(Occupancy& place) {
    const std::scoped_lock running(baton_);
    try {
        for (std::optional<Lost> loss = run_station(place); loss && tries_again(place, *loss);) {
            loss = run_station(place);
        }
    } catch (const measure::Interrupted&) {
        place.link.reset();
    }
    place.state = State::gone;
    baton_.announce();
}

std::vector<Search> Fleet::run() {
    // Refuses an unwritable store before any job is queued.
    repo::Store(commons_.assignment.session.store, repo::Store::Access::write).file();
    std::vector<std::jthread> threads;
    {
        const std::scoped_lock running(baton_);
        for (Occupancy& place : places_) {
            threads.emplace_back([this, &place] { attend(place); });
        }
        observer_.on_progress({});
        const auto is_over = [&] { return baton_.is_stopped() || searches_.are_over(); };
        while (!is_over() && !is_interrupted()) {
            baton_.pause(0.1, is_over);
        }
        baton_.stop();
        for (const Occupancy& place : places_) {
            if (place.link) {
                place.link->hang_up();
            }
            if (place.state == State::starting && !place.has_ever_joined && !place.seat.is_queued &&
                searches_.are_over() && !is_interrupted() && !fatal_) {
                observer_.on_warning(place.seat.label + " had not answered when the campaign ended");
            }
        }
    }
    threads.clear();
    std::vector<Search> searches = searches_.collect();
    if (fatal_) {
        std::rethrow_exception(fatal_);
    }
    if (searches.empty() && is_interrupted()) {
        throw measure::Interrupted();
    }
    if (searches.empty()) {
        throw RunError("{}", first_complaint_);
    }
    return searches;
}

} // namespace

std::vector<Search> tune_on_stations(const Assignment& assignment, const Observer& observer) {
    return Fleet(assignment, observer).run();
}

} // namespace paretune::cluster
