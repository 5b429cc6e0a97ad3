#include "repo/sync/address.hpp"
#include "repo/sync/outbox.hpp"
#include "repo/sync/session.hpp"
#include "support/gzip.hpp"

#include <algorithm>
#include <future>

namespace paretune::sync {
namespace {

constexpr std::size_t least_parcel = 16 << 10;

void add_up(PushReport& report, const Parcel& parcel, std::size_t added) {
    report.pushed += std::min(added, parcel.results);
    report.known += parcel.results - std::min(added, parcel.results);
    for (const auto& [reason, count] : parcel.held_back) {
        report.held_back[reason] += count;
    }
}

/// Each upload is packed while the server works on the one before.
void send_all(Session& session, Outbox outbox, PushReport& report) {
    Parcel parcel = outbox.take();
    std::string body = gzip(parcel.json);
    while (!parcel.cursors.empty()) {
        const std::string mark = session.bookmarks.mark();
        auto sent = std::async(std::launch::async, [&] {
            return parcel.results == 0 ? Receipt{mark}
                                       : read_receipt(session.connection.post("uploads", {{"mark", mark}}, body));
        });
        Parcel next = outbox.take();
        std::string next_body = gzip(next.json);
        const Receipt receipt = sent.get();
        session.bookmarks.note_pushed(parcel.cursors, receipt.mark);
        add_up(report, parcel, receipt.changed);
        session.settings.progress("");
        parcel = std::move(next);
        body = std::move(next_body);
    }
}

/// Whether the rules could be changed so that another try gets further.
bool adapt(Outbox::Rules& rules, const Refusal& refusal) {
    if (refusal.status == status::too_large) {
        // A proxy may have a lower limit than the server.
        rules.parcel_size /= 2;
        return rules.parcel_size >= least_parcel;
    }
    const std::size_t known = rules.flaws.size();
    for (const auto& [id, reason] : refusal.flaws) {
        rules.flaws.emplace(id, reason);
    }
    return refusal.status == status::impossible && rules.flaws.size() > known;
}

std::vector<Cursor> unpushed(const Bookmarks& bookmarks, const Programs& programs, const std::string& fingerprint) {
    std::vector<Cursor> all;
    for (const std::string& program : each_of(programs)) {
        std::ranges::copy(bookmarks.unpushed(program, fingerprint), std::back_inserter(all));
    }
    return all;
}

} // namespace

PushReport Client::push(const Programs& programs) {
    return push(programs, "");
}

PushReport Client::push_version(const std::string& program, const std::string& fingerprint) {
    return push({program}, fingerprint);
}

PushReport Client::push(const Programs& programs, const std::string& fingerprint) {
    Outbox::Rules rules{{own_names(), settings_.allowed}, Identity::load_or_make(default_key_file())};
    PushReport report{rules.identity->contributor()};
    in_session(store_, settings_, report.contributor, [&](Session& session) {
        Bookmarks& bookmarks = session.bookmarks;
        session.introduce(*rules.identity);
        session.send_retractions(*rules.identity);
        bookmarks.note_pardons(session.greeting.pardons);
        for (const std::string& program : settings_.again ? each_of(programs) : Programs()) {
            bookmarks.push_again(program);
        }
        for (;;) {
            try {
                return send_all(
                    session, {store_, bookmarks.server(), unpushed(bookmarks, programs, fingerprint), rules}, report);
            } catch (const Refusal& refusal) {
                if (!adapt(rules, refusal)) {
                    throw;
                }
            }
        }
    });
    return report;
}

PushReport Client::preview(const Programs& programs, const std::function<void(std::string_view json)>& show) const {
    const Outbox::Rules rules{{own_names(), settings_.allowed}, Identity::load(default_key_file())};
    PushReport report{rules.identity ? rules.identity->contributor() : ""};
    repo::naming_failures(store_.file(), repo::read_remedy, [&] {
        const Bookmarks bookmarks(store_, settings_.url.empty() ? "" : plain_url(settings_.url));
        const Bookmarks from_the_start(store_, "");
        Outbox outbox(store_, bookmarks.server(), unpushed(settings_.again ? from_the_start : bookmarks, programs, ""),
                      rules);
        for (Parcel parcel; !(parcel = outbox.take()).cursors.empty();) {
            if (parcel.results > 0) {
                show(parcel.json);
            }
            add_up(report, parcel, parcel.results);
        }
    });
    return report;
}

} // namespace paretune::sync
