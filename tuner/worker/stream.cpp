#include "tuner/worker/stream.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

// A message is a series of parts, the body in MessagePack and then the blobs. Each part follows a Header.

namespace paretune::worker {
namespace {

struct Header {
    std::uint32_t magic = 0x50544e45;
    std::uint32_t parts_to_follow = 0;
    std::uint64_t bytes = 0;
    /// A garbled length would have the reader wait for bytes that never come.
    std::uint64_t check = ~(bytes ^ parts_to_follow);
};

/// Repeats `step` until all the bytes are moved; false at the end of the stream.
template <typename Byte>
bool transfer(Byte* at, std::size_t left, const auto& step) {
    while (left > 0) {
        const ssize_t moved = step(at, left);
        if (moved > 0) {
            at += moved;
            left -= moved;
        } else if (moved == 0 || errno != EINTR) {
            return false;
        }
    }
    return true;
}

bool send_all(int descriptor, std::string_view bytes) {
    return transfer(bytes.data(), bytes.size(), [&](const char* at, std::size_t left) {
        // Behind a launcher the stream is a pipe or a terminal.
        const ssize_t sent = send(descriptor, at, left, MSG_NOSIGNAL);
        return sent < 0 && errno == ENOTSOCK ? write(descriptor, at, left) : sent;
    });
}

bool receive_all(int descriptor, char* bytes, std::size_t count) {
    return transfer(bytes, count, [&](char* at, std::size_t left) { return read(descriptor, at, left); });
}

/// A header is believed only once a piece of its part has come, and pages are touched only as the rest does.
bool receive_part(int descriptor, std::string& bytes, std::size_t count) {
    constexpr std::size_t piece = 1 << 20;
    for (std::size_t got = 0; got < count; got = bytes.size()) {
        bytes.reserve(got > 0 ? count : 0);
        bytes.resize(std::min(count, got + piece));
        if (!receive_all(descriptor, &bytes[got], bytes.size() - got)) {
            return false;
        }
    }
    return true;
}

/// The library reads MessagePack by recursion, so deep nesting would overflow the stack.
class NestingGuard {
public:
    bool start_object(std::size_t /*size*/) { return enter(); }
    bool start_array(std::size_t /*size*/) { return enter(); }
    bool end_object() { return depth_-- > 0; }
    bool end_array() { return depth_-- > 0; }
    static bool key(const std::string& /*name*/) { return true; }
    static bool null() { return true; }
    static bool boolean(bool /*value*/) { return true; }
    static bool number_integer(std::int64_t /*value*/) { return true; }
    static bool number_unsigned(std::uint64_t /*value*/) { return true; }
    static bool number_float(double /*value*/, const std::string& /*text*/) { return true; }
    static bool string(const std::string& /*value*/) { return true; }
    static bool binary(const Json::binary_t& /*value*/) { return true; }
    static bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const std::exception& /*error*/) {
        return false;
    }

private:
    static constexpr int deepest = 64;
    bool enter() { return ++depth_ <= deepest; }

    int depth_ = 0;
};

/// Null unless the bytes are well formed.
Json body_in(const std::string& bytes) {
    NestingGuard guard;
    return Json::sax_parse(bytes, &guard, Json::input_format_t::msgpack) ? Json::from_msgpack(bytes) : Json();
}

std::string header_text(std::size_t parts_to_follow, std::size_t bytes) {
    const Header header{.parts_to_follow = static_cast<std::uint32_t>(parts_to_follow), .bytes = bytes};
    return {reinterpret_cast<const char*>(&header), sizeof header};
}

} // namespace

bool send_message(int descriptor, const Message& message) {
    std::string body;
    Json::to_msgpack(message.body, body);
    std::size_t left = message.blobs.size();
    bool sent = send_all(descriptor, header_text(left, body.size()) + body);
    for (const Blob& blob : message.blobs) {
        const std::string_view bytes = blob ? std::string_view(*blob) : std::string_view();
        sent = sent && send_all(descriptor, header_text(--left, bytes.size())) && send_all(descriptor, bytes);
    }
    return sent;
}

std::optional<Message> receive_message(int descriptor) {
    std::optional<Message> message;
    Header header;
    do {
        if (!receive_all(descriptor, reinterpret_cast<char*>(&header), sizeof header) ||
            header.magic != Header().magic || header.check != ~(header.bytes ^ header.parts_to_follow)) {
            return std::nullopt;
        }
        std::string bytes;
        if (!receive_part(descriptor, bytes, header.bytes)) {
            return std::nullopt;
        }
        if (message) {
            message->blobs.push_back(bytes.empty() ? nullptr : std::make_shared<const std::string>(std::move(bytes)));
        } else if (Json body = body_in(bytes); body.is_object()) {
            message = Message{std::move(body)};
        } else {
            return std::nullopt;
        }
    } while (header.parts_to_follow > 0);
    return message;
}

} // namespace paretune::worker
