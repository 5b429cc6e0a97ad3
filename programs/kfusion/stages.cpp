#include "programs/kfusion/stages.hpp"

#include "programs/host/device.hpp"
#include "support/error.hpp"

#include <algorithm>

namespace paretune::kfusion {

namespace {

constexpr std::size_t sums_per_group = 29;
constexpr std::size_t voxels_per_brick = 512;
constexpr cl_short empty_space = 32766;

using host::Buffer;
using host::Kernel;
using host::round_up;

host::Device open_device() {
    host::compile_once_for_all_group_sizes();
    return host::open_device();
}

/// Replaces each 0 in `launch` by a value that suits the device.
host::Program build(const host::Device& device, Launch& launch) {
    launch.lanes = launch.lanes == 0 ? device.suitable_lanes() : launch.lanes;
    const std::string source = host::bundled_source("host", {"lanes"}) +
                               host::bundled_source("kfusion", {"images", "geometry", "preprocess", "track",
                                                                "integrate", "raycast", "render"});
    host::Program program = device.build(source, {{"LANES", launch.lanes}}, launch.build_flags);
    const auto kernel = [&](const char* name) { return program.kernel(name); };
    launch.image_group = device.group_size(launch.image_group, device.is_cpu() ? 16 : 128,
                                           {kernel("reduce"), kernel("bilateral_filter"), kernel("halve"),
                                            kernel("find_normals"), kernel("raycast"), kernel("render")},
                                           "--image-group");
    launch.track_group =
        device.group_size(launch.track_group, device.is_cpu() ? 1 : 64, {kernel("track")}, "--track-group");
    launch.volume_group = device.group_size(launch.volume_group, 128, {kernel("integrate")}, "--volume-group");
    return program;
}

/// The pose as a 4 x 4 matrix, with its rotation scaled.
cl_float16 matrix(const Pose& pose, double scale = 1) {
    cl_float16 result = {};
    for (std::size_t row = 0; row < 3; ++row) {
        for (std::size_t column = 0; column < 3; ++column) {
            result.s[4 * row + column] = static_cast<float>(scale * pose.rotation[3 * row + column]);
        }
        result.s[4 * row + 3] = static_cast<float>(pose.position[row]);
    }
    return result;
}

/// One level of the image pyramid.
struct Level {
    cl_int2 size;
    cl_float4 camera;
    /// Pixels, with each row filled up to whole vectors.
    std::size_t plane;
    Buffer depth;
    Buffer normals;
};

} // namespace

struct Stages::State {
    State(const Sequence& sequence, const Knobs& wanted, Launch asked)
        : launch(std::move(asked)), knobs(wanted), frame_width(sequence.width),
          voxel(sequence.scene.side / knobs.voxels),
          levels{make_level(sequence, knobs.divisor), make_level(sequence, 2 * knobs.divisor),
                 make_level(sequence, 4 * knobs.divisor)},
          frame(buffer(sizeof(cl_ushort) * sequence.width * sequence.height)) {
        const auto [width, height] = levels[0].size.s;
        pictures = {width, height, static_cast<int>(plane / height), std::vector<std::uint32_t>(3 * plane)};
    }

    Buffer buffer(std::size_t bytes) const { return device.buffer(bytes, "lower -v or raise -c"); }

    Level make_level(const Sequence& sequence, int divisor) const {
        Level level{.size = {{sequence.width / divisor, sequence.height / divisor}}};
        std::ranges::transform(sequence.scene.intrinsics, level.camera.s,
                               [&](double pixels) { return static_cast<float>(pixels / divisor); });
        level.plane = round_up(level.size.s[0], launch.lanes) * level.size.s[1];
        level.depth = buffer(level.plane * sizeof(float));
        level.normals = buffer(3 * level.plane * sizeof(float));
        return level;
    }

    /// One work-item for each vector of the level's pixels. The level's size is the first argument.
    void run(const Kernel& kernel, const Level& level, const auto&... arguments) const {
        device.run(kernel, level.plane / launch.lanes, launch.image_group, level.size, arguments...);
    }

    void forget() const {
        device.fill(distances, empty_space);
        device.fill(weights, cl_uint{0});
        device.fill(bricks, cl_uint{0});
        device.fill(model, cl_uint{0});
        device.fill(outcomes, cl_uchar{0});
        device.finish();
    }

    host::Device device = open_device();
    Launch launch;
    host::Program program = build(device, launch);
    Knobs knobs;
    cl_int frame_width;
    /// A voxel's side in metres.
    double voxel;
    std::array<Level, 3> levels;
    Buffer frame;

    std::size_t plane = levels[0].plane;
    std::size_t voxels = std::size_t{1} * knobs.voxels * knobs.voxels * knobs.voxels;
    // A CPU thread runs a row of voxels from end to end; a GPU's neighbouring items should touch neighbouring memory.
    std::size_t items_per_row = device.is_cpu() ? 1 : std::min(launch.volume_group, 32);
    std::size_t most_track_groups = std::size_t{4} * device.compute_units();

