#include "tuner/worker/protocol.hpp"

#include "repo/result_json.hpp"

namespace paretune::datasets {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ElementType, number, lanes)
}

namespace paretune::program {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Argument, kind, number, type, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Launch, kernel, global, local, offset, args)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Fill, kind, formula, seed, low, high)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tolerance, rtol, atol, total_error)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BufferPlan, name, type, fill, output, tolerance)
} // namespace paretune::program

namespace paretune::worker {

// As nlohmann's macro, but not inline, so that each conversion is compiled once.
#define PARETUNE_CONVERSIONS(Type, ...)                                                                                \
    void to_json(Json& nlohmann_json_j, const Type& nlohmann_json_t) {                                                 \
        NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))                                       \
    }                                                                                                                  \
    void from_json(const Json& nlohmann_json_j, std::type_identity_t<Type>& nlohmann_json_t) {                         \
        NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_FROM, __VA_ARGS__))                                     \
    }

PARETUNE_CONVERSIONS(Failure, status, reason, certain, spoils_worker)
PARETUNE_CONVERSIONS(DeviceInfo, platform, memory_bytes, local_memory_bytes, max_work_group, compiles_at_launch,
                     pci_address)
PARETUNE_CONVERSIONS(KernelJob, unit, prefix, workload, counts, launches)
PARETUNE_CONVERSIONS(RunOptions, verify, as_reference, with_transfers)

Message load_request(std::size_t workload, std::span<const program::BufferPlan> buffers, const Bindings& sizes) {
    Message request{{{"do", "load"}, {"workload", workload}, {"sizes", sizes}, {"buffers", Json::array()}}};
    for (const program::BufferPlan& buffer : buffers) {
        request.body["buffers"].push_back(buffer);
        request.blobs.push_back(buffer.fill.data);
    }
    return request;
}

std::vector<program::BufferPlan> buffers_in(const Message& request) {
    std::vector<program::BufferPlan> buffers = request.body.at("buffers");
    for (std::size_t n = 0; n < buffers.size(); ++n) {
        buffers[n].fill.data = request.blobs.at(n);
    }
    return buffers;
}

} // namespace paretune::worker
