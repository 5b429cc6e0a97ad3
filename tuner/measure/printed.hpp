#pragma once

#include <string>
#include <string_view>

namespace paretune::measure {

/// The start of what a child process prints. It cannot grow, so printing for ever neither blocks nor fills anything.
class Printed {
public:
    /// Throws RunError.
    Printed();
    ~Printed();
    Printed(const Printed&) = delete;
    Printed& operator=(const Printed&) = delete;

    int descriptor() const { return file_; }
    void forget() const;

    std::string text() const;
    /// Shortened to fit a message.
    std::string last_line() const;

private:
    int file_;
};

/// How `who` ended, from the status that waitpid gave.
std::string ending_text(std::string_view who, int status);

} // namespace paretune::measure
