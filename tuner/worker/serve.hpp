#pragma once

namespace paretune::worker {

/// The whole life of a worker process: answers the requests on standard input until the parent goes.
/// `scratch` is removed then, since a parent that was killed cannot do it.
[[noreturn]] void serve(const char* scratch);

} // namespace paretune::worker
