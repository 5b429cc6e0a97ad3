#include "programs/host/arguments.hpp"
#include "programs/host/output.hpp"
#include "programs/limbs/finder.hpp"
#include "programs/limbs/planted.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/stopwatch.hpp"

#include <strings.h>

#include <algorithm>
#include <numbers>

namespace paretune::limbs {

namespace {

struct Options {
    std::string input = share_folder() / "programs/limbs/planted.json";
    std::string picture;
    std::string candidates;
    std::string scores;
    int mask = 22;
    int shrink = 1;
    double threshold = 16;
    std::size_t most = 100;
    int repeats = 1;
    Tuning tuning;
};

Options parse(host::Arguments& arguments) {
    Options options;
    arguments.text("input", options.input, "A PNG, JPEG, PGM or PPM file, or a .json file of limbs to plant");
    arguments.text("-o,--picture", options.picture, "Write the picture with its candidates to this PNG file");
    arguments.text("--candidates", options.candidates, "Write the candidates to this CSV file");
    arguments.text("--scores", options.scores, "Write each pixel's best score to this file, as raw floats");
    arguments.number("--mask", options.mask, smallest_mask, largest_mask,
                     "The middle scale's length in pixels. Limbs from 0.23 to 0.9 times as wide are found");
    arguments.number("--shrink", options.shrink, 1, 64,
                     "Search at this fraction of the size, for limbs that much larger");
    arguments.number("--threshold", options.threshold, 0.01, 255, "The least contrast, in levels of 255");
    arguments.number("--most", options.most, 1, 1e7, "Keep this many of the strongest candidates");
    arguments.number("--repeats", options.repeats, 1, 1e4, "Search this often, and report the median time");

    Tuning& tuning = options.tuning;
    const std::vector<int> group_sizes = {0, 1, 2, 4, 8, 16, 32, 64, 128, 256};
    arguments.section("Speed (0 suits the device)");
    arguments.choice("--method", tuning.method, {"fft", "direct"}, "How to convolve");
    arguments.choice("--lanes", tuning.lanes, {0, 1, 2, 4, 8, 16}, "Pixels in a work-item's vector");
    arguments.choice("--batch", tuning.batch, {2, 4, 6, 12}, "Orientations convolved in one launch");
    arguments.choice("--rows", tuning.rows, {1, 2, most_rows_per_item}, "Rows a work-item, for --method direct");
    arguments.number("--patch", tuning.patch, 16, 1024, "The most pixels along a side of a patch");
    arguments.choice("--group", tuning.group, group_sizes, "Work-group size over pixels");
    arguments.choice("--fft-group", tuning.fft_group, group_sizes, "Work-items that share a Fourier transform");
    tuning.build_flags = arguments.parse();
    return options;
}

std::string candidates_csv(const std::vector<Limb>& candidates) {
    std::string text = "x,y,degrees,length,width,score\n";
    for (const Limb& limb : candidates) {
        text += fmt::format("{:.0f},{:.0f},{:.0f},{:.1f},{:.1f},{:.2f}\n", limb.x, limb.y,
                            limb.angle * 180 / std::numbers::pi, limb.length, limb.width, limb.score);
    }
    return text;
}

void run(const Options& options) {
    host::check_outputs({options.picture, options.candidates, options.scores}, {options.input});
    if (const std::string kind = std::filesystem::path(options.picture).extension();
        !kind.empty() && strcasecmp(kind.c_str(), ".png") != 0) {
        throw InputError("{}: the picture is written as PNG; end its name with .png", options.picture);
    }
    Picture picture = options.input.ends_with(".json")
                          ? plant(read_planting(options.input), options.mask * options.shrink)
                          : read_photograph(options.input);
    const Picture searched = shrunk(picture, options.shrink);
    const Stopwatch setup;
    const Finder finder(searched.width, searched.height, options.mask, options.tuning);
    Metrics metrics = {{"setup_time", setup.seconds()}};

    std::vector<Limb> candidates;
    std::vector<double> times;
    for (int repeat = 0; repeat < options.repeats; ++repeat) {
        const Stopwatch watch;
        candidates = finder.find(searched, options.threshold, options.most);
        times.push_back(watch.seconds());
    }
    for (Limb& limb : candidates) {
        limb = limb.enlarged(options.shrink);
    }
    std::ranges::sort(times);
    metrics["time"] = times[(times.size() - 1) / 2];
    metrics["fps"] = 1 / metrics["time"];
    metrics["candidates"] = static_cast<double>(candidates.size());
    if (!picture.planted.empty()) {
        metrics.merge(quality(picture.planted, candidates));
    }

    if (!options.picture.empty()) {
        draw(picture, candidates);
        write_file(options.picture, host::encode_png(picture.colours, picture.width, 3));
    }
    if (!options.candidates.empty()) {
        write_file(options.candidates, candidates_csv(candidates));
    }
    if (!options.scores.empty()) {
        const std::vector<float> scores = finder.scores();
        write_file(options.scores, {reinterpret_cast<const char*>(scores.data()), scores.size() * sizeof(float)});
    }
    fmt::print("{}\n", host::metrics_line(metrics));
}

} // namespace

} // namespace paretune::limbs

int main(int argc, char** argv) {
    using namespace paretune;
    return host::run_program("paretune-limbs", "Finds the bars in a photograph that may be limbs, and prints JSON.",
                             argc, argv, [](host::Arguments& arguments) { limbs::run(limbs::parse(arguments)); });
}
