#include "repo/sync/replies.hpp"

#include "repo/json_text.hpp"
#include "repo/sync/fields.hpp"

namespace paretune::sync {

using repo::json_text;

std::string to_json(const Greeting& greeting) {
    return fmt::format(
        R"({{"server":"{}","mark":"{}","time":{},"objection":{},"nickname":{},"revision":{},"pardons":{}}})",
        greeting.server, greeting.mark, greeting.time, json_text(greeting.objection), json_text(greeting.nickname),
        greeting.revision, greeting.pardons);
}

std::string to_json(const Receipt& receipt) {
    return fmt::format(R"({{"mark":"{}","changed":{},"foreign":{}}})", receipt.mark, receipt.changed, receipt.foreign);
}

std::string to_json(const Contributions& contributions) {
    return fmt::format(R"({{"position":{},"more":{},"ids":{}}})", contributions.position, contributions.more,
                       json_text(contributions.ids));
}

std::string to_json(const Refusal& refusal) {
    std::string flaws;
    for (const auto& [id, reason] : refusal.flaws) {
        flaws += fmt::format(R"({}{{"id":"{}","reason":{}}})", flaws.empty() ? "" : ",", id, json_text(reason));
    }
    return fmt::format(R"({{"error":{},"flaws":[{}]}})", json_text(std::string(refusal.what())), flaws);
}

Greeting read_greeting(const std::string& json) {
    Parser parser;
    Fields fields(parser.parse(json), "greeting");
    return {.server = fields.hex("server", id_digits),
            .mark = checked_mark(fields.text("mark")),
            .time = fields.whole("time"),
            .objection = fields.text("objection"),
            .nickname = fields.text("nickname"),
            .revision = fields.whole("revision"),
            .pardons = fields.whole("pardons")};
}

Receipt read_receipt(const std::string& json) {
    Parser parser;
    Fields fields(parser.parse(json), "receipt");
    return {checked_mark(fields.text("mark")), fields.count("changed"), fields.count("foreign")};
}

Contributions read_contributions(const std::string& json) {
    Parser parser;
    Fields fields(parser.parse(json), "contributions");
    return {fields.ids("ids", json.size()), fields.whole("position"), fields.flag("more")};
}

Refusal read_refusal(int http_status, const std::string& body) {
    try {
        Parser parser;
        Fields fields(parser.parse(body), "refusal");
        Refusal refusal(http_status, fmt::format("{:.400}", fields.text("error")));
        for (const Element element : fields.list("flaws", most_ids)) {
            Fields flaw(element, "flaw");
            refusal.flaws.push_back({flaw.hex("id", id_digits), fmt::format("{:.200}", flaw.text("reason"))});
        }
        return refusal;
    } catch (const Refusal&) {
        return {http_status,
                fmt::format("the answer has HTTP status {}, and does not come from Paretune", http_status)};
    }
}

std::string checked_mark(std::string mark) {
    if (mark.empty() || mark.size() > 64 || mark.find_first_not_of("0123456789abcdef-") != std::string::npos) {
        throw Refusal(status::malformed, "\"mark\" is not a mark");
    }
    return mark;
}

} // namespace paretune::sync
