#pragma once

#include "tuner/exchange/collector.hpp"

// One reader for each format. Those of JSON files take the file's head and give the reader of its long list's entries.
// All throw InputError.

namespace paretune::exchange {

EntryReader kernel_tuner_reader(const Value& head, Collector& collector);
EntryReader t4_reader(const Value& head, Collector& collector);
EntryReader ktt_reader(const Value& head, Collector& collector);
EntryReader clblast_reader(const Value& head, Collector& collector);

/// The elements of `results --json`, of `export --format json` and of a bundle's results.
EntryReader own_json_reader(Collector& collector, std::vector<std::pair<std::string, bool>> objectives = {});

void read_csv_results(Collector& collector);
void read_ck_results(Collector& collector);
void read_bundle_results(Collector& collector);

/// Kernel Tuner's problem size, a number or a list, as the sizes problem_size or problem_size_x and so on.
Bindings problem_sizes(const Value& problem_size);

/// For a result that states no time: the mean of its samples, or else its benchmark_time.
void find_time(repo::Result& result, Collector& collector);

/// Every member of an object.
Bindings bindings_in(const Value& object);

} // namespace paretune::exchange
