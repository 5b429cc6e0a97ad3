#include "programs/bodyparts/figure.hpp"

#include "programs/host/grain.hpp"

#include <algorithm>

// Lengths are in metres. The camera's x points right, y down and z forward. So do those of a figure that faces it,
// whose left side has positive x.

namespace paretune::bodyparts {

namespace {

constexpr double degree = std::numbers::pi / 180;

struct Vector {
    double x;
    double y;
    double z;

    Vector operator+(const Vector& other) const { return {x + other.x, y + other.y, z + other.z}; }
    Vector operator*(double factor) const { return {x * factor, y * factor, z * factor}; }
};

/// A joint's place and axes.
struct Joint {
    Vector origin;
    Vector x;
    Vector y;
    Vector z;

    Vector at(double right, double down, double back) const { return origin + x * right + y * down + z * back; }
    Joint moved(double right, double down, double back) const { return {at(right, down, back), x, y, z}; }

    /// Swings what hangs from it forward, then outward, and then twists it. The angles are in degrees.
    Joint turned(double forward, double outward, double twist) const {
        Joint result = *this;
        const auto turn = [](Vector& from, Vector& towards, double angle) {
            const Vector old = from;
            from = old * std::cos(angle * degree) + towards * std::sin(angle * degree);
            towards = towards * std::cos(angle * degree) + old * -std::sin(angle * degree);
        };
        turn(result.z, result.y, forward);
        turn(result.y, result.x, outward);
        turn(result.z, result.x, twist);
        return result;
    }

    Joint mirrored() const { return {origin, x * -1, y, z}; }
};

class Studio {
public:
    Studio(int width, int height, std::uint64_t seed)
        : frame_{width, height}, distances_(static_cast<std::size_t>(width) * height), random_(seed) {
        frame_.parts.resize(distances_.size());
    }

    Frame film(double noise) {
        const double size = between(0.85, 1.08);
        girth_ = size * between(0.85, 1.25);
        const Vector hips = {between(-0.6, 0.6), between(-0.1, 0.25), between(2.6, 4)};
        draw_room(hips.y + 0.97 * size, hips.z);
        const Joint upright = {hips, {size, 0, 0}, {0, size, 0}, {0, 0, size}};
        draw_figure(upright.turned(0, 0, between(-60, 60)));

        frame_.depths.resize(distances_.size());
        for (std::size_t pixel = 0; pixel < distances_.size(); ++pixel) {
            const double distance = distances_[pixel];
            const double depth = 1000 * distance + noise * distance * distance * host::grain(random_);
            const bool is_lost = random_.below(200) == 0;
            frame_.depths[pixel] = is_lost ? 0 : static_cast<std::uint16_t>(std::clamp(depth, 1.0, 65535.0));
        }
        return std::move(frame_);
    }

private:
    double between(double low, double high) { return low + (high - low) * random_.uniform(); }

    /// Draws its numbers in a fixed order, which a function's arguments lack.
    Joint bent(const Joint& joint, const std::array<double, 6>& ranges) {
        const Vector angles = {between(ranges[0], ranges[1]), between(ranges[2], ranges[3]),
                               between(ranges[4], ranges[5])};
        return joint.turned(angles.x, angles.y, angles.z);
    }

    /// A floor, a slanted wall, and some furniture behind the figure.
    void draw_room(double floor, double distance) {
        const double wall = distance + between(1, 3);
        const double slant = between(-0.4, 0.4);
        std::vector<float> wall_distances(frame_.width);
        for (int x = 0; x < frame_.width; ++x) {
            wall_distances[x] = static_cast<float>(wall / (1 - slant * (x - frame_.width / 2.0) / focal_));
        }
        for (int y = 0; y < frame_.height; ++y) {
            const auto to_floor = static_cast<float>(floor * focal_ / std::max(y - frame_.height / 2.0, 1e-3));
            std::ranges::transform(wall_distances, &distances_[static_cast<std::size_t>(y) * frame_.width],
                                   [&](float to_wall) { return std::min(to_wall, to_floor); });
        }
        for (int piece = 0; piece < 3; ++piece) {
            const Vector base = {between(-2.5, 2.5), floor - between(0, 0.5), between(distance + 0.8, wall)};
            const Vector way = {between(-0.6, 0.6), between(-1.2, 0), 0};
            draw(background, base, base + way, between(0.1, 0.4));
        }
    }

