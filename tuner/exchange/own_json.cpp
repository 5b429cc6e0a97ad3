#include "tuner/exchange/own_json.hpp"

#include "repo/json_text.hpp"
#include "support/error.hpp"
#include "tuner/exchange/readers.hpp"
#include "tuner/exchange/units.hpp"

#include <fmt/chrono.h>
#include <fmt/compile.h>

#include <algorithm>
#include <cmath>

namespace paretune::exchange {
namespace {

std::int64_t whole(const Value& value) {
    const auto* const held = value.number() ? std::get_if<std::int64_t>(&value.scalar) : nullptr;
    return held == nullptr ? 0 : *held;
}

bool is_true(const Value& value) {
    return value.kind == Value::Kind::scalar && value.scalar == Scalar(true);
}

std::string text(const Value& value) {
    return std::string(value.text());
}

repo::Context context_in(const Value& entry) {
    const Value& platform = entry["platform"];
    repo::Context context{text(entry["program"]),
                          text(entry["fingerprint"]),
                          text(entry["dataset"]),
                          text(entry["dataset_hash"]),
                          bindings_in(entry["sizes"]),
                          {text(platform["kind"]), text(platform["vendor"]), text(entry["device"]),
                           text(platform["reported_name"]), text(platform["driver"]), whole(platform["compute_units"]),
                           text(platform["settings"])}};
    // What was not the exporter's own stays apart from what was.
    if (const std::string_view source = entry["source"].text(); !source.empty()) {
        context.origin.source = fmt::format(" of {} results ({:.16})", entry["origin"].text(), source);
    }
    return context;
}

repo::Result result_in(const Value& entry) {
    constexpr std::int64_t latest = 253'402'300'799'000'000; // The end of the year 9999.
    const std::string_view stage = entry["stage"].text();
    const double deadline = entry["deadline"].number().value_or(0);
    repo::Result result{.config = bindings_in(entry["config"]),
                        .status = repo::status_named(entry["status"].text()),
                        .reason = text(entry["reason"]),
                        .stage = stage.empty() ? repo::Stage::search : repo::stage_named(stage),
                        .stopped_early = is_true(entry["stopped_early"]),
                        .deadline = std::isfinite(deadline) ? deadline : 0,
                        .verified = is_true(entry["verified"]),
                        .reference = text(entry["reference"]),
                        .trial = text(entry["trial"]),
                        .baseline = is_true(entry["baseline"]),
                        .measured_at = std::clamp<std::int64_t>(whole(entry["measured_at_us"]), 0, latest)};
    result.measured_at = result.measured_at == 0 ? parse_timestamp(entry["measured_at"].text()) : result.measured_at;
    for (const Value& metric : entry["metrics"].children) {
        result.metrics[metric.key] = metric.number().value_or(NAN);
    }
    set_times(result, entry["samples"], 1);
    for (const Value& samples : entry["other_samples"].children) {
        for (const Value& sample : samples.children) {
            result.samples[samples.key].push_back(sample.number().value_or(NAN));
        }
    }
    return result;
}

} // namespace

ResultWriter::ResultWriter(const repo::Context& context) {
    const auto add = [&](std::string_view name, const auto& value) {
        place_ += fmt::format(",\"{}\":{}", name, repo::json_text(value));
    };
    add("program", context.program);
    add("fingerprint", context.fingerprint);
    add("dataset", context.dataset);
    add("dataset_hash", context.dataset_hash);
    add("sizes", context.sizes);
    add("device", context.platform.device);
    add("platform", context.platform);
    add("origin", std::string(name_of(context.origin.kind)));
    if (!context.origin.is_local()) {
        add("source", context.origin.source);
    }
    if (context.origin.kind == repo::Origin::Kind::pulled) {
        add("nickname", context.origin.nickname);
    }
}

std::string ResultWriter::text(const repo::Result& result) const {
    using repo::json_text;
    repo::Samples others = result.samples;
    const auto times = others.extract("time");
    const std::string day =
        result.measured_at == 0 ? "null" : fmt::format("\"{:%FT%TZ}\"", fmt::gmtime(result.measured_at / 1'000'000));
    return fmt::format(
        FMT_COMPILE(R"({{"id":{},"config":{},"status":"{}"{},"metrics":{},"samples":{},"other_samples":{},)"
                    R"("stage":"{}","stopped_early":{},"deadline":{},"verified":{},"reference":{},"trial":{},)"
                    R"("baseline":{},"measured_at":{},"measured_at_us":{}{}}})"),
        json_text(result.id), json_text(result.config), name_of(result.status),
        result.status == repo::Status::ok ? "" : ",\"reason\":" + json_text(result.reason), json_text(result.metrics),
        times ? json_text(times.mapped()) : "[]", json_text(others), name_of(result.stage), result.stopped_early,
        json_text(result.deadline), result.verified, json_text(result.reference), json_text(result.trial),
        result.baseline, day, result.measured_at, place_);
}

Json result_json(const repo::Context& context, const repo::Result& result) {
    return Json::parse(ResultWriter(context).text(result));
}

EntryReader own_json_reader(Collector& collector, std::vector<std::pair<std::string, bool>> objectives) {
    return [&collector, objectives = std::move(objectives),
            last = std::optional<repo::Context>()](const Value& entry) mutable {
        if (!entry["config"].is_object() || entry["status"].text().empty()) {
            throw InputError(R"(an element lacks its "config" or its "status", so this is not a list of results)");
        }
        if (const repo::Context context = context_in(entry);
            !last || !last->same_as(context) || last->program != context.program || last->dataset != context.dataset) {
            collector.begin({.context = context, .objectives = objectives});
            last = context;
        }
        repo::Result result;
        try {
            result = result_in(entry);
        } catch (const RunError& error) {
            throw InputError("{}", error.what());
        }
        collector.add(result);
    };
}

} // namespace paretune::exchange
