#include "tests/cli/author.hpp"

#include "support/stopwatch.hpp"

#include <algorithm>
#include <fstream>
#include <thread>

namespace paretune::testing {

Author::Author(std::string_view body, std::string_view changes)
    : program_(Json::parse(R"({
        "source": "k.cl", "sizes": {"N": 64}, "parameters": {"P": [0, 1, 2, 3]},
        "buffers": {"y": {"type": "float", "count": "N", "output": true}},
        "steps": [{"kernel": "k", "global": ["N"], "local": [2], "args": ["y", {"int": "P"}]}]})")) {
    environment = {"LD_PRELOAD=" PARETUNE_FAULTY_DRIVER, "DRIVER_LOG=" + (path() / "driver.log").string()};
    set_body(body);
    change(changes);
}

void Author::set_body(std::string_view body, std::string_view before) const {
    write("k.cl", fmt::format("{}\nkernel void k(global float* y, int p) {{\nconst int i = get_global_id(0);\n{}\n}}\n",
                              before, body));
}

void Author::change(std::string_view changes) {
    program_.merge_patch(Json::parse(changes));
    write("k.json", dump(program_));
}

Outcome Author::attempt(const std::string& command, Words options) const {
    options.insert(options.begin(), {command, "k.json"});
    return run(options);
}

Json Author::ask(const std::string& command, Words options) const {
    options.insert(options.begin(), {command, "k.json"});
    return json(options);
}

Json Author::sweep(Words options) const {
    options.insert(options.end(), {"--strategy", "exhaustive"});
    return ask("tune", options);
}

std::vector<Json> Author::results(Words options) const {
    std::vector<Json> rows = ask("results", std::move(options));
    std::ranges::stable_sort(rows, {}, [](const Json& row) { return row["config"]["P"].get<int>(); });
    return rows;
}

std::string Author::statuses(Words options) const {
    std::string text;
    for (const Json& row : results(std::move(options))) {
        text += (text.empty() ? "" : " ") + row["status"].get<std::string>();
    }
    return text;
}

std::size_t Author::logged(const std::string& line) const {
    std::ifstream log(path() / "driver.log");
    std::size_t count = 0;
    for (std::string one; std::getline(log, one);) {
        count += one == line ? 1 : 0;
    }
    return count;
}

void Author::forget_log() const {
    write("driver.log", "");
}

bool eventually(const std::function<bool()>& condition) {
    for (const Stopwatch clock; clock.seconds() < 60;) {
        if (condition()) {
            return true;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return false;
}

} // namespace paretune::testing
