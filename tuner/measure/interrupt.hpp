#pragma once

namespace paretune::measure {

/// Thrown from any wait for a worker once the user has asked to stop.
struct Interrupted {};

/// From now on the first Ctrl-C, SIGTERM or SIGHUP asks to stop, and a second one ends the process.
void catch_interrupts();

/// Readable once the user has asked to stop.
int interrupt_descriptor();

/// Waits until the user has asked to stop, or for `seconds`.
bool is_interrupted_within(double seconds);

} // namespace paretune::measure
