#include "programs/bodyparts/shards.hpp"

#include "programs/bodyparts/grower.hpp"
#include "programs/bodyparts/training.hpp"
#include "support/error.hpp"
#include "support/hash.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>

// A shard's file is a heading that names its forest and its place, and then every row of the level.

namespace paretune::bodyparts {

namespace {

std::string shard_file(const std::filesystem::path& file, int index, int count) {
    return fmt::format("{}.shard-{}-of-{}", file.string(), index, count);
}

std::string heading(const std::string& forest_hash, int index, int count) {
    return fmt::format("Paretune histograms {} {}/{}\n", forest_hash, index, count);
}

/// Every candidate sorts the same samples into its bins, and a parent has already counted them.
bool adds_up(const Forest& forest, const Level& level, const Batch& batch, const std::vector<std::uint32_t>& sums) {
    const int features = forest.recipe.features;
    const std::uint32_t* line = sums.data();
    for (int open = batch.first; open < batch.end; ++open) {
        const int node = level.open[open];
        for (int row = 0; row < std::popcount(level.rows[node].present); ++row) {
            std::vector<std::uint64_t> totals(features);
            for (int bin = 0; bin < bins; ++bin, line += features) {
                std::transform(totals.begin(), totals.end(), line, totals.begin(), std::plus());
            }
            const std::uint64_t known =
                level.number == 0 ? totals[0] : forest.counts[forest.nodes[node].first_count + row];
            if (std::ranges::count(totals, known) != features) {
                return false;
            }
        }
    }
    return true;
}

} // namespace

void count_shard(const std::filesystem::path& file, const Forest& forest, const Source& source, int index, int count,
                 const Tuning& tuning) {
    const Shard shard = Shard{0, forest.recipe.images}.piece(index, count);
    Crew crew(open_devices(tuning), source, shard, forest.recipe, tuning);
    const Level level(forest);
    const std::string name = shard_file(file, index, count);
    std::ofstream out(name + ".partial", std::ios::binary);
    out << heading(content_hash(encode(forest)), index, count);
    for (const Batch& batch : level.batches(crew.histograms().most_rows)) {
        if (!out) {
            break;
        }
        crew.count(level, batch);
        const std::vector<std::uint32_t> values = crew.histograms().read(batch);
        out.write(reinterpret_cast<const char*>(values.data()), std::ssize(values) * sizeof values[0]);
    }
    out.close();
    if (!out) {
        throw RunError("{}.partial: cannot write it: {}", name, std::strerror(errno));
    }
    std::filesystem::rename(name + ".partial", name);
}

void merge_shards(const std::filesystem::path& file, Forest& forest, int count, const Tuning& tuning) {
    const std::string forest_hash = content_hash(encode(forest));
    const Histograms histograms(open_devices(tuning)[0], forest.recipe, tuning);
    // Opened anew for each batch, since there may be more shards than a process may have open files.
    const auto read_rows = [&](int index, int first_row, std::vector<std::uint32_t>& into) {
        const std::string name = shard_file(file, index, count);
        const std::string expected = heading(forest_hash, index, count);
        std::ifstream in(name, std::ios::binary);
        std::string found(expected.size(), ' ');
        const char* fault = !in ? "is missing" : nullptr;
        if (in && (!in.read(found.data(), std::ssize(found)) || found != expected)) {
            fault = "is for another forest or level";
        } else if (in && !in.seekg(first_row * histograms.row_size() * sizeof into[0], std::ios::cur)
                              .read(reinterpret_cast<char*>(into.data()), std::ssize(into) * sizeof into[0])) {
            fault = "is cut short";
        }
        if (fault != nullptr) {
            throw InputError("{}: it {}; run `paretune-bodyparts count` with --shard {} --shards {}", name, fault,
                             index, count);
        }
    };
    Grower(histograms).grow(forest, [&](const Level& level, const Batch& batch) {
        std::vector<std::uint32_t> sums(batch.rows * histograms.row_size());
        std::vector<std::uint32_t> values(sums.size());
        for (int index = 0; index < count; ++index) {
            read_rows(index, batch.first_row, values);
            std::ranges::transform(sums, values, sums.begin(), std::plus());
        }
        if (!adds_up(forest, level, batch, sums)) {
            throw InputError("{}: its shards are damaged, or were counted from other images; count them all again",
                             file.string());
        }
        histograms.write(sums);
    });
    write_forest(file, forest);
    for (int index = 0; index < count; ++index) {
        std::filesystem::remove(shard_file(file, index, count));
    }
}

} // namespace paretune::bodyparts
