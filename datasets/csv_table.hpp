#pragma once

#include "datasets/table.hpp"

namespace paretune::datasets {

/// Parses the text once, into a temporary file of doubles. Throws InputError, without the file's name.
Table read_csv_table(std::string name, const MappedFile& file, const TableChoice& choice);

} // namespace paretune::datasets
