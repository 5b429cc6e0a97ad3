#pragma once

#include "programs/gemm/tiling.hpp"

#include <filesystem>

namespace paretune::gemm {

struct Matrix {
    int rows = 0;
    int columns = 0;
    /// Row by row.
    std::vector<float> values;
};

/// A .npy matrix or a picture, as the tuner reads it. Throws InputError.
Matrix read_matrix(const std::filesystem::path& file);

/// The content of a .npy file.
std::string encode_npy(const Matrix& matrix);

struct Product {
    Matrix matrix;
    /// The kernel's own, without its build and the transfers.
    double seconds = 0;
};

/// `a` must have as many columns as `b` has rows. Throws InputError if the product is too large.
Product multiply(const host::Device& device, const Tiling& tiling, const std::vector<std::string>& flags,
                 const Matrix& a, const Matrix& b);

/// The largest error among some elements of `product`, against sums in double precision, as a share of the sum of the
/// terms' magnitudes.
double sampled_error(const Matrix& a, const Matrix& b, const Matrix& product);

} // namespace paretune::gemm
