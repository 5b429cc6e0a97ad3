#include "programs/limbs/finder.hpp"

#include <algorithm>
#include <tuple>

namespace paretune::limbs {

namespace {

/// As in maxima.cl.
struct Candidate {
    cl_int x;
    cl_int y;
    cl_int filter;
    cl_float score;
};

int suitable_lanes(const host::Device& device, const Patches& patches) {
    // On a GPU too, vectors of 4 make the pieces of a transposed strip whole memory segments.
    int lanes = std::max(device.suitable_lanes(), 4);
    while (lanes > 1 && strip_bytes(std::max(patches.x.length, patches.y.length), lanes) >
                            device.info<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE) / 2) {
        lanes /= 2;
    }
    return lanes;
}

Workspace make_workspace(cl_int2 size, const std::vector<Filter>& filters, Tuning tuning) {
    host::compile_once_for_all_group_sizes();
    const host::Device device = host::open_device();
    tuning.lanes = tuning.lanes != 0 ? tuning.lanes
                                     : suitable_lanes(device, Patches(size.s[0], size.s[1], filters, tuning.patch, 16));
    const host::Program program = device.build(
        host::bundled_source("host", {"lanes"}) + host::bundled_source("limbs", {"patch", tuning.method, "maxima"}),
        {{"LANES", tuning.lanes}, {"BATCH", tuning.batch}, {"ROWS", tuning.rows}}, tuning.build_flags);
    tuning.group = device.group_size(
        tuning.group, 64, {program.kernel("cut"), program.kernel("pair_edges"), program.kernel("find_maxima")},
        "--group");
    const Patches patches(size.s[0], size.s[1], filters, tuning.patch, tuning.lanes);
    const std::size_t bytes = 3 * sizeof(float) * patches.plane;
    return {device,
            program,
            tuning,
            patches,
            device.buffer(bytes, "lower --patch"),
            device.buffer(tuning.batch * bytes, "lower --patch or --batch")};
}

} // namespace

Finder::Finder(int width, int height, int mask, const Tuning& tuning)
    : size_{{width, height}}, filters_(make_filters(mask)), space_(make_workspace(size_, filters_, tuning)),
      convolve_((tuning.method == "fft" ? fft_convolution : direct_convolution)(space_, filters_)),
      cut_(space_.program.kernel("cut")), pair_edges_(space_.program.kernel("pair_edges")),
      find_maxima_(space_.program.kernel("find_maxima")),
      map_pitch_(static_cast<cl_int>(host::round_up(width, space_.tuning.lanes))) {
    const host::Device& device = space_.device;
    const auto buffer = [&](std::size_t bytes) { return device.buffer(bytes, "scale the picture down"); };
    const std::size_t map = static_cast<std::size_t>(map_pitch_) * height;
    picture_ = buffer(std::size_t{3} * width * height);
    scores_ = buffer(map * sizeof(float));
    best_filters_ = buffer(map);
    const auto most_along = [](std::size_t pixels) { return (pixels + least_reach) / (least_reach + 1); };
    found_ = buffer(sizeof(Candidate) * most_along(width) * most_along(height));
    count_ = buffer(sizeof(cl_int));

    std::vector<cl_int> sides;
    std::vector<cl_int> reaches;
    for (const Filter& filter : filters_) {
        sides.push_back(filter.side_y * space_.patches.pitch + filter.side_x);
        reaches.push_back(filter.reach);
    }
    sides_ = device.upload(sides);
    reaches_ = device.upload(reaches);
}

void Finder::score_patch(int left, int top) const {
    const auto& [device, program, tuning, patches, patch, responses] = space_;
    const host::Range group(tuning.group, 1);
    const int margin = patches.radius + patches.side;
    device.run(cut_, host::Range(patches.pitch / tuning.lanes, patches.plane / patches.pitch), group, picture_, size_,
               cl_int2{{left - margin, top - margin}}, patch, patches.pitch, patches.plane);
    const int width = std::min(patches.x.step, map_pitch_ - left);
    const host::Range items(width / tuning.lanes, std::min(patches.y.step, size_.s[1] - top));
    for (int first = 0; first < filter_count; first += tuning.batch) {
        convolve_(first / tuning.batch);
        device.run(pair_edges_, items, group, responses, patches.pitch, patches.plane,
                   patches.side * (patches.pitch + 1), sides_, first, width, cl_int2{{left, top}}, map_pitch_, scores_,
                   best_filters_);
    }
}

std::vector<Limb> Finder::find(const Picture& picture, double threshold, std::size_t most) const {
    const host::Device& device = space_.device;
    device.write(picture_, picture.colours.data(), picture.colours.size());
    for (int top = 0; top < size_.s[1]; top += space_.patches.y.step) {
        for (int left = 0; left < size_.s[0]; left += space_.patches.x.step) {
            score_patch(left, top);
            // Otherwise a large picture would queue hundreds of thousands of launches.
            device.finish();
        }
    }
    device.fill(count_, cl_int{0});
    device.run(find_maxima_, host::Range(map_pitch_ / space_.tuning.lanes, size_.s[1]),
               host::Range(space_.tuning.group, 1), scores_, best_filters_, size_, map_pitch_,
               static_cast<float>(threshold), reaches_, found_, count_);
    std::vector<Candidate> found(device.download<cl_int>(count_)[0]);
    device.read(found_, found.data(), found.size() * sizeof(Candidate));
    std::ranges::sort(found, {}, [](const Candidate& one) { return std::tuple(-one.score, one.y, one.x); });

    std::vector<Limb> limbs;
    for (const Candidate& one : std::span(found).first(std::min(most, found.size()))) {
        const Filter& filter = filters_[one.filter];
        limbs.push_back({static_cast<double>(one.x), static_cast<double>(one.y), filter.angle, filter.length,
                         limb_aspect * filter.length, one.score});
    }
    return limbs;
}

std::vector<float> Finder::scores() const {
    const std::vector<float> padded = space_.device.download<float>(scores_);
    std::vector<float> result;
    for (auto row = padded.begin(); row != padded.end(); row += map_pitch_) {
        result.insert(result.end(), row, row + size_.s[0]);
    }
    return result;
}

} // namespace paretune::limbs
