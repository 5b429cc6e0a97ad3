#include "programs/network/convolution.hpp"

#include <algorithm>
#include <bit>

namespace paretune::network {

namespace {

/// Pictures whose pixels lie among zeros in larger ones.
struct Frame {
    Shape shape;
    int top = 0;
    int left = 0;
    int row_gap = 1;
    int column_gap = 1;

    bool is_just(Shape picture) const { return shape == picture && row_gap == 1 && column_gap == 1; }
};

/// A batch of frames, and where the pictures' lines lie outside and inside them.
struct Framing {
    View frames;
    Lines outside;
    Lines inside;
    int length = 0;
};

Framing make_frames(Wiring& wiring, const View& values, Shape shape, const Frame& frame) {
    Machine& machine = wiring.machine;
    const View frames = machine.zeros(wiring.batch * std::min(frame.shape.size(), std::int64_t{1} << 40));
    const std::int64_t pitch = std::int64_t{frame.shape.width} * shape.channels;
    const int pieces = frame.column_gap == 1 ? 1 : shape.width;
    const int length = shape.width * shape.channels / pieces;
    const Table starts = machine.grid({{wiring.batch, frame.shape.size()},
                                       {shape.height, frame.row_gap * pitch},
                                       {pieces, std::int64_t{frame.column_gap} * shape.channels}});
    return {frames,
            {values, machine.grid({{starts.size, length}})},
            {frames + (frame.top * pitch + frame.left * shape.channels), starts},
            length};
}

View put_in_frame(Wiring& wiring, Steps& steps, const View& values, Shape shape, const Frame& frame) {
    if (frame.is_just(shape)) {
        return values;
    }
    const Framing framing = make_frames(wiring, values, shape, frame);
    wiring.machine.copy(steps, framing.outside, framing.inside, framing.length);
    return framing.frames;
}

Frame padding_of(const Layer& layer, Shape in) {
    const auto extent = [](Sweep sweep, int given, int windows) {
        return std::max(sweep.before + given, (windows - 1) * sweep.stride + sweep.size);
    };
    return {{extent(layer.down, in.height, layer.shape.height), extent(layer.across, in.width, layer.shape.width),
             in.channels},
            layer.down.before,
            layer.across.before};
}

/// A row for each window of each sample, and a column for each number under it.
Matrix patches(Wiring& wiring, const View& values, Shape shape, Shape windows, Sweep down, Sweep across) {
    const std::int64_t pitch = std::int64_t{shape.width} * shape.channels;
    return {values,
            wiring.machine.grid({{wiring.batch, shape.size()},
                                 {windows.height, down.stride * pitch},
                                 {windows.width, std::int64_t{across.stride} * shape.channels}}),
            wiring.machine.grid({{down.size, pitch}, {std::int64_t{across.size} * shape.channels, 1}})};
}

/// What the kernels that follow a pool's winners need to know of the layer.
std::vector<host::Define> winner_defines(const Layer& layer, Shape padded, int lanes) {
    return {{"LANES", lanes},
            {"DOWN", layer.down.size},
            {"ACROSS", layer.across.size},
            {"CHANNELS", padded.channels},
            {"FILTERS", layer.units},
            {"INPUT_PITCH", padded.width * padded.channels},
            {"WINNER_PITCH", static_cast<long long>(host::round_up(layer.units, widest_vector))}};
}

void weigh_winners(Wiring& wiring, const Matrix& windows, Shape padded, const View& winners) {
    Machine& machine = wiring.machine;
    const Layer& layer = wiring.layer;
    const unsigned row_length = layer.across.size * padded.channels;
    const int lanes = std::min<int>(machine.lanes(), static_cast<int>(std::bit_ceil(row_length)));
    // Twelve vectors of sums hide an addition's latency, and fit the registers.
    int outputs = std::max(12 / layer.down.size, 1);
    while (layer.units % outputs != 0) {
        --outputs;
    }
    std::vector<host::Define> defines = winner_defines(layer, padded, lanes);
    defines.emplace_back("OUTPUTS", outputs);
    const std::size_t items = host::round_up(row_length, lanes) / lanes * (layer.units / outputs);
    const host::Kernel kernel = machine.build("weigh_winners", defines);
    machine.sum_in_slices(wiring.backward, windows.rows.size, layer.weight_count, wiring.gradients,
                          [&](const View& partial, int span, int slices) {
                              machine.launch(wiring.backward, kernel, items, slices, windows.rows.size, span,
                                             windows.values.buffer, winners.buffer, wiring.output.gradient.buffer,
                                             partial.buffer, partial.at);
                          });
}

void spread_winners(Wiring& wiring, const Frame& padding, const View& winners) {
    Machine& machine = wiring.machine;
    const Port& input = wiring.inputs[0];
    const int channels = input.shape.channels;
    const int lanes = std::min(machine.lanes(), 1 << std::countr_zero(static_cast<unsigned>(channels)));
    const View filters = machine.turn(wiring.backward, wiring.weights, 1, wiring.layer.fan_in, wiring.layer.units);
    const auto spread_into = [&](const View& gradient, bool adds) {
        machine.launch(wiring.backward,
                       machine.build("spread_winners", winner_defines(wiring.layer, padding.shape, lanes)),
                       channels / lanes, wiring.batch, static_cast<int>(wiring.output.shape.pixels()),
                       static_cast<int>(padding.shape.pixels()), winners.buffer, wiring.output.gradient.buffer,
                       filters.buffer, gradient.buffer, int{adds});
    };
    if (padding.is_just(input.shape)) {
        spread_into(input.gradient, input.adds);
        return;
    }
    const Framing framing = make_frames(wiring, input.gradient, input.shape, padding);
    spread_into(framing.frames, false);
    machine.copy(wiring.backward, framing.inside, framing.outside, framing.length, {input.adds});
}

} // namespace

void wire_convolution(Wiring& wiring, Shape in) {
    Machine& machine = wiring.machine;
    const Port& input = wiring.inputs[0];
    const Port& output = wiring.output;
    const Shape out = output.shape;
    const Sweep down = wiring.layer.down;
    const Sweep across = wiring.layer.across;

    const Frame padding = padding_of(wiring.layer, in);
    const View framed = put_in_frame(wiring, wiring.forward, input.values, in, padding);
    const Matrix windows = patches(wiring, framed, padding.shape, out, down, across);
    machine.multiply(wiring.forward, windows, wiring.weights, out.channels, output.values, Bias::add_last_row,
                     {.activation = wiring.layer.activation});
    machine.weigh(wiring.backward, windows, output.gradient, out.channels, wiring.gradients, Bias::sum_columns);
    if (!input.wants_gradient()) {
        return;
    }
    // The input's gradient is a convolution too, of the output's, spread out by the stride.
    const Frame frame{{in.height + down.size - 1, in.width + across.size - 1, out.channels},
                      down.size - 1 - down.before,
                      across.size - 1 - across.before,
                      down.stride,
                      across.stride};
    const View spread = put_in_frame(wiring, wiring.backward, output.gradient, out, frame);
    const View turned =
        machine.turn(wiring.backward, wiring.weights, down.size * across.size, in.channels, out.channels);
    machine.multiply(wiring.backward, patches(wiring, spread, frame.shape, in, {down.size}, {across.size}), turned,
                     in.channels, input.gradient, Bias::none, {input.adds});
}

bool takes_pool(const Layer& layer, const Port& input, const Layer& reader) {
    // Overlapping windows would repeat sums. The kernels unroll a filter's pixels, and want vectors of channels.
    return layer.kind == Layer::Kind::convolution && reader.kind == Layer::Kind::max_pool &&
           reader.down.stride >= reader.down.size && reader.across.stride >= reader.across.size &&
           reader.down.size * reader.across.size > 1 && layer.down.size * layer.across.size <= 49 &&
           (!input.wants_gradient() || input.shape.channels % 4 == 0);
}

void wire_pooled_convolution(Wiring& wiring) {
    Machine& machine = wiring.machine;
    const Layer& layer = wiring.layer;
    const Layer& pool = *wiring.pool;
    const Port& input = wiring.inputs[0];
    const Frame padding = padding_of(layer, input.shape);
    const Shape padded = padding.shape;
    const View framed = put_in_frame(wiring, wiring.forward, input.values, input.shape, padding);
    const Matrix windows =
        patches(wiring, framed, padded, pool.shape, {layer.down.size, layer.down.stride * pool.down.stride},
                {layer.across.size, layer.across.stride * pool.across.stride});
    const Table shifts =
        machine.grid({{pool.down.size, std::int64_t{layer.down.stride} * padded.width * padded.channels},
                      {pool.across.size, std::int64_t{layer.across.stride} * padded.channels}});
    const View winners = machine.multiply_and_pool(wiring.forward, windows, shifts, wiring.weights, layer.units,
                                                   wiring.output.values, layer.activation);
    weigh_winners(wiring, windows, padded, winners);
    if (input.wants_gradient()) {
        spread_winners(wiring, padding, winners);
    }
}

} // namespace paretune::network
