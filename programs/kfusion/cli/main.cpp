#include "programs/kfusion/output.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

#include <CLI/CLI.hpp>

#include <cstdlib>
#include <span>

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

/// Unlike CLI::Range, this refuses "nan".
CLI::Validator between(double low, double high) {
    const std::string range = fmt::format("{} to {}", low, high);
    return {[=](const std::string& text) {
                const double value = std::strtod(text.c_str(), nullptr);
                return value >= low && value <= high ? "" : fmt::format("{} is not from {}", text, range);
            },
            range};
}

template <std::size_t Count>
void add_numbers(CLI::App& app, const char* name, std::optional<std::array<double, Count>>& into, const char* help) {
    const auto keep = [&into, name](const std::vector<double>& values) {
        if (values.size() != Count) {
            throw InputError("{} takes {} numbers separated by commas, not {}", name, Count, values.size());
        }
        std::ranges::copy(values, into.emplace().begin());
    };
    app.add_option_function<std::vector<double>>(name, keep, help)->delimiter(',')->allow_extra_args(false);
}

void describe(CLI::App& app, Options& options) {
    app.footer("Arguments that start with -cl- go to the OpenCL compiler. PARETUNE_DEVICE chooses the device.");
    app.add_option("dataset", options.dataset, "A TUM folder, a SLAMBench .raw file or a room's .json file");
    app.add_option("--frames", options.frames, "Stop after this many frames")->check(between(1, 1e9));
    app.add_option("--truth", options.truth, "The ground truth, if it does not lie beside the recording");
    app.add_option("--trajectory", options.trajectory, "Write the camera's path to this file, in TUM's format");
    app.add_option("--picture", options.picture, "Write the last depth, tracking and shaded model to this PNG file");
    app.add_option_function<double>(
        "--side", [&](double side) { options.scene.side = side; }, "The modelled cube's side in metres");
    add_numbers(app, "--start", options.scene.start, "X,Y,Z of the first camera, as fractions of the cube");
    add_numbers(app, "--intrinsics", options.scene.intrinsics, "FX,FY,CX,CY of the full-size image");

    Knobs& knobs = options.knobs;
    app.option_defaults()->always_capture_default()->group("Speed against accuracy");
    app.add_option("-c", knobs.divisor, "Divide the image's sides by this")->check(between(1, 64));
    app.add_option("-r", knobs.fuse_every, "Fuse every r-th frame")->check(between(1, 1e6));
    app.add_option("-l", knobs.least_update, "ICP stops after a smaller update")->check(between(0, 1e6));
    app.add_option("-m", knobs.mu, "The truncation distance in metres")->check(between(0.001, 10));
    for (std::size_t level = 0; level < knobs.iterations.size(); ++level) {
        app.add_option(fmt::format("--y{}", level + 1), knobs.iterations[level],
                       fmt::format("The most ICP iterations at 1/{} of the size", 1 << level))
            ->check(between(1, 1000));
    }
    app.add_option("-v", knobs.voxels, "Voxels along a side, a multiple of 16")->check(between(16, 1024));

    Launch& launch = options.launch;
    const CLI::IsMember group_sizes({0, 1, 2, 4, 8, 16, 32, 64, 128, 256});
    app.option_defaults()->group("Work sizes (0 suits the device)");
    app.add_option("--lanes", launch.lanes, "Pixels or voxels a work-item")->check(CLI::IsMember({0, 1, 2, 4, 8, 16}));
    app.add_option("--image-group", launch.image_group, "Work-group size over pixels")->check(group_sizes);
    app.add_option("--track-group", launch.track_group, "Work-group size in tracking")->check(group_sizes);
    app.add_option("--volume-group", launch.volume_group, "Work-group size over voxels")->check(group_sizes);
}

void run(const Options& options) {
    if (options.knobs.voxels % 16 != 0) {
        throw InputError("-v {} is not a multiple of 16", options.knobs.voxels);
    }
    Sequence sequence = open_sequence(options.dataset, options.scene, options.truth);
    sequence.stamps.resize(std::min(sequence.stamps.size(), options.frames));
    const Reconstruction result = reconstruct(sequence, options.knobs, options.launch);
    if (!options.trajectory.empty()) {
        write_file(options.trajectory, trajectory_text(sequence.stamps, result.path));
    }
    if (!options.picture.empty()) {
        write_file(options.picture, encode_png(result.pictures));
    }
    fmt::print("{}\n", metrics_line(result.metrics));
}

int run_command_line(std::span<char*> words) {
    Options options;
    CLI::App app("Estimates a depth camera's path with KFusion, and prints its speed and accuracy as JSON.",
                 "paretune-kfusion");
    describe(app, options);
    // CLI11 takes the arguments last first, and would read -cl-mad-enable as -c.
    std::vector<std::string> arguments;
    for (const std::string word : words) {
        if (word.starts_with("-cl-")) {
            options.launch.build_flags.push_back(word);
        } else {
            arguments.insert(arguments.begin(), word);
        }
    }
    try {
        app.parse(arguments);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
    run(options);
    return 0;
}

} // namespace

} // namespace paretune::kfusion

int main(int argc, char** argv) {
    try {
        return paretune::kfusion::run_command_line({argv + 1, argv + argc});
    } catch (const std::exception& error) {
        fmt::print(stderr, "paretune-kfusion: {}\n", error.what());
        return dynamic_cast<const paretune::InputError*>(&error) != nullptr ? 2 : 1;
    }
}
