#include "repo/sync/session.hpp"

#include "repo/sql.hpp"
#include "repo/sync/address.hpp"
#include "support/gzip.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>

namespace paretune::sync {
namespace {

using repo::first_value;

constexpr int most_restarts = 3;

/// Two syncs at once could pair one's cursor with the other's mark. The store itself cannot serve: closing a second
/// descriptor of it would drop SQLite's locks.
class SyncLock {
public:
    SyncLock(const repo::Store& store, const ServerSettings& settings) {
        const std::string file = canonical(store.file()).string() + "-sync";
        descriptor_ = open(file.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0666);
        if (descriptor_ < 0) {
            throw RunError("{}: cannot make this lock file: {}", file, std::strerror(errno));
        }
        if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0) {
            settings.progress("waiting for another sync of this store to end");
            flock(descriptor_, LOCK_EX);
        }
    }
    ~SyncLock() { close(descriptor_); }
    SyncLock(const SyncLock&) = delete;
    SyncLock& operator=(const SyncLock&) = delete;

private:
    int descriptor_;
};

Greeting greet(Connection& connection, const std::string& url, const std::string& contributor) {
    try {
        return read_greeting(connection.get("server", {{"contributor", contributor}}));
    } catch (const Refusal& refusal) {
        throw RunError("{}: no Paretune server answers there ({}); check the address", url, refusal.what());
    }
}

} // namespace

void Session::introduce(const Identity& identity) {
    if (settings.nickname) {
        bookmarks.choose_nickname(*settings.nickname);
    }
    Profile profile{.server = greeting.server, .nickname = bookmarks.nickname().value_or(greeting.nickname)};
    const std::string invitation = greeting.objection.empty() ? "" : settings.invitation;
    if (!greeting.objection.empty() && invitation.empty()) {
        throw Refusal(status::forbidden, greeting.objection);
    }
    if (profile.nickname != greeting.nickname || !invitation.empty()) {
        profile.revision = std::min(greeting.revision, INT64_MAX - 1) + 1;
        identity.sign(profile);
        read_receipt(connection.post("profiles", {}, gzip(introduction_json(profile, invitation))));
    }
}

Receipt Session::send_retractions(const Identity& identity) {
    Receipt sum;
    for (Retraction retraction{greeting.server}; !(retraction.ids = bookmarks.unsent_retractions()).empty();) {
        identity.sign(retraction);
        const Receipt receipt =
            read_receipt(connection.post("retractions", {{"mark", bookmarks.mark()}}, gzip(to_json(retraction))));
        bookmarks.note_retracted(retraction.ids, receipt.mark);
        sum.changed += receipt.changed;
        sum.foreign += receipt.foreign;
        settings.progress("");
    }
    return sum;
}

std::vector<std::string> Session::contributions(const Identity& identity, const std::string& program) {
    std::vector<std::string> ids;
    for (Contributions page{.more = true}; page.more;) {
        const std::int64_t after = page.position;
        page = read_contributions(connection.get(
            "contributions",
            {{"contributor", identity.contributor()}, {"program", program}, {"after", std::to_string(after)}}));
        if (page.more && (page.position <= after || page.ids.empty())) {
            throw Refusal(status::malformed, "its list of results goes round in a circle");
        }
        ids.insert(ids.end(), page.ids.begin(), page.ids.end());
    }
    return ids;
}

void in_session(repo::Store& store, const ServerSettings& settings, const std::string& contributor,
                const std::function<void(Session&)>& job) {
    const std::string url = plain_url(settings.url);
    Connection connection(settings);
    const SyncLock lock(store, settings);
    repo::naming_failures(store.file(), "nothing is lost, and the same command resumes", [&] {
        for (int restarts = 0;; ++restarts) {
            const Greeting greeting = greet(connection, url, contributor);
            if (first_value<std::string>(store.database(), "SELECT token FROM log LIMIT 1") == greeting.server) {
                throw InputError("{}: this is the server's own store; name another with --store",
                                 store.file().string());
            }
            Session session{store, settings, connection, greeting, {store, url, greeting.server}};
            try {
                if (const std::string mark = session.bookmarks.mark(); !mark.empty() && mark != greeting.mark) {
                    connection.get("server", {{"mark", mark}});
                }
                return job(session);
            } catch (const Refusal& refusal) {
                if (refusal.status != status::restored || restarts == most_restarts) {
                    throw RunError("{}: {}", url, refusal.what());
                }
                session.bookmarks.start_over();
                settings.progress("the server was restored from a backup, or replaced; pushes and pulls start over, so "
                                  "that it gets back what it lost");
            }
        }
    });
}

} // namespace paretune::sync
