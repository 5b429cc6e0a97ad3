#pragma once

#include "tuner/worker/protocol.hpp"

#include <functional>

namespace paretune::worker {

/// Answers one request, or throws a Failure.
using Service = std::function<Message(const Message&)>;

/// Answers the requests that concern OpenCL: devices, open, load, expect, build, prime and run.
Service kernel_service(std::function<void(Phase)> notify);

} // namespace paretune::worker
