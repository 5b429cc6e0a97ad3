#include "programs/network/files.hpp"

#include "programs/network/field.hpp"
#include "programs/network/generated.hpp"
#include "support/files.hpp"

#include <bit>
#include <cstring>
#include <set>

namespace paretune::network {

namespace {

namespace fs = std::filesystem;
using Kind = Layer::Kind;
using Words = std::vector<std::string>;

static_assert(std::endian::native == std::endian::little, "model files hold little-endian floats");

constexpr std::size_t most_text = 1 << 20;
constexpr int most_units = 1 << 16;
constexpr std::string_view model_start = R"({"paretune-network":1,)";

Json parse(std::string_view text, const fs::path& file) {
    std::vector<std::set<std::string>> keys;
    int parts = 0;
    const auto watch = [&](int, Json::parse_event_t event, const Json& value) {
        if (++parts > 30000) {
            throw InputError("{}: it is far larger than a graph of 1000 layers, which is the most", file.string());
        }
        if (event == Json::parse_event_t::object_start) {
            keys.emplace_back();
        } else if (event == Json::parse_event_t::object_end) {
            keys.pop_back();
        } else if (event == Json::parse_event_t::key && !keys.back().insert(value.get<std::string>()).second) {
            throw InputError("{}: one object has the key {} twice; keep one", file.string(), dump(value));
        }
        return true;
    };
    try {
        return Json::parse(text, watch, true, true);
    } catch (const Json::exception& error) {
        throw InputError("{}: it is not valid JSON: {}", file.string(), std::strchr(error.what(), ' ') + 1);
    }
}

/// One number for both axes, or [rows, columns].
void read_sweeps(const std::optional<Field>& field, Layer& layer, int Sweep::* member) {
    if (field) {
        const std::vector<Field> both = field->json().is_array() ? field->items(2, 2) : std::vector{*field, *field};
        layer.down.*member = both[0].number<int>(1, 4096);
        layer.across.*member = both[1].number<int>(1, 4096);
    }
}

std::vector<std::size_t> read_inputs(const Field& field, bool is_join, const Words& names) {
    const std::optional<Field> stated = is_join ? field.require("inputs", R"(["a", "b"])") : field.find("input");
    if (!stated) {
        return {names.size() - 1};
    }
    std::vector<std::size_t> inputs;
    for (const Field& name : is_join ? stated->items(2, 64) : std::vector{*stated}) {
        const auto found = std::ranges::find(names, name.text());
        if (found == names.end() || found->empty()) {
            Words known = names;
            std::erase(known, "");
            name.fail(
                fmt::format(R"(no earlier layer has the name "{}"; {})", name.text(), suggest(name.text(), known)));
        }
        inputs.push_back(found - names.begin());
    }
    return inputs;
}

Layer read_layer(const Field& field, const Words& names, bool is_last) {
    static const Words types = {"dense", "convolution", "max_pool", "average_pool", "lstm", "add", "concat"};
    static const std::vector<Words> own_keys = {{"input", "units", "activation"},
                                                {"input", "filters", "size", "stride", "padding", "activation"},
                                                {"input", "size", "stride"},
                                                {"input", "size", "stride"},
                                                {"input", "units", "sequence"},
                                                {"inputs", "activation"},
                                                {"inputs"}};
    const std::size_t type = field.require("type", R"("dense")").choice(types);
    Words keys = own_keys[type];
    keys.insert(keys.end(), {"type", "name"});
    field.allow_only(keys);

    Layer layer{.kind = static_cast<Kind>(type + 1), .place = field.place()};
    layer.inputs = read_inputs(field, layer.kind == Kind::add || layer.kind == Kind::concat, names);
    if (layer.kind == Kind::convolution) {
        layer.units = field.require("filters", "16").number<int>(1, most_units);
        field.require("size", "3");
    } else if (layer.kind == Kind::lstm || (layer.kind == Kind::dense && !is_last)) {
        field.require("units", "64");
    }
    field.read("units", layer.units, 1, most_units);
    const bool is_pool = layer.kind == Kind::max_pool || layer.kind == Kind::average_pool;
    layer.down.size = layer.across.size = is_pool ? 2 : 1;
    read_sweeps(field.find("size"), layer, &Sweep::size);
    if (is_pool) {
        layer.down.stride = layer.down.size;
        layer.across.stride = layer.across.size;
    }
    read_sweeps(field.find("stride"), layer, &Sweep::stride);
    if (const auto padding = field.find("padding")) {
        layer.is_padded = padding->choice({"valid", "same"}) == 1;
    }
    if (const auto sequence = field.find("sequence")) {
        layer.gives_sequence = sequence->boolean();
    }
    if (const auto activation = field.find("activation")) {
        if (activation->text() == "softmax") {
            activation->fail("softmax always follows the last layer; leave this out");
        }
        layer.activation = static_cast<Activation>(activation->choice({"linear", "relu", "tanh", "sigmoid"}));
    }
    return layer;
}

Graph read_graph(const Field& root) {
    const Field list = root.require("layers", R"([{"type": "dense"}])");
    const std::vector<Field> fields = list.items(1, 1000);
    Graph graph{.layers = {Layer()}};
    Words names = {"input"};
    std::set<std::size_t> used;
    for (const Field& field : fields) {
        graph.layers.push_back(read_layer(field, names, &field == &fields.back()));
        used.insert(graph.layers.back().inputs.begin(), graph.layers.back().inputs.end());
        const std::optional<Field> name = field.find("name");
        if (name && !name->text().empty() && std::ranges::count(names, name->text()) != 0) {
            name->fail(fmt::format(R"("{}" is taken; choose another name)", name->text()));
        }
        names.push_back(name ? name->text() : "");
    }
    for (std::size_t index = 1; index < fields.size(); ++index) {
        if (!used.contains(index)) {
            fields[index - 1].fail("nothing uses this layer; name it as a later one's input, or remove it");
        }
    }
    graph.text = dump(list.json());
    return graph;
}

Source read_generator(const Field& data) {
    const bool is_glyphs = data.find("generate")->choice({"glyphs", "recall"}) == 0;
    const std::string length = is_glyphs ? "side" : "steps";
    data.allow_only({"generate", "train", "test", "seed", length});
    Source source{.kind = is_glyphs ? Source::Kind::glyphs : Source::Kind::recall};
    data.read(length, source.length, 1, 1024);
    data.read("seed", source.seed, 0, 1e9);
    const int most = (1 << 28) / (source.length * (is_glyphs ? source.length : recall_symbols));
    source.counts = {std::min(source.counts[0], most), std::min(source.counts[1], most)};
    data.read("train", source.counts[0], 1, most);
    data.read("test", source.counts[1], 1, most);
    return source;
}

Source read_source(const Field& data, const fs::path& folder) {
    if (data.json().is_string()) {
        return {.kind = Source::Kind::folder, .folder = folder / data.text()};
    }
    if (data.find("generate")) {
        return read_generator(data);
    }
    data.allow_only({"train_images", "train_labels", "test_images", "test_labels", "generate"});
    const auto file = [&](const std::string& key) { return folder / data.require(key, R"("FILE")").text(); };
    return {.kind = Source::Kind::files,
            .images = {file("train_images"), file("test_images")},
            .labels = {file("train_labels"), file("test_labels")}};
}

Training read_training(const Field& field) {
    field.allow_only({"epochs", "batch", "rate", "momentum", "decay", "clip", "seed"});
    Training training;
    field.read("epochs", training.epochs, 1, 1e6);
    field.read("batch", training.batch, 1, 1 << 16);
    field.read("rate", training.rate, 1e-9, 100);
    field.read("momentum", training.momentum, 0, 0.999);
    field.read("decay", training.decay, 0, 1);
    field.read("clip", training.clip, 1e-9, 1e9);
    field.read("seed", training.seed, 0, 1e9);
    return training;
}

} // namespace

Job read_job(const fs::path& file) {
    const Json document = parse(read_file(file, most_text), file);
    const Field root(document, file.string());
    root.allow_only({"data", "layers", "training"});
    Job job{read_graph(root)};
    if (const auto data = root.find("data")) {
        job.source = read_source(*data, absolute(file).parent_path());
    }
    if (const auto training = root.find("training")) {
        job.training = read_training(*training);
    }
    return job;
}

Model read_model(const fs::path& file) {
    const std::string bytes = read_file(file, 1 << 30);
    const std::size_t end = bytes.find('\n');
    if (!bytes.starts_with(model_start) || end > 2 * most_text) {
        throw InputError("{}: it is not a saved model; make one with: paretune-network train GRAPH --save FILE",
                         file.string());
    }
    const Json document = parse(std::string_view(bytes).substr(0, end), file);
    const Field root(document, file.string());
    Model model{read_graph(root),
                {root.require("mean", "0").number<double>(-1e39, 1e39),
                 root.require("deviation", "1").number<double>(1e-39, 1e39)}};
    const std::vector<Field> axes = root.require("input", "[28, 28, 1]").items(3, 3);
    Shape input{axes[0].number<int>(1, most_features)};
    input.width = axes[1].number<int>(1, static_cast<int>(most_features / input.size()));
    input.channels = axes[2].number<int>(1, static_cast<int>(most_features / input.size()));
    model.graph.fit(input, root.require("classes", "10").number<int>(1, most_features));
    const std::size_t stored = bytes.size() - end - 1;
    if (stored != model.graph.weight_count * sizeof(float)) {
        throw InputError("{}: it has {} bytes of weights, but its layers need {}; save or copy it again", file.string(),
                         stored, model.graph.weight_count * sizeof(float));
    }
    model.weights.resize(model.graph.weight_count);
    std::memcpy(model.weights.data(), &bytes[end + 1], stored);
    return model;
}

std::string encode_model(const Model& model) {
    const Shape input = model.graph.input();
    std::string bytes = fmt::format(R"({}"input":[{},{},{}],"classes":{},"mean":{},"deviation":{},"layers":{}}})",
                                    model_start, input.height, input.width, input.channels, model.graph.classes(),
                                    model.scaling.mean, model.scaling.deviation, model.graph.text);
    bytes += '\n';
    bytes.append(reinterpret_cast<const char*>(model.weights.data()), model.weights.size() * sizeof(float));
    return bytes;
}

} // namespace paretune::network
