#pragma once

#include <string_view>

// A station is a process that holds one bench for a campaign that is coordinated elsewhere. Users know it as a worker.
// It builds and runs in child processes, as any bench does, so it outlives a configuration's crash and reports it.

namespace paretune::cluster {

class BenchService;

/// A station's first words are a line of text, which every version can read: this, then its version.
inline constexpr std::string_view greeting_start = "PARETUNE STATION ";
std::string_view station_version();

/// A station that is at work says so several times within this many seconds.
inline constexpr int longest_silence = 60;

/// Answers the requests on the standard input until that ends. Throws InputError on a terminal.
void serve_as_station(BenchService& service);

} // namespace paretune::cluster
