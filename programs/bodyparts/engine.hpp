#pragma once

#include "programs/bodyparts/frame.hpp"
#include "programs/host/device.hpp"

namespace paretune::bodyparts {

/// Offsets are scaled in fixed point, and as if nothing were nearer than this many millimetres.
constexpr int scale_bits = 14;
constexpr int nearest = 256;

/// Divided by a depth, it gives the pixels to a millimetre there.
constexpr int scaled_focal_length(int width) {
    return static_cast<int>(focal_length(width) * (1 << scale_bits));
}

/// How the work is done. None of it changes a tree or a label. 0 and "auto" suit the device.
struct Tuning {
    /// As for host::open_devices.
    std::string devices;
    /// Features in a work-item's vector in training, and pixels in labelling.
    int train_lanes = 0;
    int label_lanes = 0;
    int train_group = 0;
    int label_group = 0;
    /// "sorted" or "atomic".
    std::string counting = "auto";
    /// 1 if a vector's pixels share their nodes for as long as they can.
    int together = 1;
    /// The most images in one launch.
    int chunk = 64;
    /// The most MiB on each device: for the histograms of one pass over the images, and for images kept between passes.
    int histogram_memory = 512;
    int image_memory = 1024;
    std::vector<std::string> build_flags;
};

/// A device with kernels built for it.
struct Engine {
    /// The kernels of these files in kernels/bodyparts. `lanes` may be 0.
    Engine(const host::Device& target, std::initializer_list<std::string_view> files, int wanted_lanes,
           const std::vector<host::Define>& defines, const Tuning& tuning);

    host::Device device;
    int lanes;
    host::Program program;
};

/// The devices that the tuning names.
std::vector<host::Device> open_devices(const Tuning& tuning);

} // namespace paretune::bodyparts
