#pragma once

#include "programs/bodyparts/frame.hpp"

#include <functional>

namespace paretune::bodyparts {

/// Labelled frames of one size, made or read only when asked for.
struct Source {
    std::string name;
    int count = 0;
    int width = 0;
    int height = 0;
    /// A hash that tells this source from others, wherever it lies.
    std::string identity;
    /// Several threads may call it. Throws InputError.
    std::function<Frame(int number)> load;
};

/// Generated figures from a .json file, or a folder with images of the same names in depth/ and parts/, whose depths
/// have `units` to the metre. Throws InputError.
Source open_source(const std::filesystem::path& path, double units);

/// Loads the frames from `first` up to `end` on all cores, and passes each to `use` on the thread that loaded it.
void load_frames(const Source& source, int first, int end, const std::function<void(int number, Frame&&)>& use);

/// Writes the frames as a folder that `open_source` reads. Throws InputError if it already holds images.
void write_folder(const Source& source, const std::filesystem::path& folder);

} // namespace paretune::bodyparts
