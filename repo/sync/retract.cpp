#include "repo/sync/checks.hpp"
#include "repo/sync/holdings.hpp"
#include "repo/sync/session.hpp"

#include <algorithm>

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

/// Finds whole ids in the store, or else among the contributor's on the server, whose list may be long.
class IdFinder {
public:
    IdFinder(Session& session, const Identity& identity) : session_(session), identity_(identity) {}

    std::string operator()(const std::string& start) {
        if (start.size() < shortest_id || !is_hex(start)) {
            throw InputError("\"{}\" is not a result's id; give at least {} of its digits", start, shortest_id);
        }
        const std::optional<repo::History> stored = session_.store.find(start);
        if (stored && stored->context.origin.is_local()) {
            return stored->results.front().id;
        }
        if (!on_server_) {
            on_server_ = session_.contributions(identity_, "");
            std::ranges::sort(*on_server_);
        }
        const auto first = std::ranges::lower_bound(*on_server_, start);
        const auto matches = std::ranges::lower_bound(*on_server_, start + "g") - first;
        if (matches > 1) {
            throw InputError("several results have an id that starts with \"{}\"; give more of it", start);
        }
        if (matches == 0) {
            throw InputError("{}: {}; only one's own results can be retracted", start,
                             stored ? "you did not measure this result"
                                    : "you have no such result, here or on the server");
        }
        return *first;
    }

private:
    Session& session_;
    const Identity& identity_;
    std::optional<std::vector<std::string>> on_server_;
};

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
        std::vector<std::string> whole;
        std::ranges::transform(ids, std::back_inserter(whole), IdFinder(session, identity));
        session.bookmarks.retract(whole);
        removed = send(session, identity);
    });
    return removed;
}

std::size_t Client::retract_programs(const Programs& programs) {
    const Identity identity = own_identity();
    std::size_t removed = 0;
    in_session(store_, settings_, identity.contributor(), [&](Session& session) {
        expect_many_results(store_);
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
