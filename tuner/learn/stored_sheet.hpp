#pragma once

#include "tuner/campaign/subject.hpp"
#include "tuner/learn/sheet.hpp"

namespace paretune::learn {

/// What the sheet calls the device of each history: the name that all drivers share, unless that would stand for two
/// devices with different numbers of compute units.
std::vector<std::string> device_labels(std::span<const repo::History> histories);

/// `name`, with underscores added while the program has a parameter or a size that is called so.
std::string free_name(const program::Program& program, std::string name);

/// The standing results as a sheet, with the program's constraints as its rules. Of several histories with one device
/// and one set of inputs the latest counts, and local ones before others. `described` has further features for some
/// datasets, by hash; one that all have becomes a column.
Sheet stored_sheet(const campaign::Subject& subject, std::span<const repo::History> histories, const Question& question,
                   const std::map<std::string, Metrics>& described = {});

} // namespace paretune::learn
