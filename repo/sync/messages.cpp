#include "repo/sync/messages.hpp"

#include "repo/json_text.hpp"

#include <fmt/compile.h>

#include <algorithm>

namespace paretune::sync {

using repo::json_text;

std::string signed_ids(const Batch& batch) {
    std::vector<std::string_view> ids(batch.omitted.begin(), batch.omitted.end());
    for (const repo::ResultRow& row : batch.rows) {
        ids.emplace_back(row.id);
    }
    std::ranges::sort(ids);
    return fmt::to_string(fmt::join(ids, ""));
}

std::string signed_text(const Batch& batch) {
    return fmt::format("paretune batch 1\n{}\n{}\n{}", batch.contributor, batch.context.dataset, signed_ids(batch));
}

std::string signed_text(const Retraction& retraction) {
    return fmt::format("paretune retraction 1\n{}\n{}\n{}", retraction.contributor, retraction.server,
                       fmt::join(retraction.ids, ""));
}

std::string signed_text(const Profile& profile) {
    return fmt::format("paretune profile 1\n{}\n{}\n{}\n{}", profile.contributor, profile.server, profile.revision,
                       profile.nickname);
}

void append_json(std::string& out, const repo::ResultRow& row) {
    fmt::memory_buffer text;
    fmt::format_to(fmt::appender(text),
                   FMT_COMPILE(R"({{"id":{},"config":{},"status":{},"metrics":{},"samples":{},"stage":{},)"
                               R"("stopped_early":{},"deadline":{},"verified":{},"reference":{},"trial":{},)"
                               R"("baseline":{},"measured_at":{}}})"),
                   json_text(row.id), row.config, json_text(row.status), row.metrics, row.samples, json_text(row.stage),
                   row.stopped_early, json_text(row.deadline), row.verified, json_text(row.reference),
                   json_text(row.trial), row.baseline, row.measured_at);
    out.append(text.data(), text.size());
}

void append_json(std::string& out, const Batch& batch) {
    const repo::Context& context = batch.context;
    out += fmt::format(R"({{"contributor":{},"signature":{},)"
                       "\n"
                       R"("context":{{"program":{},"fingerprint":{},"dataset":{},"dataset_hash":{},"sizes":{},)"
                       R"("platform":{}}},)"
                       "\n"
                       R"("omitted":{},"results":[)",
                       json_text(batch.contributor), json_text(batch.signature), json_text(context.program),
                       json_text(context.fingerprint), json_text(context.dataset), json_text(context.dataset_hash),
                       json_text(context.sizes), json_text(context.platform), json_text(batch.omitted));
    for (const repo::ResultRow& row : batch.rows) {
        out += &row == batch.rows.data() ? "\n" : ",\n";
        append_json(out, row);
    }
    out += "]}";
}

std::string to_json(const Retraction& retraction) {
    return fmt::format(R"({{"server":"{}","contributor":"{}","ids":{},"signature":"{}"}})", retraction.server,
                       retraction.contributor, json_text(retraction.ids), retraction.signature);
}

std::string to_json(const Profile& profile) {
    return fmt::format(R"({{"server":"{}","contributor":"{}","nickname":{},"revision":{},"signature":"{}"}})",
                       profile.server, profile.contributor, json_text(profile.nickname), profile.revision,
                       profile.signature);
}

std::size_t size_of(const repo::ResultRow& row) {
    constexpr std::size_t the_rest = 260;
    return the_rest + row.config.size() + row.samples.size() + row.metrics.size() + row.reference.size() +
           row.trial.size();
}

std::string upload_json(const std::vector<Batch>& batches) {
    std::string text = R"({"batches":[)";
    for (const Batch& batch : batches) {
        text += &batch == batches.data() ? "\n" : ",\n";
        append_json(text, batch);
    }
    return text += "]}";
}

std::string introduction_json(const Profile& profile, const std::string& invitation) {
    return fmt::format(R"({{"profile":{},"invitation":{}}})", to_json(profile), json_text(invitation));
}

} // namespace paretune::sync
