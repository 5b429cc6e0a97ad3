#include "tuner/cluster/team.hpp"

#include <algorithm>

namespace paretune::cluster {
namespace {

constexpr int most_homes_lost = 8;

} // namespace

void Team::serve(std::shared_ptr<RemoteBench> bench, bool& was_useful) {
    const auto member = members_.emplace_back(std::make_shared<Member>(std::move(bench), session_));
    most_members_ = std::max(most_members_, members_.size());
    elect_home();
    try {
        work(*member, was_useful);
    } catch (const Lost& lost) {
        put_back(*member, lost, was_useful);
        leave(member);
        throw;
    } catch (...) {
        error_ = std::current_exception();
    }
    leave(member);
}

void Team::work(Member& member, bool& was_useful) {
    if (!control_ && &member != home_.get()) {
        // The home is still measuring the default, which is nearly always the control.
        member.is_busy = true;
        member.build_control(session_.default_config());
        member.is_busy = false;
        baton_.announce();
    }
    const auto has_task = [&] { return !member.is_busy && (!member.batch.empty() || (control_ && !member.control)); };
    while (true) {
        baton_.wait_until([&] { return is_closed_ || member.loss || has_task(); });
        if (is_closed_) {
            return;
        }
        if (member.loss) {
            throw Lost(*member.loss);
        }
        member.is_busy = true;
        if (member.batch.empty()) {
            run_control(member);
        } else {
            screen_batch(member, was_useful);
        }
        member.is_busy = false;
        baton_.announce();
    }
}

void Team::screen_batch(Member& member, bool& was_useful) {
    const std::vector<space::Point> points = member.batch;
    member.screening.evaluate(points, [&](const search::Observation& observation) {
        was_useful = true;
        std::erase(member.batch, observation.point);
        if (!control_) {
            choose_control(session_.ledger().find(session_.subject().space.config(observation.point)));
        }
        goes_on_ = !is_closed_ && (*listener_)(observation) && goes_on_;
        return goes_on_;
    });
    member.batch.clear();
    const bool has_rivals = members_.size() > 1 || !yardstick_follows_home_;
    if (goes_on_ && !is_finishing_ && has_rivals && member.control && member.is_control_due()) {
        run_control(member);
    }
}

void Team::run_control(Member& member) {
    member.run_control(*control_);
    elect_home();
}

void Team::choose_control(const measure::Entry* entry) {
    if (!control_ && entry != nullptr && !entry->metrics.empty()) {
        control_ = entry->config;
        yardstick_ = Control(session_.subject().goal, *control_).stored_in(session_.ledger());
        yardstick_follows_home_ = yardstick_.empty();
        baton_.announce();
    }
}

void Team::put_back(Member& member, const Lost& lost, bool& was_useful) {
    using Suspicion = Backlog::Suspicion;
    for (const space::Point& point : std::exchange(member.batch, {})) {
        const bool is_suspect = std::ranges::count(lost.suspects, session_.subject().space.config(point)) > 0;
        const Suspicion suspicion = lost.suspects.size() == 1 ? Suspicion::sole : Suspicion::shared;
        if (!backlog_.put_back(point, is_suspect ? suspicion : Suspicion::none)) {
            guilty_.push_back(point);
            was_useful = true;
        }
    }
}

void Team::leave(const MemberPointer& member) {
    members_.remove(member);
    if (member == home_) {
        home_.reset();
        yardstick_follows_home_ = yardstick_.empty();
    }
    elect_home();
}

void Team::elect_home() {
    if (!home_ && !members_.empty()) {
        home_ = members_.front();
    }
    if (home_ && home_->control && yardstick_follows_home_) {
        yardstick_ = home_->control->medians();
    }
    baton_.announce();
}

bool Team::is_free(const Member& member) const {
    const bool is_comparable = control_ ? member.control && !yardstick_.empty() : &member == home_.get();
    return is_comparable && !member.is_busy && member.batch.empty() && !member.loss;
}

Member* Team::free_member() const {
    const auto found = std::ranges::find_if(members_, [&](const MemberPointer& member) { return is_free(*member); });
    return found == members_.end() ? nullptr : found->get();
}

void Team::hand_over(Member& member, std::vector<space::Point> points) {
    if (member.control) {
        member.bench->correct_by(member.control->against(yardstick_));
    }
    member.batch = std::move(points);
    baton_.announce();
}

void Team::deal_backlog() {
    for (const space::Point& point : std::exchange(guilty_, {})) {
        measure::Runs runs(session_.subject().space.config(point), session_.lab().workloads());
        runs.add(0, measure::Fault{repo::Status::crashed, "three workers were lost while they built or ran it"});
        session_.lab().record({&runs, 1}, {});
        goes_on_ = (*listener_)({point, {}}) && goes_on_;
    }
    for (Member* member = nullptr; goes_on_ && !backlog_.is_empty() && (member = free_member()) != nullptr;) {
        std::vector<space::Point> points =
            backlog_.take(member->screening.useful_batch(std::numeric_limits<double>::max()), is_finishing_);
        if (points.empty()) {
            return;
        }
        hand_over(*member, std::move(points));
    }
}

void Team::rest_idle_members() {
    for (const MemberPointer& member : members_) {
        if (!member->is_busy) {
            member->bench->rest();
        }
    }
}

void Team::wait_until(const std::function<bool()>& condition) {
    while (true) {
        if (error_) {
            std::rethrow_exception(error_);
        }
        if (listener_ != nullptr) {
            deal_backlog();
        }
        if (condition()) {
            return;
        }
        if (members_.empty() && coming_() == 0) {
            throw RunError("no worker is left; the same command resumes");
        }
        // Until now a station has kept its turn, so that choosing its next batch disturbed nobody's timing.
        rest_idle_members();
        baton_.wait_for_news();
    }
}

void Team::on_one_device(const std::function<void()>& step) {
    for (int lost_homes = 0; lost_homes < most_homes_lost; ++lost_homes) {
        wait_until([&] { return home_ && is_free(*home_); });
        const MemberPointer home = home_;
        hand_over(*home, {});
        session_.use(home->bench);
        home->is_busy = true;
        try {
            step();
        } catch (const Lost& lost) {
            home->loss = lost;
        }
        home->is_busy = false;
        home->bench->rest();
        baton_.announce();
        if (!home->loss) {
            return;
        }
    }
    throw RunError("{} workers were lost while they measured the default or the finalists; the same command resumes",
                   most_homes_lost);
}

void Team::begin_search(std::optional<std::size_t> left) {
    const measure::Ledger& ledger = session_.ledger();
    choose_control(ledger.find(session_.default_config()));
    choose_control(ledger.front().empty() ? nullptr : ledger.front().front());
    left_ = left;
    backlog_ = {};
    goes_on_ = true;
    is_finishing_ = false;
}

void Team::close() {
    is_closed_ = true;
    baton_.announce();
}

std::size_t Team::await_room(const Listener& listener) {
    listener_ = &listener;
    wait_until([&] { return !goes_on_ || free_member() != nullptr; });
    return members_.size();
}

std::size_t Team::useful_batch(double seconds) const {
    const std::size_t wanted = free_member()->screening.useful_batch(seconds);
    // Batches shrink towards the end, so that all finish together.
    const std::size_t sharers = members_.size() + std::min(coming_(), members_.size());
    return left_ && sharers > 1 ? std::clamp<std::size_t>(*left_ / (2 * sharers), 1, wanted) : wanted;
}

void Team::evaluate(std::span<const space::Point> points, const Listener& /*listener*/) {
    if (left_) {
        *left_ -= std::min(*left_, points.size());
    }
    hand_over(*free_member(), {points.begin(), points.end()});
}

void Team::finish(const Listener& listener) {
    listener_ = &listener;
    is_finishing_ = true;
    const auto is_done = [](const MemberPointer& member) { return member->batch.empty(); };
    wait_until([&] { return std::ranges::all_of(members_, is_done) && (backlog_.is_empty() || !goes_on_); });
    listener_ = nullptr;
    rest_idle_members();
}

} // namespace paretune::cluster
