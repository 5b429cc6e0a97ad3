#include "tests/user/server.hpp"

#include "support/stopwatch.hpp"

#include <csignal>
#include <thread>

namespace paretune::testing {

Server::Server(Words options) : options_(std::move(options)) {
    start();
}

Outcome Server::administer(const Words& arguments) const {
    Words all{"serve", "--store", store()};
    all.insert(all.end(), arguments.begin(), arguments.end());
    return operator_.run(all);
}

Outcome Server::stop(int signal) {
    kill(process_->id(), signal);
    return std::exchange(process_, nullptr)->wait();
}

void Server::start() {
    Words all{"serve", "--store", store(), "--json", "--listen", url_.substr(url_.rfind('/') + 1)};
    all.insert(all.end(), options_.begin(), options_.end());
    process_ = std::make_unique<Process>(operator_.path(), all, Words{});
    for (const Stopwatch waited; !process_->output().ends_with('\n');) {
        if (waited.seconds() > 60) {
            FAIL("the server did not start: ", stop(SIGKILL).err);
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    url_ = Json::parse(process_->output()).at("url");
}

} // namespace paretune::testing
