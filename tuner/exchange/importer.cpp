#include "tuner/exchange/importer.hpp"

#include "repo/appender.hpp"

#include <future>

namespace paretune::exchange {
namespace {

/// One thread reads and encodes a batch while another inserts the batch before it.
class Pipeline {
public:
    explicit Pipeline(repo::Appender& appender) : appender_(appender) {}

    void take(const repo::Context& context, repo::Result& result) {
        constexpr std::size_t batch_bytes = 1 << 20;
        Place& place = places_.try_emplace(&context, places_.size()).first->second;
        if (place.set.results++ == 0) {
            place.set.context = context;
        }
        place.set.failures += result.status == repo::Status::ok ? 0 : 1;
        result.id = result_id(context, result);
        const repo::ResultRow& row = batch_.emplace_back(&place, repo::row_of(result)).second;
        bytes_ += sizeof row + row.config.size() + row.samples.size() + row.metrics.size() + row.reason.size();
        if (bytes_ > batch_bytes) {
            hand_over();
        }
    }

    std::vector<Import::Set> finish() && {
        hand_over();
        inserting_.get();
        std::vector<Import::Set> sets(places_.size());
        for (auto& [context, place] : places_) {
            sets[place.index] = std::move(place.set);
        }
        return sets;
    }

private:
    /// The inserting thread has `key` and `set.added` to itself.
    struct Place {
        std::size_t index = 0;
        Import::Set set;
        std::optional<std::int64_t> key;
    };

    void hand_over() {
        if (inserting_.valid()) {
            inserting_.get();
        }
        // Rows are freed by the thread that made them, which spares the allocator its locks.
        handed_.swap(batch_);
        inserting_ = std::async(std::launch::async, [this] {
            for (const auto& [place, row] : handed_) {
                place->key = place->key ? *place->key : appender_.place(place->set.context);
                place->set.added += appender_.add(*place->key, row) ? 1 : 0;
            }
        });
        batch_.clear();
        bytes_ = 0;
    }

    repo::Appender& appender_;
    std::map<const repo::Context*, Place> places_;
    std::vector<std::pair<Place*, repo::ResultRow>> batch_;
    std::vector<std::pair<Place*, repo::ResultRow>> handed_;
    std::size_t bytes_ = 0;
    /// Last, so that an exception waits for the thread before anything that it uses goes.
    std::future<void> inserting_;
};

} // namespace

Import import_results(repo::Store& store, const std::filesystem::path& path, const Labels& labels) {
    Import imported;
    repo::naming_failures(store.file(), "nothing of this file was added", [&] {
        // Ids are random, so every page of their index is in use all the time.
        store.database().exec("PRAGMA cache_size = -100000");
        repo::Appender appender(store);
        Pipeline pipeline(appender);
        Reading reading = stream_results(path, labels, std::bind_front(&Pipeline::take, &pipeline));
        imported = {std::move(reading), std::move(pipeline).finish()};
        for (const auto& [fingerprint, synopsis] : imported.synopses) {
            merge_synopsis(store, fingerprint, synopsis);
        }
        appender.commit();
    });
    return imported;
}

} // namespace paretune::exchange
