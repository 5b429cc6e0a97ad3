#include "programs/kfusion/geometry.hpp"
#include "programs/kfusion/ground_truth.hpp"
#include "support/random.hpp"

#include <doctest/doctest.h>

#include <numbers>

using namespace paretune;
using namespace paretune::kfusion;
using doctest::Approx;

namespace {

Point random_point(Random& random, double size) {
    return {size * random.normal(), size * random.normal(), size * random.normal()};
}

Pose random_pose(Random& random, double size) {
    const Point shift = random_point(random, size);
    return screw_motion(shift, random_point(random, size));
}

void add_match(MatchSums& sums, const Point& p, const Point& n, const Point& target) {
    const double residual = n[0] * (target[0] - p[0]) + n[1] * (target[1] - p[1]) + n[2] * (target[2] - p[2]);
    const std::array row = {
        n[0], n[1], n[2], p[1] * n[2] - p[2] * n[1], p[2] * n[0] - p[0] * n[2], p[0] * n[1] - p[1] * n[0], residual};
    for (std::size_t i = 0, next = 0; i < row.size(); ++i) {
        for (std::size_t j = i; j < row.size(); ++j) {
            sums.products[next++] += row[i] * row[j];
        }
    }
    ++sums.count;
}

} // namespace

TEST_CASE("a screw motion follows an arc") {
    const double quarter = std::numbers::pi / 2;
    const Pose pose = screw_motion({quarter, 0, 0}, {0, 0, quarter});
    CHECK(distance(pose.position, {1, 1, 0}) < 1e-12);
    CHECK(distance(pose * Point{1, 0, 0}, {1, 2, 0}) < 1e-12);
    CHECK(distance(screw_motion({1, 2, 3}, {}).position, {1, 2, 3}) == 0);
}

TEST_CASE("poses survive inversion and quaternions") {
    Random random(1);
    for (int trial = 0; trial < 50; ++trial) {
        const Pose pose = random_pose(random, 1);
        const Point point = random_point(random, 1);
        CHECK(distance((inverse(pose) * pose) * point, point) < 1e-12);
        CHECK(distance(pose_from(pose.position, quaternion_of(pose)) * point, pose * point) < 1e-12);
    }
}

TEST_CASE("sums taken in a camera's frame give the motion in the world") {
    Random random(2);
    for (int trial = 0; trial < 10; ++trial) {
        const Pose frame = random_pose(random, 1);
        const Pose motion = random_pose(random, 1e-4);
        MatchSums sums;
        for (int match = 0; match < 30; ++match) {
            const Point point = random_point(random, 1);
            add_match(sums, point, random_point(random, 1), inverse(frame) * motion * frame * point);
        }
        const Point probe = random_point(random, 1);
        CHECK(distance(solve(sums, frame).motion * probe, motion * probe) < 1e-6);
    }
}

TEST_CASE("a flat wall moves the camera only towards it, and no matches not at all") {
    Random random(3);
    MatchSums sums;
    CHECK(solve(sums, {}).size == 0);
    for (int match = 0; match < 30; ++match) {
        const Point point = {random.normal(), random.normal(), 2};
        add_match(sums, point, {0, 0, -1}, {point[0] + 0.5, point[1], 2.01});
    }
    const Correction correction = solve(sums, {});
    CHECK(distance(correction.motion.position, {0, 0, 0.01}) < 1e-9);
    CHECK(correction.size == Approx(0.01));
}

TEST_CASE("path errors do not depend on the world's frame or handedness") {
    Random random(4);
    const Pose start{.position = {2, 2, 1}};
    const std::vector<Point> truth = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 1}};
    for (const double mirror : {1, -1}) {
        const Pose world = random_pose(random, 1) * Pose{.rotation = {1, 0, 0, 0, mirror, 0, 0, 0, 1}};
        std::vector<Pose> path = {start};
        std::vector<std::optional<Pose>> poses = {std::nullopt};
        for (const Point& position : truth) {
            // The estimate is the truth turned about its first point, which a fit undoes.
            path.push_back(start * Pose{.position = {-position[1], position[0], position[2]}});
            poses.emplace_back(world * Pose{.position = position});
        }
        const PathError error = path_error(path, poses).value();
        CHECK(error.max == Approx(2));
        CHECK(error.mean == Approx((2 + 2 * std::numbers::sqrt2) / 4));
        CHECK(error.fitted_rms < 1e-6);
    }
    CHECK_FALSE(path_error({start}, {std::nullopt}));
    CHECK(fitted_rms(std::vector<Point>{{0, 0, 0}, {2, 0, 0}}, std::vector<Point>{{5, 5, 5}, {5, 9, 5}}) == Approx(1));
}
