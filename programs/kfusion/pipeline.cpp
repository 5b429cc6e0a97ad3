#include "programs/kfusion/pipeline.hpp"

#include "programs/kfusion/ground_truth.hpp"

#include <chrono>

namespace paretune::kfusion {

namespace {

/// These are fused at the starting pose, to make the first model.
constexpr std::size_t still_frames = 4;
constexpr double largest_residual = 0.02;
constexpr double least_matched_share = 0.15;

/// Books the time since the last call under a name, so that none falls between the stages.
class Stopwatch {
public:
    explicit Stopwatch(Metrics& metrics) : metrics_(metrics) {}

    void book(const char* name) {
        const auto now = std::chrono::steady_clock::now();
        metrics_[name] += std::chrono::duration<double>(now - last_).count();
        last_ = now;
    }

private:
    Metrics& metrics_;
    std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

/// Aligns the current frame with the raycast from `previous`, coarsest level first. Nothing if it does not fit.
std::optional<Pose> track(Stages& stages, const Knobs& knobs, const Pose& previous) {
    Pose pose = previous;
    MatchSums sums;
    for (const int level : {2, 1, 0}) {
        for (int iteration = 0; iteration < knobs.iterations[level]; ++iteration) {
            sums = stages.match(level, inverse(previous) * pose);
            const Correction correction = solve(sums, previous);
            pose = correction.motion * pose;
            if (correction.size < knobs.least_update) {
                break;
            }
        }
    }
    const double pixels = stages.pictures().width * stages.pictures().height;
    const bool fits = sums.count >= least_matched_share * pixels &&
                      sums.squared_error() <= largest_residual * largest_residual * sums.count;
    return fits ? std::optional(pose) : std::nullopt;
}

} // namespace

Reconstruction reconstruct(const Sequence& sequence, const Knobs& knobs, const Launch& launch) {
    Stages stages(sequence, knobs, launch);
    const Scene& scene = sequence.scene;
    Pose pose{.position = {scene.start[0] * scene.side, scene.start[1] * scene.side, scene.start[2] * scene.side}};
    Frame frame(static_cast<std::size_t>(sequence.width) * sequence.height);
    Reconstruction result{.metrics = {{"frames_lost", 0}, {"decode_time", 0}}};
    Metrics& metrics = result.metrics;

    Stopwatch watch(metrics);
    for (std::size_t number = 0; number < sequence.stamps.size(); ++number) {
        sequence.load(number, knobs.divisor, frame);
        watch.book(sequence.stored_raw ? "read_time" : "decode_time");
        stages.upload(frame);
        watch.book("read_time");
        stages.preprocess();
        watch.book("preprocess_time");

        const bool still = number < still_frames;
        const std::optional<Pose> tracked = still ? pose : track(stages, knobs, pose);
        metrics["frames_lost"] += tracked ? 0 : 1;
        pose = tracked.value_or(pose);
        result.path.push_back(pose);
        watch.book("track_time");

        if (still || (tracked && number % knobs.fuse_every == 0)) {
            stages.integrate(pose);
        }
        watch.book("integrate_time");
        // Even after a lost frame, when it finds the same again: skipping it would reward losing track with speed.
        if (number + 1 >= still_frames) {
            stages.raycast(pose);
        }
        watch.book("raycast_time");
        stages.render();
        watch.book("render_time");
    }

    double seconds = 0;
    for (const char* stage : {"read", "preprocess", "track", "integrate", "raycast", "render"}) {
        seconds += metrics[std::string(stage) + "_time"];
    }
    metrics["frames"] = static_cast<double>(result.path.size());
    metrics["fps"] = metrics["frames"] / seconds;
    if (const std::optional<PathError> error = path_error(result.path, sequence.truth)) {
        metrics.insert({{"ate_max", error->max}, {"ate_mean", error->mean}, {"ate_rms", error->fitted_rms}});
    }
    result.pictures = stages.pictures();
    return result;
}

} // namespace paretune::kfusion
