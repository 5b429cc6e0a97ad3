#include "datasets/image_formats.hpp"
#include "support/error.hpp"

#include <png.h>

#include <cstring>

namespace paretune::datasets {
namespace {

/// libpng reports errors by longjmp, so all that needs a destructor lives here and not in the functions that it leaves.
class PngReader {
public:
    explicit PngReader(std::string_view bytes) : rest_(bytes) {}
    ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }
    PngReader(const PngReader&) = delete;
    PngReader& operator=(const PngReader&) = delete;

    Image read(Decode extent) {
        if (setjmp(png_jmpbuf(png_)) != 0) {
            throw InputError("the PNG image is damaged ({}); copy or save it again", problem_);
        }
        png_set_read_fn(png_, this, supply);
        png_read_info(png_, info_);
        image_.width = png_get_image_width(png_, info_);
        image_.height = png_get_image_height(png_, info_);
        check_dimensions(image_);
        png_set_expand(png_);
        const int passes = png_set_interlace_handling(png_);
        png_read_update_info(png_, info_);
        image_.channels = png_get_channels(png_, info_);
        image_.max_value = png_get_bit_depth(png_, info_) == 16 ? 65535 : 255;
        if (extent == Decode::pixels) {
            read_rows(passes);
        }
        return std::move(image_);
    }

private:
    void read_rows(int passes) {
        const std::size_t row_bytes = png_get_rowbytes(png_, info_);
        for (int pass = 0; pass < passes; ++pass) {
            for (std::size_t y = 0; y < image_.height; ++y) {
                // Grown row by row, so that a short file cannot claim gigabytes with its header.
                rows_.resize(std::max(rows_.size(), (y + 1) * row_bytes));
                png_read_row(png_, reinterpret_cast<png_bytep>(&rows_[y * row_bytes]), nullptr);
            }
        }
        png_read_end(png_, nullptr);
        append_samples(image_, rows_);
    }

    static void supply(png_structp png, png_bytep out, std::size_t length) {
        std::string_view& rest = static_cast<PngReader*>(png_get_io_ptr(png))->rest_;
        if (length > rest.size()) {
            png_error(png, "cut short");
        }
        std::memcpy(out, rest.data(), length);
        rest.remove_prefix(length);
    }

    static void fail(png_structp png, png_const_charp message) {
        static_cast<PngReader*>(png_get_error_ptr(png))->problem_ = message;
        png_longjmp(png, 1);
    }

    std::string_view rest_;
    std::string problem_;
    std::string rows_;
    Image image_;
    png_structp png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail, [](png_structp, png_const_charp) {});
    png_infop info_ = png_create_info_struct(png_);
};

} // namespace

Image decode_png(std::string_view bytes, Decode extent) {
    return PngReader(bytes).read(extent);
}

} // namespace paretune::datasets
