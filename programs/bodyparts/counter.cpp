#include "programs/bodyparts/counter.hpp"

#include "support/error.hpp"
#include "support/stopwatch.hpp"

#include <algorithm>
#include <numeric>

namespace paretune::bodyparts {

namespace {

constexpr std::size_t most_chunk_bytes = std::size_t{128} << 20;
/// On the device and the host together, for a sample that is kept.
constexpr std::size_t sample_bytes = 25;

} // namespace

Counter::Counter(const host::Device& device, const Source& source, Shard shard, const Recipe& recipe,
                 const Tuning& tuning)
    : source_(source), shard_(shard), recipe_(recipe), histograms_(device, recipe, tuning),
      sorts_(tuning.counting == "auto" ? device.is_cpu() : tuning.counting == "sorted") {
    const std::size_t samples = static_cast<std::size_t>(recipe.trees) * recipe.samples;
    const std::size_t image_bytes = sizeof(cl_ushort) * source.width * source.height + samples * sample_bytes;
    const auto fitting = static_cast<int>(most_chunk_bytes / (image_bytes + samples * recipe.features));
    chunk_images_ = std::max(std::min({tuning.chunk, fitting, shard.end - shard.first}), 1);
    const std::size_t room = std::min<std::size_t>(static_cast<std::size_t>(tuning.image_memory) << 20,
                                                   device.info<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE) / 2);
    most_kept_ = room / (image_bytes * chunk_images_);

    host_entries_.resize(chunk_images_ * samples);
    entries_ = device.buffer(host_entries_.size() * sizeof(cl_int2));
    starts_ = device.buffer((histograms_.most_rows + 1) * sizeof(cl_int));
    sorted_ = device.buffer(sorts_ ? host_entries_.size() * recipe.features : 0, "lower --samples or --features");

    // A driver may finish compiling at the first launch, which is no part of training.
    const Level level(plant_forest(recipe, "", 1));
    send(level);
    Chunk empty = load({});
    route(empty, level);
    add(empty, {}, true);
    device.finish();
    level_ = -1;
}

void Counter::send(const Level& level) {
    std::vector<cl_int> lines;
    for (const std::vector<Candidate>& tree : level.candidates) {
        for (int line = 0; line <= bins; ++line) {
            for (const Candidate& candidate : tree) {
                lines.push_back(line >= 2 ? candidate.thresholds[line - 2]
                                          : std::bit_cast<cl_int>(line == 0 ? candidate.first : candidate.second));
            }
        }
    }
    candidates_ = device_.upload(lines);
    tests_ = device_.upload(level.tests);
    level_ = level.number;
}

Counter::Chunk Counter::load(Shard images) {
    device_.finish();
    const Stopwatch watch;
    const int pixels = source_.width * source_.height;
    std::vector<cl_ushort> depths(static_cast<std::size_t>(images.end - images.first) * pixels);
    std::vector<std::vector<Sample>> drawn(images.end - images.first);
    load_frames(source_, images.first, images.end, [&](int number, const Frame& frame) {
        std::ranges::copy(frame.depths, &depths[static_cast<std::size_t>(number - images.first) * pixels]);
        drawn[number - images.first] = draw_samples(recipe_, number, frame);
    });

    Chunk chunk;
    std::vector<cl_int4> samples;
    std::vector<cl_int> roots;
    const int focal = scaled_focal_length(source_.width);
    for (int image = 0; image < std::ssize(drawn); ++image) {
        for (const auto& [x, y, part, tree] : drawn[image]) {
            const int depth = depths[image * pixels + y * source_.width + x];
            samples.push_back({{x | y << 16, image * pixels, depth | tree << 16, focal / std::max(depth, nearest)}});
            roots.push_back(tree);
            chunk.parts.push_back(static_cast<std::uint8_t>(part));
        }
    }
    samples.resize(host::round_up(samples.size(), histograms_.engine.lanes));
    roots.resize(samples.size());
    chunk.depths = device_.upload(depths);
    chunk.samples = device_.upload(samples);
    chunk.reached = device_.upload(roots);
    load_time_ += watch.seconds();
    return chunk;
}

void Counter::route(Chunk& chunk, const Level& level) const {
    const std::size_t count = chunk.parts.size();
    device_.run(route_, count / histograms_.engine.lanes + 1, histograms_.group, chunk.depths, size_, chunk.samples,
                static_cast<cl_int>(count), tests_, chunk.reached);
    chunk.rows.resize(count);
    device_.read(chunk.reached, chunk.rows.data(), count * sizeof(cl_int));
    for (std::size_t sample = 0; sample < count; ++sample) {
        const auto [first, present] = level.rows[chunk.rows[sample]];
        const std::uint32_t own = 1U << chunk.parts[sample];
        if (present != 0 && (present & own) == 0) {
            throw InputError("{}: its images have changed since the forest's last level; train a new forest",
                             source_.name);
        }
        chunk.rows[sample] = present == 0 ? -1 : first + std::popcount(present & (own - 1));
    }
    chunk.level = level.number;
}

void Counter::add(const Chunk& chunk, const Batch& batch, bool is_first) {
    cl_int count = 0;
    for (cl_int sample = 0; sample < std::ssize(chunk.rows); ++sample) {
        const cl_int row = chunk.rows[sample] - batch.first_row;
        host_entries_[count] = {{sample, row}};
        count += static_cast<unsigned>(row) < static_cast<unsigned>(batch.rows) ? 1 : 0;
    }
    if (sorts_) {
        std::vector<cl_int> starts(batch.rows + 2);
        for (cl_int entry = 0; entry < count; ++entry) {
            ++starts[host_entries_[entry].s[1] + 2];
        }
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        // Each row's next place ends up as the following row's start.
        for (cl_int entry = 0; entry < count; ++entry) {
            cl_int& row_then_place = host_entries_[entry].s[1];
            row_then_place = starts[row_then_place + 1]++;
        }
        device_.write(starts_, starts.data(), (batch.rows + 1) * sizeof(cl_int));
    } else if (is_first && batch.rows > 0) {
        device_.fill({histograms_.counts.handle, batch.rows * histograms_.row_size() * sizeof(cl_uint)}, cl_uint{0});
    }
    device_.write(entries_, host_entries_.data(), count * sizeof(cl_int2));
    histograms_.run(visit_, count, chunk.depths, size_, chunk.samples, candidates_, histograms_.vectors, entries_,
                    count, sorts_ ? sorted_ : histograms_.counts);
    if (sorts_) {
        histograms_.run(count_sorted_, batch.rows, sorted_, histograms_.vectors, starts_, batch.rows,
                        cl_int{is_first ? 0 : 1}, histograms_.counts);
    }
    device_.flush();
}

void Counter::count(const Level& level, const Batch& batch) {
    if (level_ != level.number) {
        send(level);
    }
    // An empty shard has one empty chunk, which clears the histograms.
    for (int index = 0, first = shard_.first; index == 0 || first < shard_.end; ++index, first += chunk_images_) {
        Chunk passing;
        if (index >= std::ssize(kept_)) {
            (kept_.size() < most_kept_ ? kept_.emplace_back() : passing) =
                load({first, std::min(first + chunk_images_, shard_.end)});
        }
        Chunk& chunk = index < std::ssize(kept_) ? kept_[index] : passing;
        if (chunk.level != level.number) {
            route(chunk, level);
        }
        add(chunk, batch, index == 0);
    }
}

} // namespace paretune::bodyparts
