#include "tuner/cli/commands/list.hpp"

#include "datasets/dataset.hpp"
#include "support/json.hpp"
#include "tuner/program/program.hpp"

namespace paretune::cli {

void list(const ListOptions& options) {
    Json all = {{"programs", Json::array()}, {"datasets", Json::array()}};
    std::size_t width = 0;
    const auto add = [&](const char* kind, const std::string& name, const std::string& description) {
        all[kind].push_back({{"name", name}, {"description", description}});
        width = std::max(width, name.size());
    };
    for (const std::string& name : program::bundled_names()) {
        add("programs", name, program::bundled_description(name));
    }
    for (const std::string& name : datasets::Dataset::bundled_names()) {
        add("datasets", name, datasets::Dataset::open(name).description());
    }
    if (options.json) {
        fmt::print("{}\n", dump(all));
        return;
    }
    for (const char* kind : {"programs", "datasets"}) {
        fmt::print("{}\n", kind);
        for (const Json& entry : all[kind]) {
            fmt::print("  {:{}}  {}\n", entry["name"].get<std::string>(), width,
                       entry["description"].get<std::string>());
        }
    }
}

} // namespace paretune::cli
