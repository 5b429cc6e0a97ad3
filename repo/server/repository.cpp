#include "repo/server/repository.hpp"

#include "repo/server/log.hpp"
#include "repo/sql.hpp"
#include "repo/sync/checks.hpp"
#include "support/hash.hpp"

namespace paretune::server {
namespace {

using repo::execute;
using repo::first_value;
using sync::Holdings;
using sync::Refusal;

bool is_invited(SQLite::Database& database, const std::string& contributor) {
    return first_value<bool>(database, "SELECT 1 FROM invitations WHERE source = ?", contributor);
}

std::string objection(SQLite::Database& database, Access access, const std::string& contributor) {
    if (first_value<bool>(database, "SELECT is_banned FROM members WHERE source = ?", contributor)) {
        return "this contributor is banned here, and their results have been removed; ask the server's operator";
    }
    if (access == Access::invited && !is_invited(database, contributor)) {
        return "only invited contributors may send results here; ask the operator for a code, and give it once with "
               "--invitation CODE";
    }
    return "";
}

} // namespace

sync::Greeting greeting(const repo::Store& store, Access access, const std::string& contributor) {
    SQLite::Database& database = store.database();
    const Log log(store);
    return {
        .server = log.server_id(),
        .mark = log.mark(),
        .time = sync::time_now(),
        .objection = objection(database, access, contributor),
        .nickname =
            first_value<std::string>(database, "SELECT nickname FROM contributors WHERE source = ?", contributor),
        .revision = first_value<std::int64_t>(database, "SELECT revision FROM members WHERE source = ?", contributor),
        .pardons = first_value<std::int64_t>(database, "SELECT pardons FROM members WHERE source = ?", contributor)};
}

Repository::Repository(repo::Store& store, Access access) : store_(store), access_(access) {
    // A receipt must outlast a power cut.
    store.database().exec("PRAGMA synchronous = FULL");
    sync::expect_many_results(store);
    Log(store).start();
}

void Repository::admit(const std::string& contributor) {
    if (const std::string reason = objection(store_.database(), access_, contributor); !reason.empty()) {
        throw Refusal(sync::status::forbidden, reason);
    }
    execute(store_.database(), "INSERT OR IGNORE INTO members (source) VALUES (?)", contributor);
}

sync::Receipt Repository::upload(const std::vector<sync::Batch>& batches) {
    const std::scoped_lock lock(turn_);
    Holdings holdings(store_, Holdings::own);
    admit(batches.front().contributor);
    Log log(store_);
    sync::Receipt receipt;
    for (const sync::Batch& batch : batches) {
        const Holdings::Tally added = holdings.add(batch);
        if (added.changed > 0) {
            log.append(batch, added);
        }
        receipt.changed += added.changed;
        receipt.foreign += added.foreign;
    }
    if (receipt.changed > 0) {
        holdings.commit();
    }
    receipt.mark = log.mark();
    return receipt;
}

sync::Receipt Repository::retract(const sync::Retraction& retraction) {
    const std::scoped_lock lock(turn_);
    Holdings holdings(store_, Holdings::own);
    admit(retraction.contributor);
    Log log(store_);
    const Holdings::Tally withdrawn = holdings.withdraw(retraction);
    if (withdrawn.is_news) {
        log.append(retraction);
        holdings.commit();
    }
    return {log.mark(), withdrawn.changed, withdrawn.foreign};
}

sync::Receipt Repository::introduce(const sync::Introduction& introduction) {
    const auto& [profile, invitation] = introduction;
    const std::scoped_lock lock(turn_);
    SQLite::Database& database = store_.database();
    Holdings holdings(store_, Holdings::own);
    if (access_ == Access::invited && !invitation.empty() && !is_invited(database, profile.contributor) &&
        execute(database, "UPDATE invitations SET source = ? WHERE hash = ? AND source IS NULL", profile.contributor,
                content_hash(invitation)) == 0) {
        throw Refusal(sync::status::forbidden,
                      "the invitation is unknown or has been used; ask the operator for another");
    }
    admit(profile.contributor);
    Log log(store_);
    if (execute(database, "UPDATE members SET revision = ?1 WHERE source = ?2 AND revision < ?1", profile.revision,
                profile.contributor) > 0) {
        holdings.set_nickname(profile.contributor, profile.nickname);
        log.append(profile);
    }
    holdings.commit();
    return {log.mark()};
}

} // namespace paretune::server
