#include "programs/bodyparts/labeller.hpp"

#include <algorithm>
#include <numeric>

namespace paretune::bodyparts {

Labeller::Labeller(const host::Device& device, const Forest& forest, const Tuning& tuning)
    : engine_(device, {"features", "label"}, tuning.label_lanes,
              {{"TREES", forest.recipe.trees}, {"TOGETHER", tuning.together}}, tuning),
      kernel_(engine_.program.kernel("label")),
      group_(device.group_size(tuning.label_group, 64, {kernel_}, "--label-group")) {
    std::vector<Test> tests = forest.tests();
    std::vector<std::uint8_t> votes;
    for (std::size_t node = 0; node < tests.size(); ++node) {
        if (tests[node].child == 0) {
            const ClassCounts counts = forest.counts_of(forest.nodes[node]);
            const double total = std::max(std::accumulate(counts.begin(), counts.end(), 0.0), 1.0);
            for (const std::uint32_t count : counts) {
                votes.push_back(static_cast<std::uint8_t>((255.0 * count + total / 2) / total));
            }
            const auto likeliest = std::max_element(votes.end() - classes, votes.end());
            tests[node].threshold = static_cast<std::int32_t>(likeliest - votes.begin());
        }
    }
    nodes_ = device.upload(tests);
    votes_ = device.upload(votes);
    // A driver may finish compiling at the first launch.
    label({1, 1, {1000}});
}

std::vector<std::uint8_t> Labeller::label(const Frame& frame) {
    const host::Device& device = engine_.device;
    const std::size_t pitch = host::round_up(frame.width, engine_.lanes);
    if (labels_.bytes != pitch * frame.height) {
        labels_ = device.buffer(pitch * frame.height);
        // The last vector of the last row may overhang.
        depths_ = device.buffer(labels_.bytes * sizeof(cl_ushort));
        device.fill(depths_, cl_ushort{0});
    }
    device.write(depths_, frame.depths.data(), frame.depths.size() * sizeof(cl_ushort));
    device.run(kernel_, host::Range(pitch / engine_.lanes, frame.height), {group_, 1}, depths_,
               cl_int2{{frame.width, frame.height}}, scaled_focal_length(frame.width), nodes_, votes_, labels_,
               static_cast<cl_int>(pitch));
    const std::vector<std::uint8_t> padded = device.download<std::uint8_t>(labels_);
    std::vector<std::uint8_t> labels(frame.depths.size());
    for (std::size_t y = 0; y < static_cast<std::size_t>(frame.height); ++y) {
        std::copy_n(&padded[y * pitch], frame.width, &labels[y * frame.width]);
    }
    return labels;
}

} // namespace paretune::bodyparts
