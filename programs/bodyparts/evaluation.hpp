#pragma once

#include "programs/bodyparts/labeller.hpp"
#include "programs/bodyparts/source.hpp"
#include "support/scalar.hpp"

namespace paretune::bodyparts {

struct Evaluation {
    /// fps, label_time, accuracy_CLASS for each class in view, and accuracy, which is their mean over the parts.
    Metrics metrics;
    /// Of all the labels.
    std::string hash;
};

/// Labels the source's frames from `first` on. Pixels without a depth or a known class are not judged.
Evaluation evaluate(Labeller& labeller, const Source& source, int first);

} // namespace paretune::bodyparts
