#include "programs/bodyparts/engine.hpp"

#include "programs/bodyparts/draws.hpp"

namespace paretune::bodyparts {

Engine::Engine(const host::Device& target, std::initializer_list<std::string_view> files, int wanted_lanes,
               const std::vector<host::Define>& defines, const Tuning& tuning)
    : device(target), lanes(wanted_lanes != 0 ? wanted_lanes : target.suitable_lanes()) {
    std::vector<host::Define> all = {
        {"LANES", lanes}, {"CLASSES", classes}, {"BINS", bins}, {"SCALE_BITS", scale_bits}, {"NEAREST", nearest}};
    all.insert(all.end(), defines.begin(), defines.end());
    program = device.build(host::bundled_source("host", {"lanes"}) + host::bundled_source("bodyparts", files), all,
                           tuning.build_flags);
}

std::vector<host::Device> open_devices(const Tuning& tuning) {
    host::compile_once_for_all_group_sizes();
    return host::open_devices(tuning.devices);
}

} // namespace paretune::bodyparts
