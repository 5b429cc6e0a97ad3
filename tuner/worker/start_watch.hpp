#pragma once

#include "tuner/worker/opencl.hpp"

#include <functional>
#include <memory>
#include <mutex>

namespace paretune::worker {

/// Calls an action when an event starts to run, but never after this object has gone: a driver may deliver its
/// callback from another thread, even after the event has completed.
class StartWatch {
public:
    StartWatch(cl::Event& event, std::function<void()> action) : shared_(std::make_shared<Shared>()) {
        shared_->action = std::move(action);
        event.setCallback(CL_RUNNING, call, new std::shared_ptr(shared_));
    }

    ~StartWatch() {
        const std::scoped_lock lock(shared_->mutex);
        shared_->action = nullptr;
    }

    StartWatch(const StartWatch&) = delete;
    StartWatch& operator=(const StartWatch&) = delete;

private:
    struct Shared {
        std::mutex mutex;
        std::function<void()> action;
    };

    static void CL_CALLBACK call(cl_event /*event*/, cl_int /*status*/, void* data) {
        const std::unique_ptr<std::shared_ptr<Shared>> shared(static_cast<std::shared_ptr<Shared>*>(data));
        const std::scoped_lock lock((*shared)->mutex);
        if ((*shared)->action) {
            (*shared)->action();
        }
    }

    std::shared_ptr<Shared> shared_;
};

} // namespace paretune::worker
