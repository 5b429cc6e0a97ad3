#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace paretune::datasets {

/// Takes a row's cells and the line on which it ends, and says whether to go on.
using RowReader = std::function<bool(std::span<const std::string> cells, std::size_t line)>;

/// Splits CSV text into rows. Cells are trimmed, empty ones at a row's end are dropped, and so are empty rows.
/// Several spaces count as one separator. Throws InputError, without a file's name, for a row of over 16 MiB.
void read_rows(std::string_view text, char separator, const RowReader& reader);

} // namespace paretune::datasets
