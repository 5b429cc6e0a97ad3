#include "repo/synopsis.hpp"

#include "repo/rows.hpp"
#include "repo/store.hpp"
#include "support/hash.hpp"
#include "support/json.hpp"

#include <algorithm>
#include <unordered_set>

namespace paretune::repo {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Synopsis, kernel, order, values, metrics, objectives)

void Synopsis::add(const Result& result) {
    // Results nearly always have the same names as those before them, so nothing needs looking up.
    auto parameter = values.begin();
    for (const auto& [name, value] : result.config) {
        if (parameter == values.end() || parameter->first != name) {
            parameter = values.try_emplace(name).first;
            if (std::ranges::count(order, name) == 0) {
                order.push_back(name);
            }
        }
        (parameter++)->second.insert(value);
    }
    auto metric = metrics.begin();
    for (const auto& measured : result.metrics) {
        metric = std::next(metric != metrics.end() && *metric == measured.first ? metric
                                                                                : metrics.insert(measured.first).first);
    }
}

void Synopsis::merge(const Synopsis& later) {
    for (const std::string& name : later.order) {
        if (!values.contains(name)) {
            order.push_back(name);
        }
        values[name].insert(later.values.at(name).begin(), later.values.at(name).end());
    }
    metrics.insert(later.metrics.begin(), later.metrics.end());
    kernel = later.kernel.empty() ? kernel : later.kernel;
    objectives = later.objectives.empty() ? objectives : later.objectives;
}

std::string imported_fingerprint(std::string_view program, std::vector<std::string> parameters) {
    std::ranges::sort(parameters);
    return content_hash(dump(Json::array({"imported", program, parameters})));
}

Synopsis synopsis_from_results(const Store& store, const std::string& fingerprint, Reach reach) {
    Synopsis synopsis;
    const auto add_results = [&](std::string_view source) {
        SQLite::Statement row(store.database(), fmt::format("SELECT config, metrics FROM {}", source));
        for (with(row, fingerprint); row.executeStep();) {
            synopsis.add({.config = bindings_in(text_in(row, 0)), .metrics = metrics_in(text_in(row, 1))});
        }
    };
    naming_failures(store.file(), read_remedy, [&] {
        if (reach == Reach::all) {
            return add_results("contexts CROSS JOIN results USING (context) WHERE fingerprint = ?");
        }
        add_results("(SELECT context AS one FROM contexts WHERE fingerprint = ? LIMIT 50) CROSS JOIN results "
                    "ON sequence IN (SELECT sequence FROM results WHERE context = one LIMIT 10)");
        // In the order of their keys, contexts are read from the index without a jump.
        SQLite::Statement row(store.database(),
                              "SELECT config FROM results INDEXED BY results_in_trials WHERE trial != '' "
                              "AND context IN (SELECT context FROM contexts WHERE fingerprint = ?)");
        std::unordered_set<std::string> seen;
        for (with(row, fingerprint); row.executeStep();) {
            if (const auto [config, is_new] = seen.insert(row.getColumn(0).getString()); is_new) {
                synopsis.add({.config = bindings_in(*config)});
            }
        }
    });
    return synopsis;
}

std::optional<Synopsis> stored_synopsis(const Store& store, const std::string& fingerprint) {
    std::optional<Synopsis> synopsis;
    naming_failures(store.file(), read_remedy, [&] {
        SQLite::Statement row(store.database(), "SELECT synopsis FROM synopses WHERE fingerprint = ?");
        row.bind(1, fingerprint);
        if (row.executeStep()) {
            synopsis = Json::parse(row.getColumn(0).getText()).get<Synopsis>();
        }
    });
    return synopsis;
}

void merge_synopsis(Store& store, const std::string& fingerprint, const Synopsis& synopsis) {
    Synopsis merged = stored_synopsis(store, fingerprint).value_or(Synopsis());
    merged.merge(synopsis);
    naming_failures(store.file(), read_remedy, [&] {
        SQLite::Statement row(store.database(), "INSERT OR REPLACE INTO synopses VALUES (?, ?)");
        row.bind(1, fingerprint);
        row.bind(2, dump(merged));
        row.exec();
    });
}

} // namespace paretune::repo
