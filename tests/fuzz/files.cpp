// The targets whose input a user writes or names.

#include "support/files.hpp"

#include "datasets/dataset.hpp"
#include "datasets/table.hpp"
#include "programs/network/idx.hpp"
#include "tests/fuzz/targets.hpp"
#include "tuner/exchange/bundle.hpp"
#include "tuner/exchange/result_file.hpp"
#include "tuner/learn/csv_sheet.hpp"
#include "tuner/measure/kernel_source.hpp"
#include "tuner/program/command_plan.hpp"
#include "tuner/program/draft.hpp"
#include "tuner/program/kernel_plan.hpp"

#include <algorithm>
#include <array>

namespace paretune::fuzz {
namespace {

namespace fs = std::filesystem;

/// The parts of an input as files with these names.
class Files : public ScratchFolder {
public:
    Files(std::string_view input, std::initializer_list<const char*> names) : first_(path() / *names.begin()) {
        const std::vector<std::string_view> parts = parts_of(input);
        for (std::size_t n = 0; n < std::min(parts.size(), names.size()); ++n) {
            const fs::path file = path() / std::data(names)[n];
            fs::create_directories(file.parent_path());
            write_file(file, parts[n]);
        }
    }

    const fs::path& first() const { return first_; }

private:
    fs::path first_;
};

bool mentions(std::string_view text, std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return text.find(word) != std::string::npos; });
}

void try_plans(const program::Program& loaded) {
    const std::vector<program::Workload> workloads = bind_workloads(loaded, {}, {});
    const space::Space space = make_space(loaded, workloads);
    const Bindings config = space.config(default_point(loaded, workloads, space));
    if (const auto* body = std::get_if<program::KernelBody>(&loaded.body)) {
        plan_kernel(loaded, workloads.front(), config);
        const measure::KernelSource source(body->source);
        if (source.can_join({})) {
            source.unit(std::array{source.used(config, ""), config}, "");
        }
    } else if (std::holds_alternative<program::CommandBody>(loaded.body)) {
        plan_command(loaded, workloads.front(), config);
    }
}

void try_elements(const fs::path& file, std::size_t choice) {
    constexpr std::array<unsigned, 4> lanes{1, 1, 3, 4};
    const datasets::ElementType type{static_cast<datasets::NumberType>(choice % 11), lanes.at(choice % lanes.size())};
    const auto dataset = datasets::Dataset::open_file(file);
    constexpr std::int64_t worth_decoding = 1 << 16;
    if (std::get<std::int64_t>(dataset.sizes(type).at("count")) <= worth_decoding) {
        dataset.elements(type);
    }
}

void try_rows(const fs::path& file) {
    const auto table = datasets::Table::open(file);
    std::vector<double> numbers(table.rows() * table.width());
    table.read(0, numbers);
}

} // namespace

void try_expression(std::string_view text) {
    using expression::EvaluationError;
    const Bindings values{{"A", std::int64_t{3}}, {"B", 2.5}, {"S", std::string("text")}, {"i", std::int64_t{0}}};
    const expression::Expression parsed(text, std::vector<std::string>{"A", "B", "S", "i"});
    parsed.canonical_text();
    std::array<Scalar, 4> column;
    may_refuse<EvaluationError>([&] { parsed.evaluate(values); });
    may_refuse<EvaluationError>([&] { parsed.evaluate_list(values); });
    may_refuse<EvaluationError>([&] { parsed.tabulate(values, "i", 0, column); });
}

void try_program(std::string_view files) {
    // Loading runs the compiler that a flag catalogue names, and reads what paths name. Random text must choose
    // neither.
    if (mentions(files, {"catalogue", "\\u", "\"/", "\\/", "..\"", "../"})) {
        return;
    }
    const Files folder(files, {"program.json", "k.cl", "k.h", "data.raw"});
    may_refuse([&] { program::draft_program(folder.path() / "k.cl", "", folder.path()); });
    try_plans(program::load(folder.first().string()));
}

void try_dataset(std::string_view bytes) {
    if (bytes.starts_with('\0') || bytes.starts_with('\x1f')) {
        const Files folder(bytes, {"images", "labels"});
        network::read_idx(folder.first(), parts_of(bytes).size() > 1 ? folder.path() / "labels" : "");
    } else if (bytes.starts_with('\x93')) {
        const Files folder(bytes, {"data.npy"});
        may_refuse([&] { try_rows(folder.first()); });
        try_elements(folder.first(), bytes.size());
    } else if (bytes.starts_with('P') || bytes.starts_with('\x89') || bytes.starts_with("\xff\xd8")) {
        try_elements(Files(bytes, {"data.pgm"}).first(), bytes.size());
    } else {
        try_rows(Files(bytes, {"data.csv"}).first());
    }
}

void try_results(std::string_view files) {
    // Hardly a change to an archive gets past its checksums, so bundles and experiments also come unpacked.
    if (parts_of(files).size() > 1) {
        exchange::read_results(
            mentions(files, {exchange::bundle_format})
                ? Files(files, {"bundle.json", "results.json"}).path()
                : Files(files, {".cm/meta.json", "ckp-a.0001.json", "ckp-a.0002.json", "ckp-b.0001.json"}).path());
        return;
    }
    const Files folder(files, {"results"});
    if (exchange::is_bundle(folder.first())) {
        may_refuse([&] { exchange::unpack_bundle(folder.first(), {}, folder.path() / "unpacked"); });
    } else if (learn::Question question; exchange::is_table(folder.first())) {
        may_refuse([&] { learn::csv_sheet("results", files, question); });
    }
    exchange::read_results(folder.first());
}

} // namespace paretune::fuzz
