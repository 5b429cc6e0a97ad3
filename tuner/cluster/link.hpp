#pragma once

#include "tuner/measure/bench.hpp"
#include "tuner/measure/printed.hpp"

#include <sys/types.h>

#include <vector>

namespace paretune::worker {
struct Message;
}

namespace paretune::cluster {

/// Thrown when a station can do no more. That is nothing against the configurations that it had.
struct Lost {
    /// Empty if the stream just ended; `Link::last_words` may then know why.
    std::string reason;
    /// Starting it again would end the same way.
    bool is_final = false;
    /// What it was building or running.
    std::vector<Bindings> suspects;
};

/// A launcher, such as srun or ssh, and the stream to the station that it starts.
class Link {
public:
    /// The launcher is sent SIGTERM if the calling thread ends before `end`, however that happens. Throws Lost.
    explicit Link(std::vector<std::string> command);
    ~Link();
    Link(const Link&) = delete;
    Link& operator=(const Link&) = delete;

    /// Waits for as long as it takes, and passes over whatever login scripts print. Throws Lost.
    void await_greeting();

    /// Throws Lost, or InputError if the station answers with one.
    worker::Message call(const worker::Message& request, const measure::Notify& on_notice) const;

    /// Makes a waiting call throw. Any thread may do this.
    void hang_up() const;

    /// Lets the station clear up, and ends the launcher, which takes a job out of Slurm's queue.
    void end(bool is_ending_anyway);

    /// These are known after `end`.
    std::string last_words() const;
    bool found_no_program() const;

    bool has_greeted() const { return has_greeted_; }

private:
    bool ends_within(double seconds);

    std::string name_;
    measure::Printed printed_;
    std::string last_of_banner_;
    int stream_ = -1;
    pid_t pid_ = 0;
    int status_ = 0;
    bool has_greeted_ = false;
};

} // namespace paretune::cluster
