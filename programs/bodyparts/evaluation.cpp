#include "programs/bodyparts/evaluation.hpp"

#include "support/hash.hpp"
#include "support/stopwatch.hpp"

namespace paretune::bodyparts {

Evaluation evaluate(Labeller& labeller, const Source& source, int first) {
    Evaluation result;
    std::array<double, classes> seen{};
    std::array<double, classes> right{};
    double seconds = 0;
    for (int number = first; number < source.count; ++number) {
        const Frame frame = source.load(number);
        const Stopwatch watch;
        const std::vector<std::uint8_t> labels = labeller.label(frame);
        seconds += watch.seconds();
        result.hash = content_hash(result.hash.append(reinterpret_cast<const char*>(labels.data()), labels.size()));
        for (std::size_t pixel = 0; pixel < labels.size(); ++pixel) {
            if (const int part = frame.parts[pixel]; part != unknown && frame.depths[pixel] != 0) {
                ++seen[part];
                right[part] += labels[pixel] == part ? 1 : 0;
            }
        }
    }

    result.metrics = {{"label_time", seconds}, {"fps", (source.count - first) / seconds}};
    double sum = 0;
    int parts = 0;
    for (int part = 0; part < classes; ++part) {
        if (seen[part] > 0) {
            result.metrics["accuracy_" + class_name(part)] = right[part] / seen[part];
            if (part != background) {
                sum += right[part] / seen[part];
                result.metrics["accuracy"] = sum / ++parts;
            }
        }
    }
    return result;
}

} // namespace paretune::bodyparts
