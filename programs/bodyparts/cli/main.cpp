#include "programs/bodyparts/cli/options.hpp"
#include "programs/bodyparts/evaluation.hpp"
#include "programs/bodyparts/shards.hpp"
#include "programs/bodyparts/training.hpp"
#include "programs/host/output.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/stopwatch.hpp"

#include <charconv>
#include <cstdlib>
#include <set>

namespace paretune::bodyparts {

namespace {

namespace fs = std::filesystem;

void print(const Metrics& metrics) {
    fmt::print("{}\n", host::metrics_line(metrics));
}

Metrics progress(const Forest& forest) {
    return {{"levels", forest.levels}, {"levels_left", forest.depth - forest.levels}, {"nodes", forest.nodes.size()}};
}

/// Prints a line for each class, and a hash by which the tuner verifies the labels.
Metrics report_accuracy(const host::Device& device, const Forest& forest, const Source& source, int first,
                        const Tuning& tuning) {
    Labeller labeller(device, forest, tuning);
    const Evaluation evaluation = evaluate(labeller, source, first);
    for (int part = 0; part < classes; ++part) {
        if (const auto found = evaluation.metrics.find("accuracy_" + class_name(part));
            found != evaluation.metrics.end()) {
            fmt::print("{:2} {:17} {:5.1f}%\n", part, class_name(part), 100 * found->second);
        }
    }
    fmt::print("labels {}\n", evaluation.hash);
    return evaluation.metrics;
}

void check_source(const Options& options, const Forest& forest, const Source& source) {
    if (forest.source != source.identity || forest.recipe.images > source.count) {
        throw InputError("{}: it was begun on other images or --units than {}; give the same, or name a new forest",
                         options.forest, source.name);
    }
}

/// The checkpoint if there is one, and otherwise bare roots.
Forest starting_forest(const Options& options, const Source& source) {
    Recipe recipe = options.recipe;
    recipe.images = source.count - (options.held_out >= 0 ? options.held_out : std::min((source.count + 8) / 10, 200));
    if (recipe.images < 1) {
        throw InputError("--hold-out {} leaves none of the {} images to learn from", options.held_out, source.count);
    }
    if (!fs::exists(options.forest)) {
        return plant_forest(recipe, source.identity, options.depth);
    }
    Forest forest = read_forest(options.forest);
    check_source(options, forest, source);
    const Recipe& old = forest.recipe;
    if (old != recipe || forest.levels > options.depth) {
        throw InputError("{}: it was begun with --trees {} --depth {} --features {} --samples {} --least {} --seed {} "
                         "--hold-out {}; give the same to carry on, or name a new forest",
                         options.forest, old.trees, forest.depth, old.features, old.samples, old.least, old.seed,
                         source.count - old.images);
    }
    forest.depth = options.depth;
    return forest;
}

void run_train(const Options& options) {
    const Source source = open_source(options.data, options.units);
    host::check_outputs({options.forest}, {});
    Forest forest = starting_forest(options, source);
    const auto checkpoint = [&] {
        if (!options.forest.empty()) {
            write_forest(options.forest, forest);
            fmt::print(stderr, "level {} of {}: {} nodes\n", forest.levels, forest.depth, forest.nodes.size());
        }
    };
    // A checkpoint without a level is worth nothing, and would stand in the way of mended images.
    if (options.levels == 0) {
        checkpoint();
        print(progress(forest));
        return;
    }
    const std::vector<host::Device> devices = open_devices(options.tuning);
    Metrics metrics = train(forest, source, devices, options.tuning, options.levels, checkpoint);
    metrics.merge(progress(forest));
    if (forest.levels == forest.depth && forest.recipe.images < source.count) {
        metrics.merge(report_accuracy(devices[0], forest, source, forest.recipe.images, options.tuning));
        metrics["time"] = metrics["label_time"];
    }
    metrics["time"] += metrics["train_time"];
    fmt::print("forest {}\n", content_hash(encode(forest)));
    print(metrics);
}

Forest trained_forest(const Options& options) {
    Forest forest = read_forest(options.forest);
    if (forest.levels == 0) {
        throw InputError("{}: it has no levels yet; finish it with `paretune-bodyparts train`", options.forest);
    }
    return forest;
}

void run_label(const Options& options) {
    std::set<fs::path> names;
    for (const fs::path image : options.images) {
        if (!names.insert(image.stem()).second) {
            throw InputError("{}: another image has that name too; label them into separate folders", image.string());
        }
    }
    Labeller labeller(open_devices(options.tuning)[0], trained_forest(options), options.tuning);
    fs::create_directories(options.output);
    double seconds = 0;
    for (const fs::path image : options.images) {
        const Frame frame = read_depth(image, options.units);
        const Stopwatch watch;
        const std::vector<std::uint8_t> labels = labeller.label(frame);
        seconds += watch.seconds();
        const std::string name = options.output / image.stem();
        write_file(name + ".parts.png", host::encode_png(labels, frame.width, 1));
        write_file(name + ".colours.png", coloured_png(frame, labels));
    }
    print({{"label_time", seconds}, {"fps", static_cast<double>(options.images.size()) / seconds}});
}

/// The option's value if it is at least `least`, or else the variable's.
int given_or_slurm(int given, int least, const char* option, const char* variable) {
    const char* set = std::getenv(variable);
    const std::string_view text = set == nullptr ? "" : set;
    if (given < least) {
        std::from_chars(text.begin(), text.end(), given);
    }
    if (given < least) {
        throw InputError("give {}, or run this under Slurm, which sets {}", option, variable);
    }
    return given;
}

/// `count` and `merge` leave a finished forest alone, so that a job's loop can simply be run again.
void run_shard_step(const Options& options) {
    Forest forest = read_forest(options.forest);
    const int shards = given_or_slurm(options.shards, 1, "--shards", "SLURM_NTASKS");
    if (options.command == "count") {
        const int shard = given_or_slurm(options.shard, 0, "--shard", "SLURM_PROCID");
        if (shard >= shards) {
            throw InputError("--shard {} is not below --shards {}; they count from 0", shard, shards);
        }
        const Source source = open_source(options.data, options.units);
        check_source(options, forest, source);
        if (forest.levels < forest.depth) {
            count_shard(options.forest, forest, source, shard, shards, options.tuning);
        }
        return;
    }
    if (forest.levels < forest.depth) {
        merge_shards(options.forest, forest, shards, options.tuning);
    }
    print(progress(forest));
}

void run(const Options& options) {
    if (options.command == "train" || options.command == "benchmark") {
        run_train(options);
    } else if (options.command == "label") {
        run_label(options);
    } else if (options.command == "test") {
        const Forest forest = trained_forest(options);
        const Source source = open_source(options.data, options.units);
        // On the images that it learnt from, only those held out tell anything.
        const bool is_own = forest.source == source.identity && forest.recipe.images < source.count;
        print(report_accuracy(open_devices(options.tuning)[0], forest, source, is_own ? forest.recipe.images : 0,
                              options.tuning));
    } else if (options.command == "generate") {
        write_folder(open_source(options.data, options.units), options.output);
    } else {
        run_shard_step(options);
    }
}

} // namespace

} // namespace paretune::bodyparts

int main(int argc, char** argv) {
    using namespace paretune;
    return host::run_program("paretune-bodyparts",
                             "Trains and runs a decision forest that finds body parts in depth images.", argc, argv,
                             [](host::Arguments& arguments) { bodyparts::run(bodyparts::parse(arguments)); });
}
