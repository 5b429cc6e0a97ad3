#pragma once

#include "tuner/worker/opencl.hpp"

#include <functional>

namespace paretune::worker {

/// A device buffer that can go back to its first content, between two zones that show stray writes.
class GuardedBuffer {
public:
    GuardedBuffer(cl::CommandQueue queue, program::BufferPlan plan, Bindings sizes);

    const program::BufferPlan& plan() const { return plan_; }
    const cl::Buffer& memory() const { return inner_; }
    bool has_fill() const { return plan_.fill.kind != program::Fill::Kind::none; }

    /// Makes room for exactly `count` elements. A buffer without a fill starts as zeros.
    void resize(std::uint64_t count);

    /// Back to its fill, or to poison if it has none.
    void restore();
    /// Whether it still holds what `restore` put there.
    bool is_untouched() const;

    void mend_guards();
    /// Describes a write just outside the buffer, if there was one.
    std::optional<std::string> stray_write() const;

    /// Shows the content to `reader`, without a copy where the device shares the host's memory.
    void inspect(const std::function<void(std::string_view)>& reader) const;
    /// Copies the content to the host, as an application would.
    void download(std::string& destination) const;

private:
    void inspect(std::size_t offset, std::size_t bytes, const std::function<void(std::string_view)>& reader) const;
    void set_bytes(std::size_t offset, std::size_t bytes, unsigned char value);

    cl::CommandQueue queue_;
    program::BufferPlan plan_;
    Bindings sizes_;
    std::size_t bytes_ = 0;
    cl::Buffer outer_;
    cl::Buffer inner_;
    std::string generated_;
    /// The first content: a prefix of `generated_` or of the plan's data.
    std::string_view pristine_;
};

} // namespace paretune::worker