    /// A cylinder with round ends. Each pixel takes its depth from the ball about the nearest point of the axis.
    void draw(int part, const Vector& from, const Vector& to, double radius) {
        const double from_x = frame_.width / 2.0 + focal_ * from.x / from.z;
        const double from_y = frame_.height / 2.0 + focal_ * from.y / from.z;
        const double way_x = frame_.width / 2.0 + focal_ * to.x / to.z - from_x;
        const double way_y = frame_.height / 2.0 + focal_ * to.y / to.z - from_y;
        const double per_length = 1 / (way_x * way_x + way_y * way_y + 1e-9);
        const double metres = (from.z + to.z) / 2 / focal_;
        const auto bounds = [&](double start, double way, int size) {
            return std::pair(std::max(static_cast<int>(start + std::min(way, 0.0) - radius / metres), 0),
                             std::min(static_cast<int>(start + std::max(way, 0.0) + radius / metres) + 1, size));
        };
        const auto [left, right] = bounds(from_x, way_x, frame_.width);
        const auto [top, bottom] = bounds(from_y, way_y, frame_.height);
        for (int y = top; y < bottom; ++y) {
            for (int x = left; x < right; ++x) {
                const double share = std::clamp(((x - from_x) * way_x + (y - from_y) * way_y) * per_length, 0.0, 1.0);
                const double off_x = (x - from_x - share * way_x) * metres;
                const double off_y = (y - from_y - share * way_y) * metres;
                const double bulge = radius * radius - off_x * off_x - off_y * off_y;
                const std::size_t pixel = static_cast<std::size_t>(y) * frame_.width + x;
                if (bulge > 0) {
                    const auto distance = static_cast<float>(from.z + share * (to.z - from.z) - std::sqrt(bulge));
                    if (distance < distances_[pixel]) {
                        distances_[pixel] = distance;
                        frame_.parts[pixel] = static_cast<std::uint8_t>(part);
                    }
                }
            }
        }
    }

    /// A part that lies along the joint's y axis.
    void draw(int part, const Joint& joint, double from, double to, double radius) {
        draw(part, joint.at(0, from, 0), joint.at(0, to, 0), radius * girth_);
    }

    void draw_figure(const Joint& hips) {
        const Joint trunk = bent(hips, {-25, 10, -15, 15, -20, 20});
        const Joint head = bent(trunk.moved(0, -0.56, 0), {-20, 15, -15, 15, -30, 30});
        draw(neck, trunk, -0.57, -0.51, 0.055);
        for (const int side : {0, 1}) {
            const auto half = [&](const Joint& joint) { return side == 0 ? joint : joint.mirrored(); };
            draw(upper_head + side, half(head).moved(0.015, 0, 0), -0.17, -0.16, 0.08);
            draw(lower_head + side, half(head).moved(0.012, 0, -0.012), -0.11, -0.09, 0.072);
            draw(chest + side, half(trunk).moved(0.065, 0, 0), -0.39, -0.27, 0.11);
            draw(belly + side, half(trunk).moved(0.055, 0, 0), -0.18, -0.02, 0.105);
            draw(shoulder + side, half(trunk).at(0.12, -0.46, 0), half(trunk).at(0.19, -0.44, 0), 0.062 * girth_);
            draw_arm(side, half(trunk).moved(0.2, -0.43, 0));
            draw_leg(side, half(hips).moved(0.09, 0.04, 0));
        }
    }

    void draw_arm(int side, const Joint& socket) {
        const Joint upper = bent(socket, {-30, 80, 5, 140, -60, 60});
        const Joint lower = bent(upper.moved(0, 0.29, 0), {0, 120, 0, 0, 0, 0});
        draw(upper_arm + side, upper, 0.06, 0.23, 0.047);
        draw(elbow + side, upper, 0.27, 0.29, 0.05);
        draw(forearm + side, lower, 0.05, 0.18, 0.04);
        draw(wrist + side, lower, 0.215, 0.25, 0.037);
        draw(hand + side, bent(lower.moved(0, 0.26, 0), {-30, 30, -30, 30, 0, 0}), 0.06, 0.11, 0.043);
    }

    void draw_leg(int side, const Joint& socket) {
        const Joint upper = bent(socket, {-20, 50, -3, 28, -25, 15});
        const Joint lower = bent(upper.moved(0, 0.42, 0), {-70, 0, 0, 0, 0, 0});
        draw(thigh + side, upper, 0.04, 0.31, 0.075);
        draw(knee + side, upper, 0.39, 0.43, 0.067);
        draw(shin + side, lower, 0.08, 0.27, 0.053);
        draw(ankle + side, lower, 0.33, 0.39, 0.046);
        draw(foot + side, lower.at(0, 0.45, 0), lower.at(0.02, 0.46, -0.15), 0.042 * girth_);
    }

    Frame frame_;
    std::vector<float> distances_;
    Random random_;
    double focal_ = focal_length(frame_.width);
    double girth_ = 1;
};

} // namespace

Frame render_figure(int width, int height, double noise, std::uint64_t seed) {
    return Studio(width, height, seed).film(noise);
}

} // namespace paretune::bodyparts
