#include "programs/limbs/convolution.hpp"

#include <algorithm>
#include <span>

namespace paretune::limbs {

namespace {

struct Taps {
    cl_int count;
    host::Buffer ways;
    host::Buffer weights;
};

/// The places in one half of the mask where any filter of the batch has weight.
Taps make_taps(const Workspace& space, std::span<const Filter> batch) {
    std::vector<cl_int> ways;
    std::vector<float> weights;
    const int radius = batch[0].radius;
    for (int y = 0; y <= radius; ++y) {
        for (int x = y == 0 ? 1 : -radius; x <= radius; ++x) {
            if (std::ranges::any_of(batch, [&](const Filter& filter) { return filter.weight(x, y) != 0; })) {
                ways.push_back(y * space.patches.pitch + x);
                for (const Filter& filter : batch) {
                    weights.push_back(filter.weight(x, y));
                }
            }
        }
    }
    return {static_cast<cl_int>(ways.size()), space.device.upload(ways), space.device.upload(weights)};
}

} // namespace

Convolution direct_convolution(const Workspace& space, const std::vector<Filter>& filters) {
    std::vector<Taps> batches;
    for (int first = 0; first < filter_count; first += space.tuning.batch) {
        batches.push_back(make_taps(space, std::span(filters).subspan(first, space.tuning.batch)));
    }
    const host::Kernel kernel = space.program.kernel("convolve");
    const std::size_t group = std::min<std::size_t>(space.tuning.group, kernel.most_items);
    return [space, batches, kernel, group](int batch) {
        const Patches& patches = space.patches;
        const host::Range items(patches.x.responses / space.tuning.lanes,
                                host::round_up(patches.y.responses, space.tuning.rows) / space.tuning.rows, 3);
        const Taps& taps = batches[batch];
        space.device.run(kernel, items, {group, 1, 1}, space.patch, patches.pitch, patches.plane,
                         patches.radius * (patches.pitch + 1), patches.x.responses, taps.count, taps.ways, taps.weights,
                         space.responses);
    };
}

} // namespace paretune::limbs
