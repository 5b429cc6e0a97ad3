#include "tuner/worker/kernel_service.hpp"

#include "tuner/worker/driver_threads.hpp"
#include "tuner/worker/kernel_runner.hpp"

namespace paretune::worker {
namespace {

Message answer_with(KernelRunner& runner, const Message& request) {
    const Json& body = request.body;
    const std::string action = body.at("do");
    Message answer{Json::object()};
    if (action == "load") {
        runner.load(body.at("workload"), buffers_in(request), body.at("sizes"));
    } else if (action == "expect") {
        runner.expect(body.at("workload"), request.blobs);
    } else if (action == "build") {
        runner.release(body.value("release", ""));
        runner.build(body.at("unit"), body.at("source"), body.at("options"));
    } else if (action == "prime") {
        answer.body["seconds"] = runner.prime(body.at("job"));
    } else if (action == "run") {
        KernelRunner::Run run = runner.run(body.at("job"), body.at("options"));
        answer = {{{"metrics", run.metrics}, {"cpu_seconds", run.cpu_seconds}}, std::move(run.outputs)};
    } else {
        throw RunError("the worker does not know the request \"{}\"", action);
    }
    return answer;
}

Message list_devices() {
    Json devices = Json::array();
    for (const cl::Device& device : all_devices()) {
        devices.push_back(describe(device));
    }
    return {{{"devices", devices}}};
}

} // namespace

Service kernel_service(std::function<void(Phase)> notify) {
    return [notify = std::move(notify), runner = std::shared_ptr<KernelRunner>(),
            threads = DriverThreads()](const Message& request) mutable {
        try {
            if (request.body.at("do") == "devices") {
                return list_devices();
            }
            if (request.body.at("do") == "open") {
                runner = std::make_shared<KernelRunner>(all_devices().at(request.body.at("device")), notify);
                threads.adopt_new();
                return Message{Json::object()};
            }
            threads.set_pinned(request.body.at("do") == "run");
            return answer_with(*runner, request);
        } catch (const cl::Error& error) {
            if (!runner) {
                throw RunError("the OpenCL driver does not start: {}", describe(error));
            }
            // After a command has failed, the specification promises nothing of its context.
            throw Failure{repo::Status::launch_failed, describe(error), false, true};
        }
    };
}

} // namespace paretune::worker
