#pragma once

#include "programs/bodyparts/engine.hpp"
#include "programs/bodyparts/forest.hpp"
#include "programs/bodyparts/source.hpp"

// A level spread over processes that share a folder. Each counts a shard of the images into a file beside the forest's,
// and then one merges the files. All of them work a batch at a time, so memory stays bounded.

namespace paretune::bodyparts {

/// Writes the histograms of the forest's next level for shard `index` of `count`.
void count_shard(const std::filesystem::path& file, const Forest& forest, const Source& source, int index, int count,
                 const Tuning& tuning);

/// Grows the next level from the shards' files, saves the forest and removes them. Throws InputError, naming the
/// shard, if one is missing, damaged, or for another forest or level.
void merge_shards(const std::filesystem::path& file, Forest& forest, int count, const Tuning& tuning);

} // namespace paretune::bodyparts
