#pragma once

#include "repo/server/settings.hpp"
#include "repo/store.hpp"
#include "repo/sync/reader.hpp"
#include "repo/sync/replies.hpp"

#include <mutex>

namespace paretune::server {

/// What the server would say to this contributor, who may be empty.
sync::Greeting greeting(const repo::Store& store, Access access, const std::string& contributor);

/// The changes that contributors may ask for. Each is on the disk when its call returns, or throws and has changed
/// nothing. Threads take turns.
class Repository {
public:
    Repository(repo::Store& store, Access access);

    sync::Receipt upload(const std::vector<sync::Batch>& batches);
    sync::Receipt retract(const sync::Retraction& retraction);
    sync::Receipt introduce(const sync::Introduction& introduction);

private:
    void admit(const std::string& contributor);

    repo::Store& store_;
    Access access_;
    std::mutex turn_;
};

} // namespace paretune::server