    Buffer unfiltered = buffer(plane * sizeof(float));
    Buffer distances = buffer(voxels * sizeof(cl_short));
    Buffer weights = buffer(voxels);
    Buffer bricks = buffer(voxels / voxels_per_brick);
    Buffer model = buffer(plane * sizeof(cl_float4));
    Buffer outcomes = buffer(plane);
    Buffer rendered = buffer(3 * plane * sizeof(cl_uint));
    Buffer sums = buffer(most_track_groups * sums_per_group * sizeof(float));
    std::vector<float> group_sums = std::vector<float>(most_track_groups * sums_per_group);
    Pictures pictures;

    Kernel reduce = program.kernel("reduce");
    Kernel bilateral_filter = program.kernel("bilateral_filter");
    Kernel halve = program.kernel("halve");
    Kernel find_normals = program.kernel("find_normals");
    Kernel track = program.kernel("track");
    Kernel integrate = program.kernel("integrate");
    Kernel raycast = program.kernel("raycast");
    Kernel render = program.kernel("render");
};

Stages::Stages(const Sequence& sequence, const Knobs& knobs, const Launch& launch) {
    if (std::min(sequence.width, sequence.height) < 4 * knobs.divisor) {
        throw InputError("-c {} leaves too little of {} x {} pixels for a pyramid of three levels; lower it",
                         knobs.divisor, sequence.width, sequence.height);
    }
    state_ = std::make_unique<State>(sequence, knobs, launch);
    state_->forget();
    // A blank frame leaves the model as it is.
    upload(Frame(static_cast<std::size_t>(sequence.width) * sequence.height));
    preprocess();
    for (const int level : {2, 1, 0}) {
        match(level, {});
    }
    const Pose looking_out{.position = {0, 0, sequence.scene.side}};
    integrate(looking_out);
    raycast(looking_out);
    render();
}

Stages::~Stages() = default;

void Stages::upload(const Frame& frame) {
    state_->device.write(state_->frame, frame.data(), frame.size() * sizeof frame[0]);
}

void Stages::preprocess() {
    State& s = *state_;
    s.run(s.reduce, s.levels[0], s.frame, s.frame_width, s.knobs.divisor, s.unfiltered);
    s.run(s.bilateral_filter, s.levels[0], s.unfiltered, s.levels[0].depth);
    for (const int k : {1, 2}) {
        s.run(s.halve, s.levels[k], s.levels[k - 1].depth, s.levels[k - 1].size, s.levels[k].depth);
    }
    for (const Level& level : s.levels) {
        s.run(s.find_normals, level, level.depth, level.camera, level.normals);
    }
    s.device.finish();
}

MatchSums Stages::match(int level, const Pose& relative) {
    State& s = *state_;
    const Level& own = s.levels.at(level);
    const std::size_t items = s.launch.track_group;
    // An item should match several vectors of pixels to repay its part in the reduction.
    const std::size_t groups =
        std::clamp<std::size_t>(own.plane / s.launch.lanes / (4 * items), 1, s.most_track_groups);
    s.device.run(s.track, groups * items, items, own.size, own.depth, own.normals, own.camera, s.levels[0].size,
                 s.model, s.levels[0].camera, matrix(relative), s.outcomes, s.sums,
                 host::Local{items * sums_per_group * sizeof(float)});
    s.device.read(s.sums, s.group_sums.data(), groups * sums_per_group * sizeof(float));

    MatchSums total;
    for (std::size_t group = 0; group < groups; ++group) {
        const float* values = &s.group_sums[group * sums_per_group];
        std::transform(total.products.begin(), total.products.end(), values, total.products.begin(), std::plus());
        total.count += values[sums_per_group - 1];
    }
    return total;
}

void Stages::integrate(const Pose& pose) {
    State& s = *state_;
    const Pose from_first_voxel = inverse(pose) * Pose{.position = {s.voxel / 2, s.voxel / 2, s.voxel / 2}};
    s.device.run(s.integrate, host::Range(s.items_per_row, s.voxels / s.knobs.voxels),
                 host::Range(s.items_per_row, s.launch.volume_group / s.items_per_row), s.levels[0].size, s.unfiltered,
                 s.levels[0].camera, matrix(from_first_voxel, s.voxel), static_cast<float>(s.knobs.mu), s.knobs.voxels,
                 s.distances, s.weights, s.bricks);
    s.device.finish();
}

void Stages::raycast(const Pose& pose) {
    State& s = *state_;
    Pose in_voxels = pose;
    for (double& coordinate : in_voxels.position) {
        coordinate = coordinate / s.voxel - 0.5;
    }
    s.run(s.raycast, s.levels[0], s.distances, s.bricks, s.knobs.voxels, s.levels[0].camera,
          matrix(in_voxels, 1 / s.voxel), static_cast<float>(0.75 * s.knobs.mu), static_cast<float>(s.voxel), s.model);
    s.device.finish();
}

void Stages::render() {
    State& s = *state_;
    s.run(s.render, s.levels[0], s.unfiltered, s.outcomes, s.model, s.rendered);
    s.device.read(s.rendered, s.pictures.pixels.data(), s.rendered.bytes);
}

const Pictures& Stages::pictures() const {
    return state_->pictures;
}

} // namespace paretune::kfusion
