#include "programs/bodyparts/histograms.hpp"

namespace paretune::bodyparts {

int affordable_memory(const host::Device& device, int wanted) {
    const cl_ulong room = std::min(device.info<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
                                   device.info<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE) / 4);
    return static_cast<int>(std::min<cl_ulong>(wanted, room >> 20));
}

Histograms::Histograms(const host::Device& target, const Recipe& recipe, const Tuning& tuning)
    : engine(target, {"features", "count", "split"}, tuning.train_lanes, {{"TOGETHER", 0}}, tuning),
      features(recipe.features), vectors(features / engine.lanes) {
    const auto kernel = [&](const char* name) { return engine.program.kernel(name); };
    group = target.group_size(tuning.train_group, 128,
                              {kernel("route"), kernel("count_atomically"), kernel("find_bins"), kernel("count_sorted"),
                               kernel("rate"), kernel("choose")},
                              "--train-group");
    const std::size_t row_bytes = row_size() * sizeof(cl_uint);
    const std::size_t mebibytes = affordable_memory(target, tuning.histogram_memory);
    most_rows = std::max<std::size_t>((mebibytes << 20) / row_bytes, classes);
    counts = target.buffer(most_rows * row_bytes, "lower --features");
}

std::vector<std::uint32_t> Histograms::read(const Batch& batch) const {
    std::vector<std::uint32_t> values(batch.rows * row_size());
    engine.device.read(counts, values.data(), values.size() * sizeof values[0]);
    return values;
}

void Histograms::write(const std::vector<std::uint32_t>& values) const {
    engine.device.write(counts, values.data(), values.size() * sizeof values[0]);
}

} // namespace paretune::bodyparts
