#include "support/gzip.hpp"

#include "support/error.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <cerrno>
#include <cstring>
#include <memory>

namespace paretune {
namespace {

constexpr int gzip_window = 16 + MAX_WBITS;
constexpr std::size_t piece = 1 << 17;

using StreamGuard = std::unique_ptr<z_stream, int (*)(z_stream*)>;

/// Runs deflate or inflate until it stops, or until more than `limit` bytes have come out. Returns its last status.
int pump(z_stream& stream, int (*step)(z_stream*, int), std::string_view in, std::string& out, std::size_t limit) {
    int status = Z_OK;
    while (status == Z_OK && out.size() <= limit) {
        // zlib counts in 32 bits.
        const std::string_view next = in.substr(stream.total_in, piece);
        stream.next_in = reinterpret_cast<const Bytef*>(next.data());
        stream.avail_in = next.size();
        out.resize(stream.total_out + piece);
        stream.next_out = reinterpret_cast<Bytef*>(out.data() + stream.total_out);
        stream.avail_out = piece;
        status = step(&stream, step == deflate && next.end() == in.end() ? Z_FINISH : Z_NO_FLUSH);
        out.resize(stream.total_out);
    }
    return status;
}

} // namespace

std::string gzip(std::string_view bytes, int level) {
    z_stream stream{};
    if (deflateInit2(&stream, level, Z_DEFLATED, gzip_window, 8, Z_DEFAULT_STRATEGY) != Z_OK) {
        throw std::bad_alloc();
    }
    const StreamGuard guard(&stream, deflateEnd);
    std::string compressed;
    pump(stream, deflate, bytes, compressed, compressed.max_size());
    return compressed;
}

std::optional<std::string> gunzip(std::string_view compressed, std::size_t limit) {
    z_stream stream{};
    if (inflateInit2(&stream, gzip_window) != Z_OK) {
        throw std::bad_alloc();
    }
    const StreamGuard guard(&stream, inflateEnd);
    std::string bytes;
    const int status = pump(stream, inflate, compressed, bytes, limit);
    if (bytes.size() > limit) {
        return std::nullopt;
    }
    if (status != Z_STREAM_END || stream.total_in != compressed.size()) {
        throw InputError("the gzip data is damaged: {}",
                         stream.msg != nullptr ? stream.msg : "it is cut short, or has a tail");
    }
    return bytes;
}

GzipReader::GzipReader(std::filesystem::path file) : file_(std::move(file)), stream_(gzopen(file_.c_str(), "rbe")) {
    if (stream_ == nullptr) {
        throw InputError("{}: cannot read it: {}; check the path", file_.string(), std::strerror(errno));
    }
    gzbuffer(stream_, piece);
}

GzipReader::~GzipReader() {
    gzclose(stream_);
}

std::size_t GzipReader::read(std::span<char> buffer) {
    const std::size_t got = gzfread(buffer.data(), 1, buffer.size(), stream_);
    int status = Z_OK;
    // zlib's message starts with the file's name.
    const char* message = gzerror(stream_, &status);
    if (status != Z_OK) {
        throw InputError("{}; {}", message,
                         status == Z_ERRNO ? "check the path" : "the file is damaged or cut short, so copy it again");
    }
    return got;
}

std::string GzipReader::read_rest(std::uintmax_t limit) {
    std::string content;
    std::string buffer(piece, '\0');
    while (const std::size_t size = read(buffer)) {
        if (content.size() + size > limit) {
            throw InputError("{}: it holds more than the limit of {} bytes for this kind of file; leave some of it out",
                             file_.string(), limit);
        }
        content.append(buffer, 0, size);
    }
    return content;
}

} // namespace paretune
