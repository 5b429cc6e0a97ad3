#include "programs/kfusion/sequence.hpp"

#include "programs/kfusion/description.hpp"
#include "programs/kfusion/ground_truth.hpp"
#include "programs/kfusion/recording.hpp"
#include "support/error.hpp"

#include <algorithm>

namespace paretune::kfusion {

namespace fs = std::filesystem;

namespace {

void check_scene(const Scene& scene, const fs::path& dataset) {
    const auto within = [](double low, double high) { return [=](double x) { return x >= low && x <= high; }; };
    if (!within(0.1, 100)(scene.side)) {
        throw InputError("{}: the cube's side is {}; give 0.1 to 100 metres", dataset.string(), scene.side);
    }
    if (!std::ranges::all_of(scene.start, within(-1, 2))) {
        throw InputError("{}: the start is a fraction of the cube's side; give three numbers from -1 to 2",
                         dataset.string());
    }
    const auto [fx, fy, cx, cy] = scene.intrinsics;
    if (scene.intrinsics == Intrinsics{}) {
        throw InputError("{}: cannot tell which camera recorded this. Pass --intrinsics FX,FY,CX,CY, or write "
                         "{{\"intrinsics\": [FX, FY, CX, CY]}} into a scene.json beside the recording's other files",
                         dataset.string());
    }
    if (!within(1, 1e5)(fx) || !within(1, 1e5)(fy) || !within(-1e5, 1e5)(cx) || !within(-1e5, 1e5)(cy)) {
        throw InputError("{}: the intrinsics {}, {}, {}, {} are not FX, FY, CX, CY in pixels; FX and FY must be "
                         "positive, also for ICL-NUIM",
                         dataset.string(), fx, fy, cx, cy);
    }
}

} // namespace

Sequence open_sequence(const fs::path& dataset, const SceneOverrides& overrides, const fs::path& truth) {
    std::error_code error;
    const bool is_folder = fs::is_directory(dataset, error);
    if (error) {
        throw InputError("{}: {}; give a TUM folder, a .raw file or a room's .json file", dataset.string(),
                         error.message());
    }
    const bool is_room = !is_folder && dataset.extension() == ".json";
    Sequence sequence = is_room ? open_room(dataset) : is_folder ? open_folder(dataset) : open_raw(dataset);
    sequence.truth.resize(sequence.stamps.size());
    fs::path truth_file = truth;
    if (!is_room) {
        const fs::path folder = is_folder ? dataset : fs::absolute(dataset).parent_path();
        if (fs::exists(folder / "scene.json")) {
            sequence.scene = read_scene(folder / "scene.json").applied_to(sequence.scene);
        }
        if (truth.empty()) {
            truth_file = find_ground_truth(dataset, folder);
        }
    }
    if (!truth_file.empty()) {
        sequence.truth = read_ground_truth(truth_file, sequence.stamps);
    }
    sequence.scene = overrides.applied_to(sequence.scene);
    check_scene(sequence.scene, dataset);
    return sequence;
}

} // namespace paretune::kfusion
