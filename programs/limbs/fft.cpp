#include "programs/limbs/convolution.hpp"
#include "support/error.hpp"

#include <cmath>
#include <numbers>
#include <span>

// Two filters are the real and imaginary parts of one mask, so one complex transform gives both their responses.

namespace paretune::limbs {

namespace {

using host::Buffer;

/// As in fft.cl.
struct Layout {
    cl_int channel;
    cl_int pair;
    cl_int strip;
    cl_int row;
    cl_int to_imaginary;
};

struct Strips {
    Buffer buffer;
    Layout layout;
};

/// The tables for transforms of one length, as fft.cl describes them.
struct Plan {
    cl_int length;
    Buffer steps;
    Buffer roots;
};

/// Of the stages after the first. Two stages of 4 do better than an 8 and a 2.
std::vector<int> radices_of(int rest) {
    std::vector<int> radices;
    for (const int radix : {8, 4, 2, 3, 5}) {
        while (rest % radix == 0 && (radix != 8 || rest % 32 != 16)) {
            radices.push_back(radix);
            rest /= radix;
        }
    }
    return radices;
}

Plan make_plan(const host::Device& device, int length) {
    const std::vector<int> radices = radices_of(length / 8);
    std::vector<cl_int> steps;
    for (int input = 0; input < length / 8; ++input) {
        int reversed = 0;
        for (int digits = input, stage = static_cast<int>(radices.size()); stage-- > 0; digits /= radices[stage]) {
            reversed = reversed * radices[stage] + digits % radices[stage];
        }
        steps.push_back(8 * reversed);
    }
    int span = 8;
    for (const int radix : radices) {
        steps.push_back(radix);
        for (int butterfly = 0; butterfly < length / radix; ++butterfly) {
            steps.push_back(butterfly / span * span * radix + butterfly % span);
            steps.push_back(butterfly % span * (length / span / radix));
        }
        span *= radix;
    }
    std::vector<float> roots;
    for (int k = 0; k < length; ++k) {
        roots.push_back(static_cast<float>(std::cos(2 * std::numbers::pi * k / length)));
        roots.push_back(static_cast<float>(std::sin(2 * std::numbers::pi * k / length)));
    }
    return {length, device.upload(steps), device.upload(roots)};
}

class FftConvolution {
public:
    FftConvolution(const Workspace& space, const std::vector<Filter>& filters) : space_(space) {
        const std::size_t needed = strip_bytes(std::max(along_x_.length, along_y_.length), lanes_);
        if (const auto most = space.device.info<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE); needed > most) {
            throw InputError("the Fourier transform needs {} KiB of local memory and this device has {}; lower --lanes "
                             "or --patch",
                             needed >> 10, most >> 10);
        }
        // The responses have room for a batch of masks, and are not yet in use.
        std::vector<float> planes(std::size_t{2} * pairs_ * space.patches.plane);
        for (int first = 0; first < filter_count; first += 2 * pairs_) {
            // Each mask is as large as the one before, and so covers it.
            for (int filter = 0; filter < 2 * pairs_; ++filter) {
                lay_out(filters[first + filter], std::span(planes).subspan(filter * space.patches.plane));
            }
            space.device.write(space.responses, planes.data(), planes.size() * sizeof(float));
            masks_.push_back(spectra(pairs_));
            forward({space.responses, {0, 2 * plane_, 1, pitch_, plane_}}, 1, pairs_,
                    {masks_.back(), {0, spectrum_, 2 * along_x_.length, 2, 1}});
        }
    }

    void operator()(int batch) const {
        if (batch == 0) {
            forward({space_.patch, {plane_, 0, 1, pitch_, 0}}, 3, 1, patch_);
        }
        const Patches& patches = space_.patches;
        const Strips halfway = {halfway_, {spectrum_, 3 * spectrum_, 2 * along_y_.length, 2, 1}};
        pass(along_x_, {3, along_y_.length, pairs_}, patch_, &masks_[batch], halfway, patches.x.responses, true);
        pass(along_y_, {3, patches.x.responses, pairs_}, halfway, nullptr,
             {space_.responses, {plane_, 6 * plane_, 1, pitch_, 3 * plane_}}, patches.y.responses, false);
    }

private:
    struct Extent {
        int channels;
        int columns;
        int pairs;
    };

    Buffer spectra(int count) const {
        return space_.device.buffer(sizeof(float) * lanes_ * spectrum_ * count, "lower --patch or --batch");
    }

    /// Centres the filter on (radius, radius), and divides by what two transforms multiply by.
    void lay_out(const Filter& filter, std::span<float> plane) const {
        const Patches& patches = space_.patches;
        for (int y = -filter.radius; y <= filter.radius; ++y) {
            for (int x = -filter.radius; x <= filter.radius; ++x) {
                plane[(patches.radius + y) * patches.pitch + patches.radius + x] =
                    filter.weight(x, y) / static_cast<float>(along_x_.length * along_y_.length);
            }
        }
    }

    void pass(const Plan& plan, Extent extent, const Strips& from, const Buffer* masks, const Strips& to, cl_int rows,
              bool turn) const {
        space_.device.run(kernel_, host::Range(group_ * extent.channels, extent.columns / lanes_, extent.pairs),
                          {group_, 1, 1}, plan.length, plan.steps, plan.roots, from.buffer, from.layout,
                          masks != nullptr ? *masks : from.buffer, masks != nullptr ? spectrum_ : 0, to.buffer,
                          to.layout, rows, static_cast<cl_int>(turn), host::Local{strip_bytes(plan.length, lanes_)});
    }

    /// The spectra come out transposed, and the way back transposes them again.
    void forward(const Strips& from, int channels, int pairs, const Strips& to) const {
        const Strips halfway = {halfway_, {spectrum_, spectrum_, 2 * along_x_.length, 2, 1}};
        pass(along_y_, {channels, along_x_.length, pairs}, from, nullptr, halfway, along_y_.length, true);
        pass(along_x_, {channels, along_y_.length, pairs}, halfway, nullptr, to, along_x_.length, false);
    }

    Workspace space_;
    host::Kernel kernel_ = space_.program.kernel("transform");
    std::size_t group_ =
        space_.device.group_size(space_.tuning.fft_group, space_.device.is_cpu() ? 1 : 64, {kernel_}, "--fft-group");
    int lanes_ = space_.tuning.lanes;
    int pairs_ = space_.tuning.batch / 2;
    Plan along_x_ = make_plan(space_.device, space_.patches.x.length);
    Plan along_y_ = make_plan(space_.device, space_.patches.y.length);
    /// In vectors.
    cl_int pitch_ = space_.patches.pitch / lanes_;
    cl_int plane_ = space_.patches.plane / lanes_;
    cl_int spectrum_ = 2 * along_x_.length * along_y_.length / lanes_;

    Strips patch_ = {spectra(3), {spectrum_, 0, 2 * along_x_.length, 2, 1}};
    Buffer halfway_ = spectra(3 * pairs_);
    /// For each batch.
    std::vector<Buffer> masks_;
};

} // namespace

Convolution fft_convolution(const Workspace& space, const std::vector<Filter>& filters) {
    return FftConvolution(space, filters);
}

} // namespace paretune::limbs
