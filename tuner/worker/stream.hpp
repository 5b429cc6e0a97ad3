#pragma once

#include "support/json.hpp"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace paretune::worker {

/// Bulk data travels beside the body, so that it is neither encoded nor copied.
using Blob = std::shared_ptr<const std::string>;

struct Message {
    Json body;
    std::vector<Blob> blobs = {};
};

/// False if the other end has gone.
bool send_message(int descriptor, const Message& message);

/// Nothing if the other end has gone or has sent something that is not a message.
std::optional<Message> receive_message(int descriptor);

} // namespace paretune::worker
