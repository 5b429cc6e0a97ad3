#include "programs/host/arguments.hpp"
#include "programs/host/output.hpp"
#include "programs/kfusion/output.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

#include <algorithm>

namespace paretune::kfusion {

namespace {

struct Options {
    std::string dataset = share_folder() / "programs/kfusion/room.json";
    std::string truth;
    std::string trajectory;
    std::string picture;
    std::size_t frames = SIZE_MAX;
    Knobs knobs;
    Launch launch;
    SceneOverrides scene;
};

template <std::size_t Count>
std::optional<std::array<double, Count>> as_array(const std::vector<double>& values) {
    std::array<double, Count> result{};
    std::ranges::copy(values, result.begin());
    return values.empty() ? std::nullopt : std::optional(result);
}

Options parse(host::Arguments& arguments) {
    Options options;
    std::vector<double> side;
    std::vector<double> start;
    std::vector<double> intrinsics;
    arguments.text("dataset", options.dataset, "A TUM folder, a SLAMBench .raw file or a room's .json file");
    arguments.number("--frames", options.frames, 1, 1e9, "Stop after this many frames");
    arguments.text("--truth", options.truth, "The ground truth, if it does not lie beside the recording");
    arguments.text("--trajectory", options.trajectory, "Write the camera's path to this file, in TUM's format");
    arguments.text("--picture", options.picture, "Write the last depth, tracking and shaded model to this PNG file");
    arguments.numbers("--side", side, 1, "The modelled cube's side in metres");
    arguments.numbers("--start", start, 3, "X,Y,Z of the first camera, as fractions of the cube");
    arguments.numbers("--intrinsics", intrinsics, 4, "FX,FY,CX,CY of the full-size image");

    Knobs& knobs = options.knobs;
    arguments.section("Speed against accuracy");
    arguments.number("-c", knobs.divisor, 1, 64, "Divide the image's sides by this");
    arguments.number("-r", knobs.fuse_every, 1, 1e6, "Fuse every r-th frame");
    arguments.number("-l", knobs.least_update, 0, 1e6, "ICP stops after a smaller update");
    arguments.number("-m", knobs.mu, 0.001, 10, "The truncation distance in metres");
    for (std::size_t level = 0; level < knobs.iterations.size(); ++level) {
        arguments.number(fmt::format("--y{}", level + 1), knobs.iterations[level], 1, 1000,
                         fmt::format("The most ICP iterations at 1/{} of the size", 1 << level));
    }
    arguments.number("-v", knobs.voxels, 16, 1024, "Voxels along a side, a multiple of 16");

    Launch& launch = options.launch;
    const std::vector<int> group_sizes = {0, 1, 2, 4, 8, 16, 32, 64, 128, 256};
    arguments.section("Work sizes (0 suits the device)");
    arguments.choice("--lanes", launch.lanes, {0, 1, 2, 4, 8, 16}, "Pixels or voxels a work-item");
    arguments.choice("--image-group", launch.image_group, group_sizes, "Work-group size over pixels");
    arguments.choice("--track-group", launch.track_group, group_sizes, "Work-group size in tracking");
    arguments.choice("--volume-group", launch.volume_group, group_sizes, "Work-group size over voxels");

    launch.build_flags = arguments.parse();
    options.scene = {side.empty() ? std::nullopt : std::optional(side[0]), as_array<3>(start), as_array<4>(intrinsics)};
    return options;
}

void run(const Options& options) {
    if (options.knobs.voxels % 16 != 0) {
        throw InputError("-v {} is not a multiple of 16", options.knobs.voxels);
    }
    host::check_outputs({options.trajectory, options.picture}, {options.dataset, options.truth});
    Sequence sequence = open_sequence(options.dataset, options.scene, options.truth);
    sequence.stamps.resize(std::min(sequence.stamps.size(), options.frames));
    const Reconstruction result = reconstruct(sequence, options.knobs, options.launch);
    if (!options.trajectory.empty()) {
        write_file(options.trajectory, trajectory_text(sequence.stamps, result.path));
    }
    if (!options.picture.empty()) {
        write_file(options.picture, encode_png(result.pictures));
    }
    fmt::print("{}\n", host::metrics_line(result.metrics));
}

} // namespace

} // namespace paretune::kfusion

int main(int argc, char** argv) {
    using namespace paretune;
    return host::run_program("paretune-kfusion",
                             "Estimates a depth camera's path with KFusion, and prints its speed and accuracy as JSON.",
                             argc, argv, [](host::Arguments& arguments) { kfusion::run(kfusion::parse(arguments)); });
}
