#include "repo/sync/checks.hpp"
#include "repo/sync/holdings.hpp"
#include "repo/sync/reader.hpp"
#include "repo/sync/session.hpp"

#include <future>

namespace paretune::sync {
namespace {

void apply_changes(const Changes& changes, const std::string& program, Holdings& holdings, PullReport& report) {
    for (const auto& change : changes.accepted) {
        if (const auto* batch = std::get_if<Batch>(&change)) {
            if (program.empty() || batch->context.program == program) {
                report.pulled += holdings.add(*batch).changed;
            }
        } else if (const auto* retraction = std::get_if<Retraction>(&change)) {
            report.removed += holdings.withdraw(*retraction).changed;
        } else if (const auto* profile = std::get_if<Profile>(&change)) {
            holdings.set_nickname(profile->contributor, profile->nickname);
        } else {
            report.removed += holdings.remove_contributor(std::get<Ban>(change).contributor);
        }
    }
    for (const auto& [reason, count] : changes.refused) {
        report.refused[reason] += count;
    }
}

/// Each page is fetched and checked while the one before is stored.
void pull_program(Session& session, const std::string& program, PullReport& report) {
    const auto fetch = [&](std::int64_t after, const std::string& mark) {
        // The server judged dates by its own clock, and ours may be behind.
        Changes changes = read_changes(
            session.connection.get("changes", {{"after", std::to_string(after)}, {"program", program}, {"mark", mark}}),
            session.greeting.server, std::max(time_now(), session.greeting.time));
        const bool is_stuck = changes.position == after || (changes.accepted.empty() && changes.refused.empty());
        if (changes.position < after || (changes.more && is_stuck)) {
            throw Refusal(status::malformed, "its list of changes goes round in a circle");
        }
        return changes;
    };
    const std::int64_t start = session.bookmarks.pulled_until(program);
    for (Changes page = fetch(start, session.bookmarks.mark()); page.position != start;) {
        std::future<Changes> next;
        if (page.more) {
            next = std::async(std::launch::async, fetch, page.position, page.mark);
        }
        Holdings holdings(session.store, session.bookmarks.server());
        apply_changes(page, program, holdings, report);
        session.bookmarks.note_pulled(program, page.position, page.mark);
        holdings.commit();
        session.settings.progress("");
        if (!page.more) {
            break;
        }
        page = next.get();
    }
}

/// A restored server shows withdrawn results again, and that should not wait for the user's next push.
void repeat_lost_retractions(Session& session) {
    if (session.bookmarks.unsent_retractions().empty()) {
        return;
    }
    try {
        if (const std::optional<Identity> identity = Identity::load(default_key_file())) {
            session.send_retractions(*identity);
        }
    } catch (const Refusal& refusal) {
        if (refusal.status != status::forbidden) {
            throw;
        }
        session.settings.progress(fmt::format("some retractions are still to be sent: {}", refusal.what()));
    }
}

} // namespace

PullReport Client::pull(const Programs& programs) {
    PullReport report;
    in_session(store_, settings_, "", [&](Session& session) {
        expect_many_results(store_);
        repeat_lost_retractions(session);
        for (const std::string& program : each_of(programs)) {
            if (settings_.again) {
                session.bookmarks.pull_again(program);
            }
            pull_program(session, program, report);
        }
    });
    return report;
}

} // namespace paretune::sync
