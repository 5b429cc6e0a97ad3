#pragma once

#include "tuner/program/kernel_plan.hpp"

#include <cstring>

namespace paretune::testing {

struct Picture {
    int width;
    int height;
    std::vector<std::uint8_t> pixels;
};

/// Noise with flat patches, so that both runs of equal pixels and every direction of gradient occur.
Picture patchy_picture(int width, int height);

/// A bundled program on one picture, run in this process with none of the tuner's own launching or checking.
class Bench {
public:
    Bench(std::string_view name, const Picture& picture, const std::vector<std::string>& sizes = {});

    Bindings default_config() const;

    /// Valid configurations at random: `few` on a real device, where a build is slow, and `many` under Oclgrind.
    std::vector<Bindings> sample(int few, int many, std::uint64_t seed) const;

    /// The content of each buffer before a run.
    std::map<std::string, std::string> inputs;

    /// The content of the last buffer after a run.
    std::string run(const Bindings& config) const;

private:
    program::Program program_;
    std::vector<program::Workload> workloads_;
    space::Space space_;
    std::vector<program::BufferPlan> buffers_;
};

template <typename Number>
std::vector<Number> numbers_in(const std::string& bytes) {
    std::vector<Number> numbers(bytes.size() / sizeof(Number));
    std::memcpy(numbers.data(), bytes.data(), bytes.size());
    return numbers;
}

} // namespace paretune::testing
