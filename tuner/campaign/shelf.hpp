#pragma once

#include "repo/excerpt.hpp"
#include "tuner/campaign/stored.hpp"

namespace paretune::campaign {

/// The histories that a query is about, the latest last. Each is read when it is asked for, and not before.
class Shelf {
public:
    /// Those of `stored_contexts`, or those of the subject's own result file. It refers to both.
    Shelf(const repo::Store& store, const Subject& subject, Scope scope);

    /// It refers to both.
    Shelf(std::span<const repo::History> histories, const Subject& subject);

    /// Appends the imported histories in scope that bear the subject's name, but have other parameters.
    void add_namesakes();

    /// Appends those in scope that were measured, here or by others, with another version of the subject's program.
    void add_other_versions();

    bool empty() const { return items_.empty(); }
    std::size_t size() const { return items_.size(); }
    const repo::Context& context(std::size_t place) const { return items_[place].unread.context; }

    repo::History read(std::size_t place) const;
    std::vector<repo::History> read_all() const;
    std::optional<repo::Excerpt> read_excerpt(std::size_t place) const;

    /// The places of those among these contexts that have a history.
    std::vector<std::size_t> places_of(std::span<const repo::Context> contexts) const;
    std::vector<repo::History> read(std::span<const std::size_t> places) const;

    /// The contexts for one verdict, all on one device and of one origin, which is local if any is: the subject's own
    /// inputs if the user named them, and otherwise those of the latest campaign that had the default ones, or failing
    /// that of the latest of all. The shelf must not be empty.
    std::vector<repo::Context> contexts_to_judge() const;

private:
    struct Item {
        repo::UnreadHistory unread;
        /// Unless it is in the store.
        const repo::History* held = nullptr;
    };

    void add(bool namesakes);
    void add(std::span<const repo::StoredContext> contexts);
    /// Whether an item of its origin took part in the latest trial of `item`.
    std::function<bool(const Item&)> trial_filter(const Item& item) const;

    const repo::Store* store_ = nullptr;
    const Subject& subject_;
    Scope scope_;
    std::vector<Item> items_;
};

} // namespace paretune::campaign
