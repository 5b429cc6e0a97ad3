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
            header.magic != Header().magic) {
            return std::nullopt;
        }
        std::string bytes(header.bytes, '\0');
        if (!receive_all(descriptor, bytes.data(), bytes.size())) {
            return std::nullopt;
        }
        if (message) {
            message->blobs.push_back(bytes.empty() ? nullptr : std::make_shared<const std::string>(std::move(bytes)));
        } else if (Json body = Json::from_msgpack(bytes, true, false); body.is_object()) {
            message = Message{std::move(body)};
        } else {
            return std::nullopt;
        }
    } while (header.parts_to_follow > 0);
    return message;
}

} // namespace paretune::worker
