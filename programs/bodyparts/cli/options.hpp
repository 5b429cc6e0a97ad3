#pragma once

#include "programs/bodyparts/engine.hpp"
#include "programs/bodyparts/forest.hpp"
#include "programs/host/arguments.hpp"

namespace paretune::bodyparts {

struct Options {
    std::string command;
    std::string forest;
    std::string data;
    double units = 1000;
    Recipe recipe;
    int depth = 18;
    int levels = most_depth;
    /// -1 for a tenth.
    int held_out = -1;
    int shard = -1;
    int shards = 0;
    std::vector<std::string> images;
    std::string output;
    Tuning tuning;
};

Options parse(host::Arguments& program);

} // namespace paretune::bodyparts
