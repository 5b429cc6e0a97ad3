#include "datasets/image_formats.hpp"
#include "support/error.hpp"

#include <array>
#include <csetjmp>
#include <cstdio>

// These need <cstdio> first, and each other in this order.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

namespace paretune::datasets {
namespace {

/// Each scan of a progressive file costs a pass over the image, and real files have about ten.
constexpr int most_scans = 200;

/// libjpeg reports errors by longjmp, so all that needs a destructor lives here and not in the functions that it
/// leaves.
class JpegReader {
public:
    JpegReader() {
        jpeg_.err = jpeg_std_error(&errors_);
        jpeg_.client_data = this;
        errors_.error_exit = fail;
        errors_.emit_message = fail_if_pixels_are_lost;
        progress_.progress_monitor = limit_scans;
    }
    ~JpegReader() { jpeg_destroy_decompress(&jpeg_); }
    JpegReader(const JpegReader&) = delete;
    JpegReader& operator=(const JpegReader&) = delete;

    Image read(std::string_view bytes, Decode extent) {
        if (setjmp(escape_) != 0) {
            throw InputError("the JPEG image cannot be decoded ({}); copy it again, or save it as PNG",
                             problem_.data());
        }
        jpeg_create_decompress(&jpeg_);
        jpeg_.progress = &progress_;
        jpeg_mem_src(&jpeg_, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
        jpeg_read_header(&jpeg_, TRUE);
        image_.width = jpeg_.image_width;
        image_.height = jpeg_.image_height;
        image_.channels = jpeg_.num_components == 1 ? 1 : 3;
        check_dimensions(image_);
        if (extent == Decode::pixels) {
            read_rows();
        }
        return std::move(image_);
    }

private:
    void read_rows() {
        jpeg_.out_color_space = image_.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
        jpeg_start_decompress(&jpeg_);
        row_.resize(image_.width * image_.channels);
        while (jpeg_.output_scanline < jpeg_.output_height) {
            auto* row = reinterpret_cast<JSAMPROW>(row_.data());
            jpeg_read_scanlines(&jpeg_, &row, 1);
            append_samples(image_, row_);
        }
        jpeg_finish_decompress(&jpeg_);
    }

    static void fail(j_common_ptr jpeg) {
        auto* const reader = static_cast<JpegReader*>(jpeg->client_data);
        jpeg->err->format_message(jpeg, reader->problem_.data());
        std::longjmp(reader->escape_, 1);
    }

    /// libjpeg only warns of a truncated or corrupt file, and paints the rest grey.
    static void fail_if_pixels_are_lost(j_common_ptr jpeg, int level) {
        const int code = jpeg->err->msg_code;
        if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR && code != JWRN_NOT_SEQUENTIAL) {
            fail(jpeg);
        }
    }

    static void limit_scans(j_common_ptr jpeg) {
        if (static_cast<JpegReader*>(jpeg->client_data)->jpeg_.input_scan_number > most_scans) {
            ERREXIT(jpeg, JERR_NOTIMPL);
        }
    }

    jpeg_decompress_struct jpeg_{};
    jpeg_error_mgr errors_{};
    jpeg_progress_mgr progress_{};
    std::jmp_buf escape_{};
    std::array<char, JMSG_LENGTH_MAX> problem_{};
    std::string row_;
    Image image_;
};

} // namespace

Image decode_jpeg(std::string_view bytes, Decode extent) {
    return JpegReader().read(bytes, extent);
}

} // namespace paretune::datasets
