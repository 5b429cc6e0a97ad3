#pragma once

#include "tests/harness/fixtures.hpp"
#include "tuner/program/kernel_plan.hpp"

namespace paretune::testing {

/// A saxpy program in a scratch folder, which each test bends to its need.
class Example {
public:
    Example();

    /// Replaces the first `old` in the program file. Fails the test if there is none.
    Example& edit(std::string_view old, std::string_view replacement);
    /// Adds members at the top level, as in `"options": "-w"`.
    Example& add(std::string_view members);
    Example& file(std::string_view name, std::string_view content);
    Example& prepend_source(std::string_view code);

    program::Program load() const;
    std::string problem() const;
    std::string fingerprint() const { return load().fingerprint; }
    std::string source() const { return std::get<program::KernelBody>(load().body).source; }

    program::Workload workload(const std::vector<std::string>& sizes = {}, std::string_view dataset = "") const;
    std::vector<program::BufferPlan> buffers() const { return plan_buffers(load(), workload()); }
    /// With the default configuration, changed by `config`.
    std::variant<program::KernelPlan, program::Refusal> plan(Bindings config = {}) const;

    const std::string& text() const { return text_; }
    const std::filesystem::path& path() const { return folder_.path(); }

private:
    Folder folder_;
    std::string text_;
};

} // namespace paretune::testing
