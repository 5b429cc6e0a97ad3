#include "programs/kfusion/pipeline.hpp"
#include "programs/kfusion/room.hpp"
#include "tests/harness/fixtures.hpp"

#include <algorithm>
#include <cmath>

using namespace paretune;
using namespace paretune::kfusion;
using namespace paretune::testing;
using doctest::Approx;

namespace {

/// No level's width is a whole number of vectors.
Sequence small_room() {
    return film({.width = 150,
                 .height = 110,
                 .frames = 16,
                 .walls = {-0.9, -1.2, -0.8, 1.4, 0.6, 2.2},
                 .boxes = {{0.3, 0.1, 1.4, 0.8, 0.6, 1.9}},
                 .balls = {{-0.3, 0.1, 1.5, 0.3}},
                 .path = {{}, {0.12, -0.05, 0.08, -3, -5, 2}},
                 .noise = 0.0015,
                 .dropout = 0.01},
                {.intrinsics = {123, 123, 74.5, 54.5}});
}

constexpr Knobs quick{.voxels = 128};

} // namespace

TEST_CASE("a wall's match sums are what geometry says") {
    const Sequence sequence{.width = 64, .height = 48, .scene = {.intrinsics = {60, 60, 31.5, 23.5}}};
    Stages stages(sequence, quick, {});
    const Pose pose{.position = {2, 2, 1}};
    stages.upload(Frame(64 * 48, 2000));
    stages.preprocess();
    CHECK(stages.match(0, {}).count == 0);
    stages.integrate(pose);
    stages.raycast(pose);

    stages.upload(Frame(64 * 48, 2030));
    stages.preprocess();
    for (const int level : {0, 1, 2}) {
        const MatchSums sums = stages.match(level, {});
        CHECK(sums.count > 0.7 * (64 * 48 >> 2 * level));
        CHECK(std::sqrt(sums.squared_error() / sums.count) == Approx(0.03).scale(0).epsilon(0.05));
    }
    // Beyond 0.1 m nothing matches.
    CHECK(stages.match(0, {.position = {0, 0, 0.08}}).count == 0);
}

TEST_CASE("a wall beyond the tracking range is shown but not matched") {
    const Sequence sequence{.width = 64, .height = 48, .scene = {.side = 8, .intrinsics = {60, 60, 31.5, 23.5}}};
    Stages stages(sequence, {.mu = 0.2, .voxels = 128}, {});
    const Pose pose{.position = {4, 4, 1}};
    stages.upload(Frame(64 * 48, 5000));
    stages.preprocess();
    stages.integrate(pose);
    stages.raycast(pose);
    CHECK(stages.match(0, {}).count == 0);
    stages.render();
    const Pictures& pictures = stages.pictures();
    CHECK((pictures.pixels[(2 * 48 + 24) * pictures.pitch + 32] & 0xff) ==
          Approx(255 * (0.15 + 0.85 * 0.8)).epsilon(0.01));
}

TEST_CASE("the camera is followed, along the same path for any work sizes") {
    const Sequence room = small_room();
    const Reconstruction reference = reconstruct(room, quick, {});
    const Metrics& metrics = reference.metrics;
    CHECK(metrics.at("frames_lost") == 0);
    CHECK(metrics.at("ate_max") < 0.01);
    CHECK(distance(reference.path.front().position, reference.path.back().position) > 0.14);

    double seconds = -metrics.at("decode_time");
    for (const auto& [name, value] : metrics) {
        seconds += name.ends_with("_time") ? value : 0;
    }
    CHECK(metrics.at("fps") == Approx(16 / seconds));

    for (const Launch& launch : {Launch{.image_group = 256, .track_group = 32, .volume_group = 1},
                                 Launch{.lanes = 1, .image_group = 1, .track_group = 128, .volume_group = 256},
                                 Launch{.lanes = 4, .build_flags = {"-cl-fast-relaxed-math"}}}) {
        CAPTURE(launch.lanes);
        CHECK(distance(reconstruct(room, quick, launch).path.back().position, reference.path.back().position) < 5e-4);
    }
}

TEST_CASE("a frame that does not fit is lost, keeps the pose and spoils nothing") {
    Sequence room = small_room();
    room.load = [load = room.load](std::size_t number, int step, Frame& frame) {
        load(number, step, frame);
        if (number == 6 || number == 14) {
            std::ranges::fill(frame, number == 6 ? 0 : 700);
        }
    };
    const Reconstruction result = reconstruct(room, quick, {});
    CHECK(result.metrics.at("frames_lost") == 2);
    CHECK(result.path[6].position == result.path[5].position);
    CHECK(result.path[14].position == result.path[13].position);
    CHECK(distance(result.path.back().position, {2.12, 1.95, 1.08}) < 0.01);
}

TEST_CASE("without ground truth there are no ate metrics") {
    Sequence room = small_room();
    std::ranges::fill(room.truth, std::nullopt);
    const Metrics metrics = reconstruct(room, {.divisor = 2, .voxels = 64}, {}).metrics;
    CHECK(metrics.at("fps") > 0);
    CHECK_FALSE(metrics.contains("ate_max"));
    CHECK_FALSE(metrics.contains("ate_mean"));
}

TEST_CASE("real Kinect frames give the errors of a double-precision implementation" * needs_shared_data()) {
    struct Row {
        Knobs knobs;
        std::array<double, 3> millimetres;
    };
    const Sequence sequence = open_sequence(shared_data() / "tum_fr1_rpy_80");
    for (const Row& row : {Row{{.divisor = 4, .fuse_every = 1, .voxels = 128}, {14.7, 28.6, 13.5}},
                           Row{{.divisor = 4, .fuse_every = 1, .least_update = 1, .voxels = 128}, {15.2, 32.1, 14.0}},
                           Row{{.divisor = 4, .fuse_every = 1, .mu = 0.2, .voxels = 64}, {22.0, 37.0, 17.3}},
                           Row{{.divisor = 4, .fuse_every = 10, .voxels = 128}, {13.8, 27.4, 13.0}}}) {
        const Metrics metrics = reconstruct(sequence, row.knobs, {}).metrics;
        CAPTURE(row.millimetres[1]);
        CHECK(metrics.at("frames_lost") == 0);
        CHECK(std::abs(1000 * metrics.at("ate_mean") - row.millimetres[0]) < 3);
        CHECK(std::abs(1000 * metrics.at("ate_max") - row.millimetres[1]) < 3);
        CHECK(std::abs(1000 * metrics.at("ate_rms") - row.millimetres[2]) < 3);
    }
}
