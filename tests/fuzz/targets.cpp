// libFuzzer's entry. PARETUNE_FUZZ names the parser, which may refuse its input but must not fail in any other way.

#include "datasets/dataset.hpp"
#include "repo/server/api.hpp"
#include "support/files.hpp"
#include "tuner/exchange/result_file.hpp"
#include "tuner/expression/expression.hpp"
#include "tuner/program/kernel_plan.hpp"
#include "tuner/worker/stream.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <functional>
#include <sstream>

namespace {

using namespace paretune;
namespace fs = std::filesystem;

fs::path as_file(const char* name, std::string_view bytes) {
    static const ScratchFolder folder;
    write_file(folder.path() / name, bytes);
    return folder.path() / name;
}

void fuzz_expression(std::string_view text) {
    const Bindings values{{"A", std::int64_t{3}}, {"B", 2.5}, {"S", std::string("text")}, {"i", std::int64_t{0}}};
    const expression::Expression parsed(text, std::vector<std::string>{"A", "B", "S", "i"});
    parsed.canonical_text();
    std::array<Scalar, 4> column;
    const std::array<std::function<void()>, 3> uses{[&] { parsed.evaluate(values); },
                                                    [&] { parsed.evaluate_list(values); },
                                                    [&] { parsed.tabulate(values, "i", 0, column); }};
    for (const auto& use : uses) {
        try {
            use();
        } catch (const expression::EvaluationError&) {
            continue;
        }
    }
}

/// Loading runs nothing but the compiler that a flag catalogue asks about, which random text must not choose.
void fuzz_program(std::string_view text) {
    if (text.find("catalogue") != std::string_view::npos || text.find("\\u") != std::string_view::npos) {
        return;
    }
    // A second part after a zero byte is the kernel's source.
    const std::size_t end = std::min(text.find('\0'), text.size());
    as_file("k.cl", text.substr(std::min(end + 1, text.size())));
    const program::Program loaded = program::load(as_file("program.json", text.substr(0, end)).string());
    const std::vector<program::Workload> workloads = bind_workloads(loaded, {}, {});
    const space::Space space = make_space(loaded, workloads);
    const Bindings config = space.config(default_point(loaded, workloads, space));
    if (std::holds_alternative<program::KernelBody>(loaded.body)) {
        plan_kernel(loaded, workloads.front(), config);
    }
}

void fuzz_dataset(std::string_view bytes) {
    const auto dataset = datasets::Dataset::open_file(as_file("data", bytes));
    constexpr std::int64_t worth_decoding = 1 << 20;
    if (std::get<std::int64_t>(dataset.sizes({}).at("count")) <= worth_decoding) {
        dataset.elements({});
    }
}

void fuzz_stream(std::string_view bytes) {
    const int stream = open(as_file("stream", bytes).c_str(), O_RDONLY | O_CLOEXEC);
    while (worker::receive_message(stream)) {
    }
    close(stream);
}

void fuzz_results(std::string_view bytes) {
    exchange::read_results(as_file(bytes.starts_with('{') ? "results.json" : "results.csv", bytes));
}

/// The first line is a path with NAME=VALUE words, and anything after it a body to post.
void fuzz_request(std::string_view text) {
    static const server::Settings settings{.store = as_file("server.db", "")};
    static server::Api api(settings);
    const std::size_t end = std::min(text.find('\n'), text.size());
    server::Request request{.content_type = "application/json",
                            .body = std::string(text.substr(std::min(end + 1, text.size())))};
    request.method = request.body.empty() ? "GET" : "POST";
    std::istringstream words{std::string(text.substr(0, end))};
    words >> request.path;
    for (std::string word; words >> word;) {
        request.parameters.emplace(word.substr(0, word.find('=')), word.substr(word.find('=') + 1));
    }
    if (!api.objection(request) && api.answer(request).status >= sync::status::broken) {
        std::abort();
    }
}

const std::map<std::string_view, void (*)(std::string_view)> targets{
    {"expression", fuzz_expression}, {"program", fuzz_program}, {"dataset", fuzz_dataset},
    {"stream", fuzz_stream},         {"results", fuzz_results}, {"request", fuzz_request}};

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    static const char* const chosen = std::getenv("PARETUNE_FUZZ");
    static const auto target = targets.at(chosen == nullptr ? "" : chosen);
    try {
        target({data, size});
    } catch (const InputError&) {
        return 0;
    }
    return 0;
}
