#include "programs/host/output.hpp"
#include "programs/network/idx.hpp"
#include "programs/network/trainer.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/stopwatch.hpp"

#include <algorithm>

namespace paretune::network {

namespace {

namespace fs = std::filesystem;

struct Options {
    std::string graph;
    std::string data;
    std::string labels;
    std::string model;
    std::string predictions;
    std::string devices;
    int replicas = 1;
    /// Zero leaves these to the graph.
    int batch = 0;
    int epochs = 0;
    double rate = 0;
    int seed = 0;
    Setup setup;
};

void add_shared_options(host::Arguments& command, Options& options) {
    command.number("--batch", options.batch, 0, 1 << 16, "Samples in a step, over all replicas; 0 keeps the default");
    command.text("--devices", options.devices, "Run a replica on each of these: indices with commas, or \"all\"");
    command.number("--replicas", options.replicas, 1, 64,
                   "Without --devices: replicas, on the chosen device and the next ones of its platform in turn");
    command.choice("--fused", options.setup.fused, {-1, 0, 1},
                   "Fuse a convolution with its max pool, and an LSTM's steps; -1 suits the device");
    options.setup.tiling.add_options(command);
}

std::vector<host::Device> open_replicas(const Options& options) {
    host::compile_once_for_all_group_sizes();
    std::vector<host::Device> devices = host::open_devices(options.devices);
    if (!options.devices.empty()) {
        if (options.replicas != 1) {
            throw InputError("--devices already gives the replicas, one for each index; drop --replicas");
        }
        return devices;
    }
    std::array<cl_device_id, 64> ids{};
    cl_uint count = 0;
    host::check(clGetDeviceIDs(devices[0].info<cl_platform_id>(CL_DEVICE_PLATFORM), CL_DEVICE_TYPE_ALL, ids.size(),
                               ids.data(), &count),
                "clGetDeviceIDs");
    const std::size_t first = std::ranges::find(ids, devices[0].id()) - ids.begin();
    for (int rank = 1; rank < options.replicas; ++rank) {
        devices.emplace_back(ids[(first + rank) % std::min<std::size_t>(count, ids.size())]);
    }
    return devices;
}

/// A file, or the name of a bundled graph. A folder of IDX files gets the default graph.
Job open_job(const std::string& name) {
    const fs::path bundled = share_folder() / "programs/network/graphs";
    if (fs::is_directory(name)) {
        Job job = read_job(bundled / "cnn.json");
        job.source = {.kind = Source::Kind::folder, .folder = name};
        return job;
    }
    const fs::path own = bundled / (name + ".json");
    return read_job(!fs::exists(name) && exists(own) ? own : fs::path(name));
}

void check_fit(const Samples& samples, Shape shape, const std::string& name) {
    if (samples.shape != shape) {
        throw InputError("{}: the samples to test are {}, but those trained on are {}; bring them to one shape", name,
                         samples.shape.text(), shape.text());
    }
}

double accuracy(const std::vector<int>& classes, const std::vector<int>& labels) {
    double right = 0;
    for (std::size_t index = 0; index < classes.size(); ++index) {
        right += classes[index] == labels[index] ? 1 : 0;
    }
    return right / classes.size();
}

void train(Options& options) {
    Job job = open_job(options.graph);
    if (!options.data.empty()) {
        job.source = {.kind = Source::Kind::folder, .folder = options.data};
    }
    host::check_outputs({options.model}, job.source.files_and({options.graph}));
    Training& training = job.training;
    training.batch = options.batch != 0 ? options.batch : training.batch;
    training.epochs = options.epochs != 0 ? options.epochs : training.epochs;
    training.rate = options.rate != 0 ? options.rate : training.rate;
    training.seed = options.seed != 0 ? options.seed : training.seed;

    Samples taught = job.source.load(Part::train);
    Samples unseen = job.source.load(Part::test);
    check_fit(unseen, taught.shape, options.data.empty() ? options.graph : options.data);
    job.graph.fit(taught.shape, 1 + std::max(std::ranges::max(taught.labels), std::ranges::max(unseen.labels)));
    Model model{job.graph, Scaling::of(taught), job.graph.first_weights(training.seed)};
    model.scaling.apply(taught);
    model.scaling.apply(unseen);

    options.setup.devices = open_replicas(options);
    training.batch = static_cast<int>(std::min<std::size_t>(training.batch, taught.count()));
    Trainer trainer(model, training, options.setup);
    const Progress done = trainer.train(taught, [&](const Progress& progress) {
        fmt::print(stderr, "epoch {} of {}: loss {:.4f} after {:.2f} s\n", progress.epoch, training.epochs,
                   progress.loss, progress.seconds);
    });
    if (!options.model.empty()) {
        model.weights = trainer.replicas()[0].weights();
        write_file(options.model, encode_model(model));
    }
    fmt::print("{}\n", host::metrics_line({{"time", done.seconds},
                                           {"samples_per_s", done.samples / done.seconds},
                                           {"accuracy", accuracy(trainer.classify(unseen), unseen.labels)},
                                           {"loss", done.loss},
                                           {"bytes_exchanged", done.bytes_exchanged}}));
}

void evaluate(Options& options) {
    const Model model = read_model(options.model);
    const bool is_idx = fs::is_regular_file(options.data) && !options.data.ends_with(".json");
    if (!is_idx && !options.labels.empty()) {
        throw InputError("--labels goes with an IDX file of samples, which {} is not; drop it", options.data);
    }
    const Source source = is_idx ? Source() : open_job(options.data).source;
    host::check_outputs({options.predictions}, source.files_and({options.model, options.data, options.labels}));
    Samples samples = is_idx ? read_idx(options.data, options.labels) : source.load(Part::test);
    check_fit(samples, model.graph.input(), options.data);
    model.scaling.apply(samples);

    options.setup.devices = open_replicas(options);
    const std::size_t batch = std::min<std::size_t>(options.batch != 0 ? options.batch : 64, samples.count());
    Trainer trainer(model, {.batch = static_cast<int>(batch)}, options.setup);
    const Stopwatch stopwatch;
    const std::vector<int> classes = trainer.classify(samples);
    Metrics metrics = {{"time", stopwatch.seconds()}};
    metrics["samples_per_s"] = classes.size() / metrics["time"];
    if (!samples.labels.empty()) {
        metrics["accuracy"] = accuracy(classes, samples.labels);
    }
    if (!options.predictions.empty()) {
        std::string lines;
        for (const int found : classes) {
            lines += fmt::format("{}\n", found);
        }
        write_file(options.predictions, lines);
    }
    fmt::print("{}\n", host::metrics_line(metrics));
}

void run(host::Arguments& arguments) {
    Options options{.graph = "cnn"};
    host::Arguments& training = arguments.command("train", "Train a graph, and test it on unseen samples");
    training.text("graph", options.graph, "A JSON file; cnn, mlp or recall; or a folder of IDX files");
    training.text("--data", options.data, "A folder of IDX files, in place of the graph's data");
    training.text("--save", options.model, "Write the trained model to this file");
    training.number("--epochs", options.epochs, 0, 1e6, "Passes over the samples; 0 keeps the graph's");
    training.number("--rate", options.rate, 0, 100, "The first learning rate; 0 keeps the graph's");
    training.number("--seed", options.seed, 0, 1e9, "For the first weights and the order; 0 keeps the graph's");
    training.choice("--bits", options.setup.bits, {32, 1}, "For each number of an exchanged gradient");
    add_shared_options(training, options);

    host::Arguments& testing = arguments.command("evaluate", "Classify samples with a saved model");
    testing.text("model", options.model, "What train --save wrote");
    testing.text("data", options.data, "An IDX file, or a folder or graph whose test samples are meant");
    testing.text("--labels", options.labels, "The IDX file's labels, to measure the accuracy");
    testing.text("--predictions", options.predictions, "Write each sample's class to a line of this file");
    testing.require("model");
    testing.require("data");
    add_shared_options(testing, options);

    options.setup.flags = arguments.parse();
    (training.chosen() ? train : evaluate)(options);
}

} // namespace

} // namespace paretune::network

int main(int argc, char** argv) {
    return paretune::host::run_program("paretune-network", "Trains and runs neural networks that classify.", argc, argv,
                                       paretune::network::run);
}
