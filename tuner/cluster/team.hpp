#pragma once

#include "tuner/cluster/backlog.hpp"
#include "tuner/cluster/member.hpp"

#include <exception>
#include <list>

namespace paretune::cluster {

/// The stations of one platform, which share a search. Each is served by a thread of its own, and another thread runs
/// the campaign. One member is the home, where the default is measured and the finalists are confirmed.
class Team final : public measure::Evaluator {
public:
    /// `coming` says how many stations may yet arrive.
    Team(Baton& baton, campaign::Session& session, std::function<std::size_t()> coming)
        : baton_(baton), session_(session), coming_(std::move(coming)) {}

    /// Keeps the station at work until the team is closed. Sets `was_useful` once it has settled a configuration.
    /// Throws Lost, after putting back what it had.
    void serve(std::shared_ptr<RemoteBench> bench, bool& was_useful);

    /// See `campaign::Crew`. These and the evaluator's calls throw RunError if no station is left.
    void on_one_device(const std::function<void()>& step);
    void begin_search(std::optional<std::size_t> left);

    void close();

    /// The most that were at work together.
    std::size_t most_members() const { return most_members_; }

    std::size_t await_room(const Listener& listener) override;
    std::size_t useful_batch(double seconds) const override;
    void evaluate(std::span<const space::Point> points, const Listener& listener) override;
    void finish(const Listener& listener) override;

private:
    using MemberPointer = std::shared_ptr<Member>;

    void work(Member& member, bool& was_useful);
    void screen_batch(Member& member, bool& was_useful);
    void run_control(Member& member);
    void choose_control(const measure::Entry* entry);
    void put_back(Member& member, const Lost& lost, bool& was_useful);
    void leave(const MemberPointer& member);
    void elect_home();
    bool is_free(const Member& member) const;
    Member* free_member() const;
    void hand_over(Member& member, std::vector<space::Point> points);
    void deal_backlog();
    void rest_idle_members();
    /// In the campaign's thread.
    void wait_until(const std::function<bool()>& condition);

    Baton& baton_;
    campaign::Session& session_;
    std::function<std::size_t()> coming_;
    std::list<MemberPointer> members_;
    MemberPointer home_;
    std::size_t most_members_ = 0;
    /// The default, or else the first configuration that ran. Until there is one, only the home works.
    std::optional<Bindings> control_;
    Yardstick yardstick_;
    /// False once the yardstick is fixed, by an earlier campaign or by the loss of the home.
    bool yardstick_follows_home_ = true;
    Backlog backlog_;
    std::vector<space::Point> guilty_;
    std::optional<std::size_t> left_;
    /// Set while the loop runs.
    const Listener* listener_ = nullptr;
    bool goes_on_ = true;
    bool is_finishing_ = false;
    bool is_closed_ = false;
    /// What a member's thread met, for the campaign's thread to throw.
    std::exception_ptr error_;
};

} // namespace paretune::cluster
