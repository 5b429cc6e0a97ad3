#include "repo/sync/checks.hpp"
#include "repo/sync/session.hpp"

#include <algorithm>
#include <set>

namespace paretune::sync {
namespace {

constexpr std::size_t shortest_id = 6;

Identity own_identity() {
    const std::filesystem::path file = default_key_file();
    if (std::optional<Identity> identity = Identity::load(file)) {
        return *identity;
    }
    throw InputError("{}: there is no key here, so this account has pushed nothing; only the key that signed a result "
                     "can retract it",
                     file.string());
}

/// `on_server` is sorted.
std::string whole_id(const std::string& start, const repo::Store& store, const std::vector<std::string>& on_server) {
    if (start.size() < shortest_id || !is_hex(start)) {
        throw InputError("\"{}\" is not a result's id; give at least {} of its digits", start, shortest_id);
    }
    std::set<std::string> matches(std::ranges::lower_bound(on_server, start),
                                  std::ranges::lower_bound(on_server, start + "g"));
    const std::optional<repo::History> stored = store.find(start);
    if (stored && stored->context.origin.is_local()) {
        matches.insert(stored->results.front().id);
    }
    if (matches.size() > 1) {
        throw InputError("several results have an id that starts with \"{}\"; give more of it", start);
    }
    if (matches.empty()) {
        throw InputError("{}: {}; only one's own results can be retracted", start,
                         stored ? "you did not measure this result" : "you have no such result, here or on the server");
    }
    return *matches.begin();
}

std::size_t send(Session& session, const Identity& identity) {
    const Receipt receipt = session.send_retractions(identity);
    if (receipt.foreign > 0) {
        throw RunError(
            "retracted {}, but {} stay on the server, because another key pushed them; retract them with that "
            "key as {}",
            receipt.changed, receipt.foreign, default_key_file().string());
    }
    return receipt.changed;
}

} // namespace

std::size_t Client::retract_results(const std::vector<std::string>& ids) {
    const Identity identity = own_identity();
    std::size_t removed = 0;
    in_session(store_, settings_, identity.contributor(), [&](Session& session) {
        std::vector<std::string> on_server = session.contributions(identity, "");
        std::ranges::sort(on_server);
        std::vector<std::string> whole;
        std::ranges::transform(ids, std::back_inserter(whole),
                               [&](const std::string& id) { return whole_id(id, store_, on_server); });
        session.bookmarks.retract(whole);
        removed = send(session, identity);
    });
    return removed;
}

std::size_t Client::retract_programs(const Programs& programs) {
    const Identity identity = own_identity();
    std::size_t removed = 0;
    in_session(store_, settings_, identity.contributor(), [&](Session& session) {
        for (const std::string& program : each_of(programs)) {
            session.bookmarks.retract_pushed(program);
            session.bookmarks.retract(session.contributions(identity, program));
        }
        if (programs.empty() && !session.greeting.nickname.empty()) {
            session.bookmarks.choose_nickname("");
            session.introduce(identity);
        }
        removed = send(session, identity);
    });
    return removed;
}

} // namespace paretune::sync
