#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace paretune::sensors {

/// How a process other than ours can undo a change.
struct Rescue {
    /// A fixed shell script. Whatever varies reaches it as its arguments.
    const char* script = "";
    std::vector<std::string> arguments;
    /// A program that the script needs.
    const char* tool = "echo";
};

/// Owns a file descriptor.
class Descriptor {
public:
    explicit Descriptor(int number = -1) : number_(number) {}
    ~Descriptor();
    Descriptor(Descriptor&& other) noexcept;
    Descriptor& operator=(Descriptor&& other) noexcept;

    int number() const { return number_; }

private:
    int number_;
};

/// The exclusive right to change what a folder controls. Without it, a second tuner, or a worker that replaces a killed
/// one, could save a pinned clock as the one to restore. Waits two seconds, then throws RunError.
Descriptor claim(const std::filesystem::path& folder);

/// A small process, outside our session and process tree, that runs the rescue once we are gone, however that happens.
/// It shares the claim until then.
class Guardian {
public:
    /// Returns once the process stands ready. Throws RunError.
    Guardian(const Rescue& rescue, const Descriptor& claimed);

    /// Waits until the process has finished.
    ~Guardian();

    /// Lets the process end without a rescue.
    void dismiss();

private:
    Descriptor socket_;
};

} // namespace paretune::sensors
