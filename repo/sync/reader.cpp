#include "repo/sync/reader.hpp"

#include "repo/sync/checks.hpp"
#include "repo/sync/fields.hpp"
#include "repo/sync/identity.hpp"
#include "repo/sync/replies.hpp"

#include <algorithm>

namespace paretune::sync {
namespace {

constexpr std::size_t most_members = 4000;

void check_size(std::size_t bytes) {
    if (bytes > largest_result) {
        throw Refusal(status::too_large, fmt::format("a result may have at most {} bytes", largest_result));
    }
}

double read_number(Element element, std::string_view name) {
    return read_as<double>(element, name, "a finite number");
}

std::vector<double> read_numbers(Element element, std::string_view name) {
    std::vector<double> numbers;
    const auto list = read_as<simdjson::dom::array>(element, name, "a list");
    check_size(list.size());
    for (const Element number : list) {
        numbers.push_back(read_number(number, name));
    }
    return numbers;
}

Scalar read_scalar(Element element, std::string_view name) {
    switch (element.type()) {
    case simdjson::dom::element_type::BOOL:
        return static_cast<bool>(element);
    case simdjson::dom::element_type::INT64:
        return static_cast<std::int64_t>(element);
    case simdjson::dom::element_type::DOUBLE:
        return static_cast<double>(element);
    default:
        return std::string(read_as<std::string_view>(element, name, "a number, text, true or false"));
    }
}

template <typename T>
std::map<std::string, T, std::less<>> read_map(Fields& parent, std::string_view key,
                                               T (*read_value)(Element, std::string_view)) {
    std::map<std::string, T, std::less<>> members;
    const auto object = read_as<simdjson::dom::object>(parent.take(key), key, "an object");
    if (object.size() > most_members) {
        throw Refusal(status::too_large, fmt::format("\"{}\" may have at most {} members", key, most_members));
    }
    for (const auto [name, value] : object) {
        members.emplace_hint(members.end(), name, read_value(value, name));
    }
    if (members.size() != object.size()) {
        throw Refusal(status::malformed, fmt::format("\"{}\" has a repeated member", key));
    }
    return members;
}

template <typename Enum>
Enum read_label(Fields& fields, std::string_view key, Enum (*named)(std::string_view)) {
    try {
        return named(fields.text(key));
    } catch (const RunError&) {
        throw Refusal(status::malformed, fmt::format("\"{}\" has an unknown value", key));
    }
}

repo::Context read_context(Element element) {
    Fields fields(element, "context");
    Fields platform(fields.take("platform"), "platform");
    repo::Context context{.program = fields.text("program"),
                          .fingerprint = fields.text("fingerprint"),
                          .dataset = fields.text("dataset"),
                          .dataset_hash = fields.text("dataset_hash"),
                          .sizes = read_map(fields, "sizes", read_scalar),
                          .platform = {.kind = platform.text("kind"),
                                       .vendor = platform.text("vendor"),
                                       .device = platform.text("device"),
                                       .reported_name = platform.text("reported_name"),
                                       .driver = platform.text("driver"),
                                       .compute_units = platform.whole("compute_units"),
                                       .settings = platform.text("settings")}};
    platform.finish();
    fields.finish();
    check_context(context);
    return context;
}

repo::Result read_result(Element element, const repo::Context& context, std::int64_t now) {
    Fields fields(element, "result");
    repo::Result result{.id = fields.hex("id", id_digits),
                        .config = read_map(fields, "config", read_scalar),
                        .status = read_label(fields, "status", repo::status_named),
                        .samples = read_map(fields, "samples", read_numbers),
                        .metrics = read_map(fields, "metrics", read_number),
                        .stage = read_label(fields, "stage", repo::stage_named),
                        .stopped_early = fields.flag("stopped_early"),
                        .deadline = read_number(fields.take("deadline"), "deadline"),
                        .verified = fields.flag("verified"),
                        .reference = fields.text("reference"),
                        .trial = fields.text("trial"),
                        .baseline = fields.flag("baseline"),
                        .measured_at = fields.whole("measured_at")};
    fields.finish();
    check_result(context, result, now);
    return result;
}

void check_signature(const auto& message) {
    if (!is_signed(signed_text(message), message.contributor, message.signature)) {
        throw Refusal(status::forbidden, "the signature does not match the contributor and the content");
    }
}

void check_addressed(const auto& message, std::string_view server) {
    check_signature(message);
    if (message.server != server) {
        throw Refusal(status::forbidden, "it was signed for another server");
    }
}

/// A flawed result becomes an omitted one.
Batch read_batch(Element element, std::int64_t now, std::vector<Flaw>& flaws) {
    Fields fields(element, "batch");
    Batch batch{.contributor = fields.hex("contributor", key_digits),
                .context = read_context(fields.take("context")),
                .omitted = fields.ids("omitted", most_ids),
                .signature = fields.hex("signature", signature_digits)};
    batch.context.origin = {repo::Origin::Kind::pulled, batch.contributor};
    std::size_t bytes = 0;
    for (const Element result : fields.list("results", most_ids)) {
        try {
            repo::ResultRow row = row_of(read_result(result, batch.context, now));
            check_size(size_of(row));
            bytes += size_of(row);
            batch.rows.push_back(std::move(row));
        } catch (const Refusal& flaw) {
            flaws.push_back({batch.omitted.emplace_back(Fields(result, "result").hex("id", id_digits)), flaw.what()});
        }
        // Numbers can grow when they are written out again, and every batch must fit a page of changes.
        if (bytes > largest_request) {
            throw Refusal(status::too_large, fmt::format("a batch may have at most {} bytes", largest_request));
        }
    }
    fields.finish();
    check_signature(batch);
    return batch;
}

Retraction retraction_in(Element element, std::string_view server) {
    Fields fields(element, "retraction");
    Retraction retraction{fields.hex("server", id_digits), fields.hex("contributor", key_digits),
                          fields.ids("ids", most_ids), fields.hex("signature", signature_digits)};
    fields.finish();
    check_addressed(retraction, server);
    return retraction;
}

Profile profile_in(Element element, std::string_view server) {
    Fields fields(element, "profile");
    Profile profile{fields.hex("server", id_digits), fields.hex("contributor", key_digits), fields.text("nickname"),
                    fields.whole("revision"), fields.hex("signature", signature_digits)};
    fields.finish();
    check_nickname(profile.nickname);
    check_addressed(profile, server);
    return profile;
}

void read_change(Element element, std::string_view server, std::int64_t now, Changes& changes) {
    Fields change(element, "change");
    if (change.has("batch")) {
        std::vector<Flaw> flaws;
        changes.accepted.emplace_back(read_batch(change.take("batch"), now, flaws));
        for (const Flaw& flaw : flaws) {
            ++changes.refused[flaw.reason];
        }
    } else if (change.has("retraction")) {
        changes.accepted.emplace_back(retraction_in(change.take("retraction"), server));
    } else if (change.has("profile")) {
        changes.accepted.emplace_back(profile_in(change.take("profile"), server));
    } else {
        changes.accepted.emplace_back(Ban{change.hex("ban", key_digits)});
    }
}

} // namespace

std::vector<Batch> read_upload(const std::string& json) {
    Parser parser;
    Fields upload(parser.parse(json), "upload");
    std::vector<Batch> batches;
    std::vector<Flaw> flaws;
    for (const Element element : upload.list("batches", most_batches)) {
        const std::size_t earlier = flaws.size();
        const Batch& batch = batches.emplace_back(read_batch(element, time_now(), flaws));
        if (batch.contributor != batches.front().contributor || batch.omitted.size() != flaws.size() - earlier) {
            throw Refusal(status::malformed, "an upload holds batches of one contributor, with nothing omitted");
        }
        if (!flaws.empty()) {
            const std::string message = fmt::format("result {}: {}", flaws.front().id, flaws.front().reason);
            throw Refusal(status::impossible, message, std::move(flaws));
        }
    }
    upload.finish();
    if (batches.empty() || std::ranges::any_of(batches, [](const Batch& batch) { return batch.rows.empty(); })) {
        throw Refusal(status::malformed, "an upload needs at least one batch, and a batch at least one result");
    }
    return batches;
}

Retraction read_retraction(const std::string& json, std::string_view server) {
    return retraction_in(Parser().parse(json), server);
}

Introduction read_introduction(const std::string& json, std::string_view server) {
    Parser parser;
    Fields fields(parser.parse(json), "introduction");
    Introduction introduction{profile_in(fields.take("profile"), server), fields.text("invitation")};
    fields.finish();
    return introduction;
}

Changes read_changes(const std::string& json, std::string_view server, std::int64_t now) {
    Parser parser;
    Fields page(parser.parse(json), "page");
    Changes changes{checked_mark(page.text("mark")), page.whole("position"), page.flag("more")};
    for (const Element change : page.list("changes", most_batches)) {
        try {
            read_change(change, server, now, changes);
        } catch (const Refusal& refusal) {
            simdjson::dom::array results;
            const bool is_batch = change["batch"]["results"].get(results) == simdjson::SUCCESS;
            changes.refused[refusal.what()] += is_batch ? results.size() : 1;
        }
    }
    return changes;
}

repo::Result reread(const repo::Context& context, const repo::ResultRow& row, std::int64_t now) {
    thread_local Parser parser;
    thread_local std::string text;
    check_size(size_of(row));
    text.clear();
    append_json(text, row);
    return read_result(parser.parse(text), context, now);
}

} // namespace paretune::sync
