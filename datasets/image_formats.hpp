#pragma once

#include "datasets/image.hpp"

// The decoders throw InputError without a file name, which their callers add.

namespace paretune::datasets {

/// With `header`, an Image comes back without samples.
enum class Decode { header, pixels };

/// Chooses the decoder by the first bytes, since pictures are often misnamed.
Image decode_image(std::string_view bytes, Decode extent);

Image decode_png(std::string_view bytes, Decode extent);
Image decode_jpeg(std::string_view bytes, Decode extent);
Image decode_pnm(std::string_view bytes, Decode extent);

/// Each decoder calls this before it allocates anything for the pixels.
void check_dimensions(const Image& header);

/// Appends samples of one byte, or of two with the high byte first, as `image.max_value` demands.
void append_samples(Image& image, std::string_view bytes);

} // namespace paretune::datasets
