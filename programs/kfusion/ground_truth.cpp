#include "programs/kfusion/ground_truth.hpp"

#include "programs/kfusion/listing.hpp"
#include "support/error.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace paretune::kfusion {

namespace fs = std::filesystem;

namespace {

bool is_icl_nuim(const fs::path& file) {
    return file.filename().string().ends_with(".gt.freiburg");
}

} // namespace

std::vector<fs::path> icl_nuim_truths(const fs::path& folder) {
    std::vector<fs::path> files;
    std::error_code unlisted;
    for (const fs::path& file : fs::directory_iterator(folder, unlisted)) {
        if (is_icl_nuim(file) && !file.filename().string().starts_with('.')) {
            files.push_back(file);
        }
    }
    return files;
}

fs::path find_ground_truth(const fs::path& recording, const fs::path& folder) {
    // A .raw file has no timestamps to match with TUM's.
    if (recording == folder && fs::exists(folder / "groundtruth.txt")) {
        return folder / "groundtruth.txt";
    }
    // SLAMBench keeps living_room_traj2_loop.raw and livingRoom2.gt.freiburg beside those of the other trajectories.
    std::vector<fs::path> files = icl_nuim_truths(folder);
    const std::string name = recording.filename().string();
    if (name.find("freiburg") != std::string::npos && recording != folder) {
        return {};
    }
    if (const std::size_t at = name.find("traj"); at != std::string::npos && std::isdigit(name[at + 4] & 0xff) != 0) {
        std::erase_if(files, [&](const fs::path& file) {
            return file.filename().string().find(name[at + 4]) == std::string::npos;
        });
    }
    if (files.size() > 1) {
        throw InputError("{}: both {} and {} might be its ground truth; keep only the right one there, or name it "
                         "with --truth",
                         recording.string(), files[0].filename().string(), files[1].filename().string());
    }
    return files.empty() ? fs::path() : files[0];
}

std::vector<std::optional<Pose>> read_ground_truth(const fs::path& file, const std::vector<double>& stamps) {
    // ICL-NUIM's camera has y up.
    const Pose axes{.rotation = {1, 0, 0, 0, is_icl_nuim(file) ? -1.0 : 1.0, 0, 0, 0, 1}};
    std::map<double, Pose> poses;
    read_listing(file, "timestamp tx ty tz qx qy qz qw", [&](ListingLine& line) {
        const double stamp = line.number();
        const Point position = {line.number(), line.number(), line.number()};
        const Quaternion turn = {line.number(), line.number(), line.number(), line.number()};
        if (!line.at_end()) {
            line.refuse("too many fields");
        }
        if (std::abs(std::hypot(std::hypot(turn[0], turn[1], turn[2]), turn[3]) - 1) > 0.01) {
            line.refuse("the quaternion does not have unit length");
        }
        poses[stamp] = pose_from(position, turn) * axes;
    });

    std::vector<std::optional<Pose>> truth(stamps.size());
    for (std::size_t frame = 0; frame < stamps.size(); ++frame) {
        const auto later = poses.lower_bound(stamps[frame]);
        double nearest = 0.02;
        for (const auto pose : {later, later == poses.begin() ? later : std::prev(later)}) {
            if (pose != poses.end() && std::abs(pose->first - stamps[frame]) <= nearest) {
                nearest = std::abs(pose->first - stamps[frame]);
                truth[frame] = pose->second;
            }
        }
    }
    // A lone frame has no path to judge, and ICL-NUIM's first has no pose.
    if (stamps.size() > 1 && std::ranges::none_of(truth, &std::optional<Pose>::has_value)) {
        throw InputError("{}: no pose lies within 0.02 of a frame's timestamp ({} to {}); is it another recording's?",
                         file.string(), stamps.front(), stamps.back());
    }
    return truth;
}

std::optional<PathError> path_error(const std::vector<Pose>& path, const std::vector<std::optional<Pose>>& truth) {
    std::optional<Pose> to_world;
    std::vector<Point> estimated;
    std::vector<Point> actual;
    PathError error;
    for (std::size_t frame = 0; frame < path.size(); ++frame) {
        if (!truth[frame]) {
            continue;
        }
        if (!to_world) {
            to_world = *truth[frame] * inverse(path[frame]);
        }
        estimated.push_back(*to_world * path[frame].position);
        actual.push_back(truth[frame]->position);
        const double off = distance(estimated.back(), actual.back());
        error.max = std::max(error.max, off);
        error.mean += off;
    }
    if (!to_world) {
        return std::nullopt;
    }
    error.mean /= static_cast<double>(actual.size());
    error.fitted_rms = fitted_rms(estimated, actual);
    return error;
}

} // namespace paretune::kfusion
