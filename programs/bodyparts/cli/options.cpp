#include "programs/bodyparts/cli/options.hpp"

#include "support/files.hpp"

#include <map>

namespace paretune::bodyparts {

namespace {

using host::Arguments;

const std::vector<int> lane_counts = {0, 1, 2, 4, 8, 16};
const std::vector<int> group_sizes = {0, 1, 2, 4, 8, 16, 32, 64, 128, 256};

void add_forest(Arguments& command, Options& options) {
    command.text("forest", options.forest, "The forest's file");
    command.require("forest");
}

void add_units(Arguments& command, Options& options) {
    command.number("--units", options.units, 1, 1e6, "The depth images' units to a metre");
}

void add_data(Arguments& command, Options& options) {
    command.text("data", options.data, "A folder with depth/ and parts/, or a .json file of figures to generate");
    add_units(command, options);
}

void add_recipe(Arguments& command, Options& options) {
    Recipe& recipe = options.recipe;
    command.number("--trees", recipe.trees, 1, most_trees, "Trees in the forest");
    command.number("--depth", options.depth, 1, most_depth, "Levels of tests in a tree");
    command.number("--features", recipe.features, 16, most_features, "Candidates at each level, a multiple of 16");
    command.number("--samples", recipe.samples, 1, most_samples, "Pixels that each tree draws from each image");
    command.number("--least", recipe.least, 2, 1e9, "A node with fewer samples stays a leaf");
    command.number("--seed", recipe.seed, 0, 2e9, "For the candidates and the samples");
    command.number("--hold-out", options.held_out, 0, 1e7, "Test on this many last images (a tenth, up to 200)");
}

void add_training(Arguments& command, Tuning& tuning) {
    command.section("Training speed (0 and auto suit the device)");
    command.text("--devices", tuning.devices, "Share the images among these: all, or indices such as 0,1");
    command.choice("--counting", tuning.counting, {"auto", "sorted", "atomic"}, "How histograms are filled");
    command.choice("--train-lanes", tuning.train_lanes, lane_counts, "Features in a work-item's vector");
    command.choice("--train-group", tuning.train_group, group_sizes, "Work-group size");
    command.number("--chunk", tuning.chunk, 1, 4096, "The most images in one launch");
    command.number("--histogram-memory", tuning.histogram_memory, 1, 4096, "MiB for one pass over the images");
    command.number("--image-memory", tuning.image_memory, 0, 1e6, "MiB for images that stay on each device");
}

void add_labelling(Arguments& command, Tuning& tuning) {
    command.section("Labelling speed (0 suits the device)");
    command.choice("--label-lanes", tuning.label_lanes, lane_counts, "Pixels in a work-item's vector");
    command.choice("--label-group", tuning.label_group, group_sizes, "Work-group size");
    command.choice("--together", tuning.together, {0, 1}, "A vector's pixels share their nodes until they part");
}

} // namespace

Options parse(Arguments& program) {
    Options options{.data = share_folder() / "programs/bodyparts/poses.json"};
    std::map<std::string, Arguments*> commands;
    const auto add = [&](const char* name, const char* description) -> Arguments& {
        return *(commands[name] = &program.command(name, description));
    };

    Arguments& train = add("train", "Grows a forest, or carries on from its checkpoint, and tests it");
    add_forest(train, options);
    train.number("--levels", options.levels, 0, most_depth, "Stop after growing this many levels");
    Arguments& benchmark = add("benchmark", "Trains and tests a forest without keeping it");
    for (Arguments* command : {&train, &benchmark}) {
        add_data(*command, options);
        add_recipe(*command, options);
        add_training(*command, options.tuning);
        add_labelling(*command, options.tuning);
    }

    Arguments& label = add("label", "Labels the pixels of depth images");
    add_forest(label, options);
    label.texts("images", options.images, "16-bit grey PNG or PGM files");
    label.require("images");
    label.text("-o,--output", options.output, "The folder for NAME.parts.png and NAME.colours.png");
    label.require("--output");
    add_units(label, options);
    add_labelling(label, options.tuning);

    Arguments& test = add("test", "Measures a forest's accuracy on labelled images");
    add_forest(test, options);
    add_data(test, options);
    test.require("data");
    add_labelling(test, options.tuning);

    Arguments& generate = add("generate", "Writes generated figures as a folder of images");
    generate.text("folder", options.output, "Where depth/ and parts/ go");
    generate.require("folder");
    generate.text("data", options.data, "A .json file of figures to generate");

    Arguments& count = add("count", "Counts one shard of the images for a forest's next level");
    add_forest(count, options);
    add_data(count, options);
    count.number("--shard", options.shard, 0, 1e5, "This shard's number, from 0 (SLURM_PROCID)");
    Arguments& merge = add("merge", "Grows a forest's next level from the counted shards");
    add_forest(merge, options);
    for (Arguments* command : {&count, &merge}) {
        command->number("--shards", options.shards, 1, 1e5, "How many shards there are (SLURM_NTASKS)");
        add_training(*command, options.tuning);
    }

    options.tuning.build_flags = program.parse();
    for (const auto& [name, command] : commands) {
        options.command = command->chosen() ? name : options.command;
    }
    return options;
}

} // namespace paretune::bodyparts
