#include "programs/kfusion/room.hpp"

#include "support/random.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace paretune::kfusion {

namespace {

/// KFusion fuses this many frames before it starts to track.
constexpr int resting_frames = 4;

Pose camera_pose(const Room& room, int frame) {
    const double time = std::max(0, frame - resting_frames + 1) / std::max(1.0, 1.0 * room.frames - resting_frames);
    const double eased = time * time * (3 - 2 * time);
    std::vector<ControlPoint> points = room.path;
    for (; points.size() > 1; points.pop_back()) {
        for (std::size_t k = 0; k + 1 < points.size(); ++k) {
            std::ranges::transform(points[k], points[k + 1], points[k].begin(),
                                   [&](double a, double b) { return std::lerp(a, b, eased); });
        }
    }
    const auto [x, y, z, pitch, yaw, roll] = points[0];
    constexpr double degree = std::numbers::pi / 180;
    Pose pose = screw_motion({}, {pitch * degree, yaw * degree, roll * degree});
    pose.position = {x, y, z};
    return pose;
}

/// A ray whose length is measured in units of its direction.
struct Ray {
    Point origin;
    Point direction;
    Point pace = {1 / direction[0], 1 / direction[1], 1 / direction[2]};

    /// Where it enters and leaves the box; it misses if the first is the larger.
    std::pair<double, double> span(const Box& box) const {
        double enter = 0;
        double leave = std::numeric_limits<double>::max();
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const double low = (box[axis] - origin[axis]) * pace[axis];
            const double high = (box[axis + 3] - origin[axis]) * pace[axis];
            enter = std::max(enter, std::min(low, high));
            leave = std::min(leave, std::max(low, high));
        }
        return {enter, leave};
    }

    /// Where it enters the ball; not positive for a miss.
    double entry(const Ball& ball) const {
        double length = 0;
        double towards = 0;
        double outside = -ball[3] * ball[3];
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const double offset = ball[axis] - origin[axis];
            length += direction[axis] * direction[axis];
            towards += direction[axis] * offset;
            outside += offset * offset;
        }
        const double discriminant = towards * towards - length * outside;
        return discriminant < 0 ? 0 : (towards - std::sqrt(discriminant)) / length;
    }
};

double first_hit(const Room& room, const Ray& ray) {
    double nearest = ray.span(room.walls).second;
    for (const Box& box : room.boxes) {
        if (const auto [enter, leave] = ray.span(box); enter < leave) {
            nearest = std::min(nearest, enter);
        }
    }
    for (const Ball& ball : room.balls) {
        if (const double enter = ray.entry(ball); enter > 0) {
            nearest = std::min(nearest, enter);
        }
    }
    return nearest;
}

/// Seeded by the pixel, so that its reading does not depend on which others are drawn.
std::uint16_t sensed_millimetres(const Room& room, double depth, std::uint64_t pixel) {
    Random random(Random(pixel).bits());
    // Four uniform numbers add up to nearly a normal one, for much less than its logarithm and cosine cost.
    const double sum = random.uniform() + random.uniform() + random.uniform() + random.uniform();
    const double millimetres = 1000 * (depth + (sum - 2) * std::numbers::sqrt3 * room.noise * depth * depth) + 0.5;
    const bool sensed = random.uniform() >= room.dropout && millimetres > 0 && millimetres < 65535;
    return sensed ? static_cast<std::uint16_t>(millimetres) : 0;
}

} // namespace

Sequence film(const Room& room, const Scene& scene) {
    Sequence sequence{.width = room.width, .height = room.height, .scene = scene};
    for (int frame = 0; frame < room.frames; ++frame) {
        sequence.stamps.push_back(frame / 30.0);
        sequence.truth.emplace_back(camera_pose(room, frame));
    }
    sequence.load = [room, camera = scene.intrinsics](std::size_t number, int step, Frame& frame) {
        const Pose pose = camera_pose(room, static_cast<int>(number));
        const auto& turn = pose.rotation;
        for (int v = 0; v < room.height; v += step) {
            for (int u = 0; u < room.width; u += step) {
                const double x = (u - camera[2]) / camera[0];
                const double y = (v - camera[3]) / camera[1];
                const Point direction = {turn[0] * x + turn[1] * y + turn[2], turn[3] * x + turn[4] * y + turn[5],
                                         turn[6] * x + turn[7] * y + turn[8]};
                const std::size_t pixel = static_cast<std::size_t>(v) * room.width + u;
                const double depth = first_hit(room, {pose.position, direction});
                frame[pixel] = sensed_millimetres(room, depth, number * frame.size() + pixel);
            }
        }
    };
    return sequence;
}

} // namespace paretune::kfusion
