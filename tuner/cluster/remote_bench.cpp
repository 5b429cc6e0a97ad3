#include "tuner/cluster/remote_bench.hpp"

#include "support/hash.hpp"
#include "tuner/cluster/messages.hpp"
#include "tuner/program/inputs.hpp"

namespace paretune::cluster {
namespace {

using measure::KernelRecipe;
using measure::RunRequest;
using worker::Message;

/// For each configuration and workload; none for a command.
Json plans_of(const Commons& commons, std::span<const Bindings> configs) {
    Json plans = Json::array();
    for (const Bindings& config : configs.first(commons.recipe ? configs.size() : 0)) {
        Json& by_workload = plans.emplace_back();
        for (std::size_t workload = 0; workload < commons.recipe->workloads.size(); ++workload) {
            by_workload.push_back(plan_json(commons.recipe->plan(workload, config)));
        }
    }
    return plans;
}

Message load_request(const KernelRecipe::Inputs& inputs) {
    Message request = worker::load_request(0, inputs.buffers, inputs.sizes);
    std::ranges::transform(inputs.buffers, std::back_inserter(request.blobs), &program::BufferPlan::expected);
    if (inputs.reference) {
        request.body["reference"] = plan_json(*inputs.reference);
    }
    return request;
}

Json kernel_json(const Commons& commons) {
    Json clocks = Json::array();
    for (const space::Parameter& parameter : commons.assignment.subject.program.space.parameters) {
        if (!parameter.clock.empty()) {
            clocks.push_back({{"name", parameter.name}, {"values", parameter.values}, {"clock", parameter.clock}});
        }
    }
    const KernelRecipe& recipe = *commons.recipe;
    return {{"file", recipe.file},       {"source", recipe.source},
            {"kernels", recipe.kernels}, {"needs_reference", recipe.needs_reference},
            {"clocks", clocks},          {"plans", plans_of(commons, {&commons.settings.default_config, 1})}};
}

Message open_request(const Commons& commons, const Seat& seat) {
    const Assignment& assignment = commons.assignment;
    const campaign::Subject& subject = assignment.subject;
    Json request{{"do", "open"},
                 {"settings", commons.settings},
                 {"builders", assignment.session.workers},
                 {"configurations", static_cast<double>(std::min(subject.space.valid().value, 1e9L))},
                 {"devices", assignment.devices.empty() ? std::vector<std::string>(1) : assignment.devices},
                 {"position", seat.position}};
    if (commons.recipe) {
        request["kernel"] = kernel_json(commons);
        return {std::move(request)};
    }
    if (!std::get<program::CommandBody>(subject.program.body).uses_opencl) {
        request["devices"].clear();
    }
    request["command"] = {{"folder", std::filesystem::current_path().string()},
                          {"program", assignment.choice.program},
                          {"datasets", assignment.choice.datasets},
                          {"sizes", assignment.choice.sizes},
                          {"signature", command_signature(subject.program, subject.workloads)}};
    return {std::move(request)};
}

/// A command's fingerprint rests on the files that it was seen to read. Queries on this machine need to know them, and
/// the station may have kept its record in a home that is not shared.
void adopt_inputs(const program::Program& program, const Json& answer) {
    program::Inputs inputs(program);
    if (inputs.fingerprint() == answer.at("fingerprint").get<std::string>()) {
        return;
    }
    program::Paths files;
    for (const std::string file : answer.at("inputs")) {
        files.insert((inputs.folder() / file).lexically_normal());
    }
    inputs.record_core(files);
    if (inputs.fingerprint() != answer.at("fingerprint").get<std::string>()) {
        throw Lost{"the files that the command reads differ between there and here; put its folder on a shared file "
                   "system, or copy it again",
                   true};
    }
}

} // namespace

Commons::Commons(const Assignment& given) : assignment(given), settings(bench_settings(given.subject, given.session)) {
    settings.campaign = unique_id();
    const program::Program& program = given.subject.program;
    if (const auto* const none = std::get_if<program::NoBody>(&program.body)) {
        throw InputError("{}", none->why);
    }
    if (std::holds_alternative<program::KernelBody>(program.body)) {
        recipe = measure::recipe_of(program, given.subject.workloads, settings.default_config);
    } else if (given.devices.size() > 1 && !std::get<program::CommandBody>(program.body).uses_opencl) {
        throw InputError("--device: {} is a command that runs on no OpenCL device; drop the option",
                         program.file.string());
    }
}

void RemoteBench::rest() {
    if (std::exchange(turn_, std::nullopt) && commons_.turns.withdraw(site_)) {
        commons_.baton.announce();
    }
}

void RemoteBench::take_turn(Activity activity) {
    if (turn_ != activity) {
        rest();
        turn_ = activity;
        commons_.turns.claim(site_, activity);
        commons_.baton.wait_until([&] { return commons_.turns.is_granted(site_); });
    }
}

Message RemoteBench::call(const Message& request, std::span<const Bindings> suspects) {
    const auto pass_on = [&](const std::string& notice) {
        const std::scoped_lock running(commons_.baton);
        commons_.settings.on_notice(fmt::format("{}: {}", label_, notice));
    };
    Message answer;
    try {
        answer = commons_.baton.passed_during([&] { return link_->call(request, pass_on); });
    } catch (Lost& lost) {
        commons_.baton.throw_if_stopped();
        lost.suspects.assign(suspects.begin(), lost.is_final ? suspects.begin() : suspects.end());
        throw;
    }
    commons_.baton.throw_if_stopped();
    if (answer.body.contains("warnings")) {
        warnings_ = answer.body["warnings"];
        useful_batch_ = answer.body.at("useful_batch");
    }
    if (answer.body.value("writes_in_place", false) && commons_.assignment.seats.size() > 1) {
        throw InputError("{}: it builds or writes in its own folder, where several workers would overwrite each "
                         "other's files; build and write under {{scratch}}, or use one worker",
                         commons_.assignment.subject.program.file.string());
    }
    return answer;
}

void RemoteBench::open(const Seat& seat) {
    label_ = seat.label;
    site_ = call({{{"do", "locate"}}}).body;
    site_.accelerator = measure::accelerator_while_opening(commons_.assignment.subject.program);
    take_turn(Activity::building);
    for (std::size_t n = 0; commons_.recipe && n < commons_.recipe->workloads.size(); ++n) {
        call(load_request(commons_.recipe->workloads[n]));
    }
    const Json answer = call(open_request(commons_, seat)).body;
    rest();
    site_.accelerator = answer.at("accelerator");
    platform_ = answer.at("platform");
    first_run_timeout_ = answer.at("first_run_timeout");
    needs_reference_ = answer.at("needs_reference");
    starts_afresh_ = answer.at("starts_afresh");
    if (!commons_.recipe) {
        adopt_inputs(commons_.assignment.subject.program, answer);
    }
}

const Correction* RemoteBench::correction(std::size_t workload) const {
    return purpose_ == measure::Purpose::search && !corrections_.empty() ? &corrections_[workload] : nullptr;
}

RunRequest RemoteBench::on_its_scale(RunRequest request, std::size_t workload) const {
    if (request.time_to_beat && correction(workload) != nullptr) {
        *request.time_to_beat *= correction(workload)->time_ratio();
    }
    return request;
}

void RemoteBench::prepare(std::span<const Bindings> configs, measure::Purpose purpose, const RunRequest& request) {
    purpose_ = purpose;
    prepared_.clear();
    for (std::size_t place = 0; place < configs.size(); ++place) {
        prepared_[configs[place]] = place;
    }
    const Message message{{{"do", "prepare"},
                           {"configs", std::vector(configs.begin(), configs.end())},
                           {"plans", plans_of(commons_, configs)},
                           {"purpose", purpose},
                           {"request", on_its_scale(request, 0)}}};
    take_turn(Activity::building);
    identities_ = call(message, configs).body.at("identities");
    rest();
}

Message RemoteBench::call_to_run(std::string_view action, const Bindings& config, std::size_t workload,
                                 const RunRequest& request) {
    take_turn(Activity::timing);
    return call({{{"do", action}, {"config", prepared_.at(config)}, {"workload", workload}, {"request", request}}},
                {&config, 1});
}

measure::RunOutcome RemoteBench::run(const Bindings& config, std::size_t workload, const RunRequest& request) {
    const Json answer = call_to_run("run", config, workload, on_its_scale(request, workload)).body;
    const Correction* const by = correction(workload);
    if (answer.contains("fault")) {
        measure::Fault fault = answer["fault"];
        fault.deadline /= by != nullptr && fault.cut_short ? by->time_ratio() : 1;
        return fault;
    }
    measure::Sample sample = answer.at("sample");
    if (by != nullptr) {
        by->apply(sample);
    }
    return sample;
}

Metrics RemoteBench::extra_metrics(const Bindings& config, std::size_t workload, const RunRequest& request) {
    return call_to_run("extra_metrics", config, workload, request).body.at("metrics");
}

} // namespace paretune::cluster
