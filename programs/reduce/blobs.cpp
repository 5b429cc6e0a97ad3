#include "programs/reduce/blobs.hpp"

#include "programs/host/description.hpp"
#include "programs/host/grain.hpp"

namespace paretune::reduce {

datasets::Table draw_blobs(const std::filesystem::path& description) {
    const host::Description file(description, {"rows", "width", "clusters", "spread", "seed"});
    const auto rows = static_cast<std::size_t>(file.number("rows", 1, 1e10).value_or(1e6));
    const auto width = static_cast<std::size_t>(file.number("width", 1, 4096).value_or(3));
    const auto clusters = static_cast<std::size_t>(file.number("clusters", 1, 4096).value_or(125));
    const double spread = file.number("spread", 0, 1000).value_or(0.03);
    Random random(static_cast<std::uint64_t>(file.number("seed", 0, 1e15).value_or(1)));

    std::vector<double> centres(clusters * width);
    std::ranges::generate(centres, [&] { return random.uniform(); });
    datasets::Spool spool;
    std::vector<float> batch;
    for (std::size_t left = rows; left > 0; left -= batch.size() / width) {
        batch.resize(std::min(left, (std::size_t{1} << 19) / width) * width);
        for (float* row = batch.data(); row != batch.data() + batch.size(); row += width) {
            const double* centre = &centres[random.below(clusters) * width];
            for (std::size_t column = 0; column < width; ++column) {
                row[column] = static_cast<float>(centre[column] + spread * host::grain(random));
            }
        }
        spool.append(batch.data(), batch.size() * sizeof(float));
    }
    return {description.string(), spool, datasets::NumberType::f32, width};
}

} // namespace paretune::reduce
