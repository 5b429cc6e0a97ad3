#include "tuner/cluster/bench_service.hpp"

#include "tuner/campaign/session.hpp"
#include "tuner/cluster/messages.hpp"
#include "tuner/measure/devices.hpp"
#include "tuner/measure/interrupt.hpp"
#include "tuner/measure/kernel_bench.hpp"
#include "tuner/measure/sensor_bench.hpp"
#include "tuner/measure/turn_bench.hpp"
#include "tuner/program/inputs.hpp"

namespace paretune::cluster {

void outlast_shutdown(std::string_view failure, double age) {
    // Every crash costs this wait, so only the signals with which jobs are ended get one that a busy node needs.
    const bool was_killed = failure.find("SIGTERM") != failure.npos || failure.find("SIGKILL") != failure.npos;
    if (measure::is_interrupted_within((was_killed ? 2 : 0.25) - age)) {
        throw measure::Interrupted();
    }
}

void BenchService::load(const worker::Message& request) {
    auto& inputs = recipe_.workloads.emplace_back(worker::buffers_in(request), request.body.at("sizes"));
    for (std::size_t n = 0; n < inputs.buffers.size(); ++n) {
        inputs.buffers[n].expected = request.blobs.at(inputs.buffers.size() + n);
    }
    if (request.body.contains("reference")) {
        inputs.reference = plan_in(request.body["reference"]);
    }
}

void BenchService::take_plans(const Json& plans) {
    plans_.clear();
    for (std::size_t n = 0; n < plans.size(); ++n) {
        std::vector<measure::Planned>& by_workload = plans_[prepared_.at(n)] = {};
        std::ranges::transform(plans[n], std::back_inserter(by_workload), plan_in);
    }
}

std::unique_ptr<measure::Bench> BenchService::open_kernel(const Json& kernel,
                                                          std::span<const worker::DeviceInfo> devices,
                                                          const measure::BenchSettings& settings) {
    recipe_.file = kernel.at("file");
    recipe_.source = kernel.at("source");
    recipe_.kernels = kernel.at("kernels");
    recipe_.needs_reference = kernel.at("needs_reference");
    recipe_.plan = [this](std::size_t workload, const Bindings& config) { return plans_.at(config).at(workload); };
    prepared_ = {settings.default_config};
    take_plans(kernel.at("plans"));
    program::Program outline{.file = recipe_.file};
    for (const Json& clock : kernel.at("clocks")) {
        outline.space.parameters.push_back(
            {.name = clock.at("name"), .values = clock.at("values"), .clock = clock.at("clock")});
    }
    const auto open_bare = [&] { return open_kernel_bench(std::move(recipe_), devices, settings); };
    return open_turn_bench(outline, settings, [&] { return open_sensor_bench(outline, settings, open_bare); });
}

std::unique_ptr<measure::Bench> BenchService::open_command(const Json& command,
                                                           const measure::BenchSettings& settings) {
    constexpr std::string_view remedy = "a command's folder and datasets must be at the same paths on every worker";
    try {
        // A bundled program needs no folder, and for any other the next step names what is missing.
        std::error_code ignored;
        std::filesystem::current_path(command.at("folder").get<std::string>(), ignored);
        subject_ = campaign::load_subject({command.at("program"), command.at("datasets"), command.at("sizes")});
    } catch (const InputError& error) {
        throw RunError("{}, and there: {}", remedy, error.what());
    }
    if (command_signature(subject_->program, subject_->workloads) != command.at("signature")) {
        throw RunError("it reads another program, compiler catalogue or dataset; {}", remedy);
    }
    return open_here(*subject_, settings);
}

std::unique_ptr<measure::Bench> BenchService::open_bench(const Json& request) {
    measure::BenchSettings settings = request.at("settings");
    settings.workers = measure::builders_here(request.at("builders").get<std::optional<std::size_t>>(),
                                              request.at("configurations").get<double>());
    settings.on_notice = on_notice;
    std::vector<worker::DeviceInfo> devices;
    if (const std::vector<std::string> choices = request.at("devices"); !choices.empty()) {
        devices = measure::list_devices();
        settings.device = std::to_string(measure::choose_devices(devices, choices).at(request.at("position")));
    }
    return request.contains("kernel") ? open_kernel(request["kernel"], devices, settings)
                                      : open_command(request.at("command"), settings);
}

Json BenchService::open(const Json& request) {
    bench_ = open_bench(request);
    Json answer{{"accelerator", bench_->accelerator()}, {"starts_afresh", bench_->starts_afresh()}};
    if (subject_) {
        answer["fingerprint"] = current_fingerprint(subject_->program);
        answer["inputs"] = bench_->file_use().inputs;
    }
    answer["platform"] = bench_->platform();
    answer["first_run_timeout"] = bench_->first_run_timeout();
    answer["needs_reference"] = bench_->needs_reference();
    return answer;
}

Json BenchService::prepare(const Json& request) {
    request.at("configs").get_to(prepared_);
    take_plans(request.at("plans"));
    bench_->prepare(prepared_, request.at("purpose"), request.at("request"));
    since_building_ = {};
    Json identities = Json::array();
    for (const Bindings& config : prepared_) {
        identities.push_back(bench_->identity(config));
    }
    return {{"identities", std::move(identities)}};
}

Json BenchService::run(const Json& request) {
    const Bindings& config = prepared_.at(request.at("config"));
    if (request.at("do") == "extra_metrics") {
        return {{"metrics", bench_->extra_metrics(config, request.at("workload"), request.at("request"))}};
    }
    const measure::RunOutcome outcome = bench_->run(config, request.at("workload"), request.at("request"));
    const auto* const fault = std::get_if<measure::Fault>(&outcome);
    if (fault == nullptr) {
        return {{"sample", std::get<measure::Sample>(outcome)}};
    }
    if (fault->status == repo::Status::crashed || fault->status == repo::Status::build_failed) {
        outlast_shutdown(fault->reason, fault->status == repo::Status::crashed ? 0 : since_building_.seconds());
    }
    return {{"fault", *fault}};
}

worker::Message BenchService::answer(const worker::Message& request) {
    const std::string action = request.body.at("do");
    if (action == "locate") {
        return {site()};
    }
    if (action == "load") {
        load(request);
        return {Json::object()};
    }
    Json body = action == "open" ? open(request.body) : action == "prepare" ? prepare(request.body) : run(request.body);
    body["useful_batch"] = bench_->useful_batch();
    body["warnings"] = bench_->warnings();
    body["writes_in_place"] = bench_->file_use().writes_in_place;
    return {std::move(body)};
}

} // namespace paretune::cluster
