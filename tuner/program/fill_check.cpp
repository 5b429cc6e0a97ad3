#include "tuner/program/fill_check.hpp"

#include "support/error.hpp"
#include "tuner/program/kernel_plan.hpp"

#include <algorithm>

namespace paretune::program {

void check_fills(const Program& program, const Workload& workload, const Bindings& config) {
    constexpr std::uint64_t most_bytes = 1 << 27;
    const std::vector<Buffer>& declared = std::get<KernelBody>(program.body).buffers;
    const auto planned = plan_kernel(program, workload, config);
    const auto* plan = std::get_if<KernelPlan>(&planned);
    std::vector<std::byte> content;
    for (std::size_t index = 0; plan != nullptr && index < declared.size(); ++index) {
        const Buffer& buffer = declared[index];
        if (!buffer.fill_formula) {
            continue;
        }
        const bool varies = std::ranges::count(buffer.fill_formula->variables(), "i") > 0;
        content.resize(std::min((varies ? plan->counts[index] : 1) * buffer.type.bytes(), most_bytes));
        try {
            materialize(buffer.fill, buffer.type, workload.sizes, content);
        } catch (const InputError& error) {
            throw InputError("{}: buffers.{}: {}", program.file.string(), buffer.name, error.what());
        }
    }
}

} // namespace paretune::program
