#include "tests/harness/fixtures.hpp"
#include "tuner/worker/stream.hpp"

#include <sys/mman.h>
#include <unistd.h>

namespace paretune::worker {
namespace {

/// What is read of a message, after its byte at `garbled` has been changed.
std::optional<Message> passed_on(const Message& message, std::optional<off_t> garbled = {}) {
    const int stream = memfd_create("stream", MFD_CLOEXEC);
    REQUIRE(send_message(stream, message));
    if (garbled) {
        REQUIRE(pwrite(stream, "\x7f", 1, *garbled) == 1);
    }
    lseek(stream, 0, SEEK_SET);
    std::optional<Message> received = receive_message(stream);
    close(stream);
    return received;
}

TEST_CASE("a message arrives whole, and not at all if any byte of its header is garbled") {
    const Message message{{{"do", "load"}}, {std::make_shared<const std::string>((2 << 20) + 1, 'x')}};
    const Message received = passed_on(message).value_or(Message());
    CHECK(dump(received.body) == R"({"do":"load"})");
    CHECK((*received.blobs.at(0) == *message.blobs[0]));
    for (off_t at = 0; at < 24; ++at) {
        CHECK(!passed_on(message, at).has_value());
    }
}

TEST_CASE("a message may nest 64 levels") {
    const auto nested = [](std::size_t lists) {
        return Message{{{"a", Json::parse(std::string(lists, '[') + std::string(lists, ']'))}}};
    };
    CHECK(passed_on(nested(63)).has_value());
    CHECK(!passed_on(nested(64)).has_value());
}

} // namespace
} // namespace paretune::worker
