#pragma once

#include "tuner/measure/bench.hpp"

namespace paretune::measure {

using BenchOpener = std::function<std::unique_ptr<Bench>()>;

/// A bench that adds to another's work, and is otherwise the same.
class WrappingBench : public Bench {
public:
    const repo::Platform& platform() const override { return inner_->platform(); }
    std::string accelerator() const override { return inner_->accelerator(); }
    std::size_t useful_batch() const override { return inner_->useful_batch(); }
    double first_run_timeout() const override { return inner_->first_run_timeout(); }
    bool needs_reference() const override { return inner_->needs_reference(); }
    bool starts_afresh() const override { return inner_->starts_afresh(); }
    std::string identity(const Bindings& config) const override { return inner_->identity(config); }
    std::vector<std::string> warnings() const override { return inner_->warnings(); }
    FileUse file_use() const override { return inner_->file_use(); }

protected:
    std::unique_ptr<Bench> inner_;
};

} // namespace paretune::measure
