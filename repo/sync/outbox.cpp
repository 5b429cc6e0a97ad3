#include "repo/sync/outbox.hpp"

#include "repo/sql.hpp"
#include "repo/sync/checks.hpp"
#include "repo/sync/reader.hpp"

namespace paretune::sync {

using repo::first_value;
using repo::with;

std::string Outbox::objection(const repo::Context& context) const {
    try {
        check_context(context);
        rules_.privacy.check(context);
        return "";
    } catch (const Refusal& refusal) {
        return refusal.what();
    }
}

std::string Outbox::objection(const repo::Context& context, const repo::ResultRow& row) const {
    if (const auto flaw = rules_.flaws.find(row.id); flaw != rules_.flaws.end()) {
        return "the server refuses them: " + flaw->second;
    }
    try {
        rules_.privacy.check(reread(context, row, time_now()));
        return "";
    } catch (const Refusal& refusal) {
        return refusal.what();
    }
}

Batch Outbox::take_batch(Parcel& parcel, std::size_t& bytes) {
    Cursor& cursor = cursors_.front();
    SQLite::Statement place(
        database_, fmt::format("SELECT {} FROM contexts LEFT JOIN contributors USING (source) WHERE context = ?",
                               repo::context_columns));
    with(place, cursor.context).executeStep();
    Batch batch{.contributor = "(the key that the first push makes)", .context = repo::context_in(place, 0)};
    batch.context.dataset = public_label(batch.context.dataset);
    const std::string against_all = objection(batch.context);

    SQLite::Statement next(database_,
                           fmt::format("SELECT sequence, {} FROM results WHERE context = ?1 AND sequence > ?2 AND NOT "
                                       "EXISTS (SELECT 1 FROM retracted WHERE server = ?3 AND id = results.id) "
                                       "ORDER BY sequence",
                                       repo::result_columns));
    with(next, cursor.context, cursor.sequence, server_);
    while (bytes < rules_.parcel_size && batch.rows.size() < most_ids && next.executeStep()) {
        cursor.sequence = next.getColumn(0).getInt64();
        repo::ResultRow row = repo::row_in(next, 1);
        const std::string reason = against_all.empty() ? objection(batch.context, row) : against_all;
        if (reason.empty()) {
            bytes += size_of(row);
            batch.rows.push_back(std::move(row));
        } else {
            ++parcel.held_back[reason];
        }
    }
    if (next.isDone()) {
        // The last ones may have been retracted. `place` still holds the snapshot, so none has been added since.
        cursor.sequence =
            first_value<std::int64_t>(database_, "SELECT max(sequence) FROM results WHERE context = ?", cursor.context);
    }
    parcel.cursors.push_back(cursor);
    if (next.isDone()) {
        cursors_.pop_front();
    }
    return batch;
}

Parcel Outbox::take() {
    Parcel parcel;
    std::vector<Batch> batches;
    for (std::size_t bytes = 0; !cursors_.empty() && bytes < rules_.parcel_size && batches.size() < most_batches;) {
        Batch batch = take_batch(parcel, bytes);
        if (batch.rows.empty()) {
            continue;
        }
        if (rules_.identity) {
            rules_.identity->sign(batch);
        }
        constexpr std::size_t usual_heading = 1000;
        bytes += usual_heading;
        parcel.results += batch.rows.size();
        batches.push_back(std::move(batch));
    }
    parcel.json = upload_json(batches);
    return parcel;
}

} // namespace paretune::sync
