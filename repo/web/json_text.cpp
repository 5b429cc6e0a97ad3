#include "repo/web/json_text.hpp"

#include <cmath>

namespace paretune::web {

std::string json_number(double value) {
    return std::isfinite(value) ? fmt::to_string(value) : "null";
}

std::string json_object(std::initializer_list<std::pair<std::string_view, std::string_view>> members) {
    std::string text = "{";
    for (const auto& [key, value] : members) {
        text.append(text.size() == 1 ? "\"" : ",\"").append(key).append("\":").append(value);
    }
    return text += "}";
}

std::string json_of(const repo::Context& context) {
    return json_object({{"program", json_of(context.program)},
                        {"fingerprint", json_of(context.fingerprint)},
                        {"dataset", json_of(context.dataset)},
                        {"dataset_hash", json_of(context.dataset_hash)},
                        {"sizes", json_of(context.sizes)},
                        {"platform", json_of(context.platform)},
                        {"origin", json_of(name_of(context.origin.kind))},
                        {"source", json_of(context.origin.source)},
                        {"nickname", json_of(context.origin.nickname)}});
}

} // namespace paretune::web
