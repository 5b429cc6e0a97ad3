#include "programs/kfusion/stages.hpp"

#include "programs/kfusion/device.hpp"
#include "support/error.hpp"

#include <algorithm>

namespace paretune::kfusion {

namespace {

constexpr std::size_t sums_per_group = 29;
constexpr std::size_t voxels_per_brick = 512;
constexpr cl_short empty_space = 32766;

std::size_t round_up(std::size_t count, std::size_t step) {
    return (count + step - 1) / step * step;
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
    cl::Buffer depth;
    cl::Buffer normals;
};

Level make_level(const Device& device, const Sequence& sequence, int divisor) {
    Level level{.size = {{sequence.width / divisor, sequence.height / divisor}}};
    std::ranges::transform(sequence.scene.intrinsics, level.camera.s,
                           [&](double pixels) { return static_cast<float>(pixels / divisor); });
    level.plane = round_up(level.size.s[0], device.launch().lanes) * level.size.s[1];
    level.depth = device.buffer(level.plane * sizeof(float));
    level.normals = device.buffer(3 * level.plane * sizeof(float));
    return level;
}

auto driver_call(const auto& action) {
    try {
        return action();
    } catch (const cl::Error& error) {
        throw RunError("the OpenCL driver failed in {} with error {}", error.what(), error.err());
    }
}

} // namespace

struct Stages::State {
    State(const Sequence& sequence, const Knobs& wanted, const Launch& launch)
        : device(launch), knobs(wanted), frame_width(sequence.width), voxel(sequence.scene.side / knobs.voxels),
          levels{make_level(device, sequence, knobs.divisor), make_level(device, sequence, 2 * knobs.divisor),
                 make_level(device, sequence, 4 * knobs.divisor)},
          frame(device.buffer(sizeof(cl_ushort) * sequence.width * sequence.height)) {
        const auto [width, height] = levels[0].size.s;
        pictures = {width, height, static_cast<int>(plane / height), std::vector<std::uint32_t>(3 * plane)};
    }

    void run(cl::Kernel& kernel, const cl::NDRange& global, const cl::NDRange& local, const auto&... arguments) {
        driver_call([&] {
            cl_uint index = 0;
            (kernel.setArg(index++, arguments), ...);
            device.queue().enqueueNDRangeKernel(kernel, cl::NullRange, global, local);
        });
    }

    /// One work-item for each vector of the level's pixels. The level's size is the first argument.
    void run(cl::Kernel& kernel, const Level& level, const auto&... arguments) {
        const std::size_t group = device.launch().image_group;
        run(kernel, cl::NDRange(round_up(level.plane / device.launch().lanes, group)), cl::NDRange(group), level.size,
            arguments...);
    }

    template <typename T>
    void read(const cl::Buffer& buffer, T* into, std::size_t count) {
        driver_call([&] { device.queue().enqueueReadBuffer(buffer, CL_TRUE, 0, count * sizeof(T), into); });
    }

    void finish() {
        driver_call([&] { device.queue().finish(); });
    }

    void forget() {
        driver_call([&] {
            device.queue().enqueueFillBuffer(distances, empty_space, 0, voxels * sizeof(cl_short));
            device.queue().enqueueFillBuffer(weights, cl_uint{0}, 0, voxels);
            device.queue().enqueueFillBuffer(bricks, cl_uint{0}, 0, voxels / voxels_per_brick);
            device.queue().enqueueFillBuffer(model, cl_uint{0}, 0, plane * sizeof(cl_float4));
            device.queue().enqueueFillBuffer(outcomes, cl_uchar{0}, 0, plane);
        });
        finish();
    }

    Device device;
    Knobs knobs;
    cl_int frame_width;
    /// A voxel's side in metres.
    double voxel;
    std::array<Level, 3> levels;
    cl::Buffer frame;

    std::size_t plane = levels[0].plane;
    std::size_t voxels = std::size_t{1} * knobs.voxels * knobs.voxels * knobs.voxels;
    // A CPU thread runs a row of voxels from end to end; a GPU's neighbouring items should touch neighbouring memory.
    std::size_t items_per_row = device.is_cpu() ? 1 : std::min(device.launch().volume_group, 32);
    std::size_t most_track_groups = std::size_t{4} * device.compute_units();

