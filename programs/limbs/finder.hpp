#pragma once

#include "programs/limbs/convolution.hpp"
#include "programs/limbs/picture.hpp"

namespace paretune::limbs {

/// Finds limbs in pictures of one size.
class Finder {
public:
    /// Builds the kernels and prepares the filters. Throws InputError for what the device cannot do.
    Finder(int width, int height, int mask, const Tuning& tuning);

    /// The strongest `most` local maxima that reach the threshold, strongest first.
    std::vector<Limb> find(const Picture& picture, double threshold, std::size_t most) const;

    /// Each pixel's best score in the last picture, row after row.
    std::vector<float> scores() const;

private:
    void score_patch(int left, int top) const;

    cl_int2 size_;
    std::vector<Filter> filters_;
    Workspace space_;
    Convolution convolve_;
    host::Kernel cut_;
    host::Kernel pair_edges_;
    host::Kernel find_maxima_;
    cl_int map_pitch_;
    host::Buffer picture_;
    host::Buffer scores_;
    host::Buffer best_filters_;
    host::Buffer sides_;
    host::Buffer reaches_;
    host::Buffer found_;
    host::Buffer count_;
};

} // namespace paretune::limbs
