#include "tests/commands/project.hpp"

namespace paretune::testing {

void Project::describe(const std::string& members) const {
    write("program.json", "{" + members + "}");
}

void Project::script(const std::string& values, const std::string& script, const std::string& more_members) const {
    write("run.sh", script + "\n");
    describe(R"("parameters": {"P": )" + values + R"(}, "run": ["sh", "run.sh", "{P}", "{scratch}"])" +
             (more_members.empty() ? "" : ", " + more_members));
}

Json Project::tune(Words options) const {
    options.insert(options.begin(), {"tune", ".", "--strategy", "exhaustive"});
    return json(options);
}

std::map<std::string, Json> Project::results() const {
    std::map<std::string, Json> by_value;
    for (const Json& result : json({"results", "."})) {
        by_value[to_text(result.at("config").at("P").get<Scalar>())] = result;
    }
    return by_value;
}

std::string Project::statuses() const {
    std::string text;
    for (const auto& [value, result] : results()) {
        text += (text.empty() ? "" : " ") + value + ":" + result.at("status").get<std::string>();
    }
    return text;
}

} // namespace paretune::testing