    cl::Buffer unfiltered = device.buffer(plane * sizeof(float));
    cl::Buffer distances = device.buffer(voxels * sizeof(cl_short));
    cl::Buffer weights = device.buffer(voxels);
    cl::Buffer bricks = device.buffer(voxels / voxels_per_brick);
    cl::Buffer model = device.buffer(plane * sizeof(cl_float4));
    cl::Buffer outcomes = device.buffer(plane);
    cl::Buffer rendered = device.buffer(3 * plane * sizeof(cl_uint));
    cl::Buffer sums = device.buffer(most_track_groups * sums_per_group * sizeof(float));
    std::vector<float> group_sums = std::vector<float>(most_track_groups * sums_per_group);
    Pictures pictures;

    cl::Kernel reduce = device.kernel("reduce");
    cl::Kernel bilateral_filter = device.kernel("bilateral_filter");
    cl::Kernel halve = device.kernel("halve");
    cl::Kernel find_normals = device.kernel("find_normals");
    cl::Kernel track = device.kernel("track");
    cl::Kernel integrate = device.kernel("integrate");
    cl::Kernel raycast = device.kernel("raycast");
    cl::Kernel render = device.kernel("render");
};

Stages::Stages(const Sequence& sequence, const Knobs& knobs, const Launch& launch) {
    if (std::min(sequence.width, sequence.height) < 4 * knobs.divisor) {
        throw InputError("-c {} leaves too little of {} x {} pixels for a pyramid of three levels; lower it",
                         knobs.divisor, sequence.width, sequence.height);
    }
    state_ = driver_call([&] { return std::make_unique<State>(sequence, knobs, launch); });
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
    driver_call([&] {
        state_->device.queue().enqueueWriteBuffer(state_->frame, CL_TRUE, 0, frame.size() * sizeof frame[0],
                                                  frame.data());
    });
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
    s.finish();
}

MatchSums Stages::match(int level, const Pose& relative) {
    State& s = *state_;
    const Level& own = s.levels.at(level);
    const std::size_t items = s.device.launch().track_group;
    // An item should match several vectors of pixels to repay its part in the reduction.
    const std::size_t groups =
        std::clamp<std::size_t>(own.plane / s.device.launch().lanes / (4 * items), 1, s.most_track_groups);
    s.run(s.track, cl::NDRange(groups * items), cl::NDRange(items), own.size, own.depth, own.normals, own.camera,
          s.levels[0].size, s.model, s.levels[0].camera, matrix(relative), s.outcomes, s.sums,
          cl::Local(items * sums_per_group * sizeof(float)));
    s.read(s.sums, s.group_sums.data(), groups * sums_per_group);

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
    s.run(s.integrate, cl::NDRange(s.items_per_row, s.voxels / s.knobs.voxels),
          cl::NDRange(s.items_per_row, s.device.launch().volume_group / s.items_per_row), s.levels[0].size,
          s.unfiltered, s.levels[0].camera, matrix(from_first_voxel, s.voxel), static_cast<float>(s.knobs.mu),
          s.knobs.voxels, s.distances, s.weights, s.bricks);
    s.finish();
}

void Stages::raycast(const Pose& pose) {
    State& s = *state_;
    Pose in_voxels = pose;
    for (double& coordinate : in_voxels.position) {
        coordinate = coordinate / s.voxel - 0.5;
    }
    s.run(s.raycast, s.levels[0], s.distances, s.bricks, s.knobs.voxels, s.levels[0].camera,
          matrix(in_voxels, 1 / s.voxel), static_cast<float>(0.75 * s.knobs.mu), static_cast<float>(s.voxel), s.model);
    s.finish();
}

void Stages::render() {
    State& s = *state_;
    s.run(s.render, s.levels[0], s.unfiltered, s.outcomes, s.model, s.rendered);
    s.read(s.rendered, s.pictures.pixels.data(), s.pictures.pixels.size());
}

const Pictures& Stages::pictures() const {
    return state_->pictures;
}

} // namespace paretune::kfusion
