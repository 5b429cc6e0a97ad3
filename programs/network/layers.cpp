#include "programs/network/layers.hpp"

#include "programs/network/convolution.hpp"

#include <algorithm>

namespace paretune::network {

namespace {

using Kind = Layer::Kind;

void wire_pool(Wiring& wiring) {
    Machine& machine = wiring.machine;
    const Port& input = wiring.inputs[0];
    const Port& output = wiring.output;
    const Sweep down = wiring.layer.down;
    const Sweep across = wiring.layer.across;
    const auto pixels = static_cast<int>(input.shape.pixels());
    const auto windows = static_cast<int>(output.shape.pixels());
    const int channels = input.shape.channels;
    const int taps = down.size * across.size;
    const int is_max = wiring.layer.kind == Kind::max_pool ? 1 : 0;

    const Table sources = machine.grid({{output.shape.height, std::int64_t{down.stride} * input.shape.width},
                                        {output.shape.width, across.stride},
                                        {down.size, input.shape.width},
                                        {across.size, 1}});
    const View winners = machine.zeros(is_max != 0 ? wiring.batch * output.shape.size() : 1);
    machine.launch(wiring.forward, "pool", windows * machine.vectors(channels), wiring.batch, pixels, windows, taps,
                   channels, is_max, sources.buffer, input.values.buffer, output.values.buffer, winners.buffer);
    if (!input.wants_gradient()) {
        return;
    }
    const auto overlap = [](Sweep sweep, int count) { return std::min((sweep.size - 1) / sweep.stride + 1, count); };
    const int most = overlap(down, output.shape.height) * overlap(across, output.shape.width);
    std::vector<int> holders(machine.reserve(std::int64_t{pixels} * most), -1);
    std::vector<int> held(pixels);
    for (int at = 0; const int pixel : machine.device().download<int>(sources.buffer)) {
        holders[pixel * most + held[pixel]++] = at++ / taps;
    }
    machine.launch(wiring.backward, "unpool", pixels * machine.vectors(channels), wiring.batch, pixels, windows, most,
                   channels, is_max, 1.0F / taps, machine.table(holders).buffer, output.gradient.buffer, winners.buffer,
                   input.gradient.buffer, int{input.adds});
}

/// Inside, arrays go by step and then sample, so that each step is one small product.
void wire_lstm(Wiring& wiring) {
    Machine& machine = wiring.machine;
    const Port& input = wiring.inputs[0];
    const Port& output = wiring.output;
    const int batch = wiring.batch;
    const int units = wiring.layer.units;
    const int features = wiring.layer.fan_in;
    const int steps = input.shape.height;
    const std::int64_t state = std::int64_t{batch} * units;
    const std::int64_t recurrent_at = std::int64_t{features + 1} * 4 * units;
    const std::size_t items = batch * machine.vectors(units);
    const int bands = (batch + band_samples - 1) / band_samples;

    const View gates = machine.zeros(4 * state * steps);
    const View cells = machine.zeros(state * (steps + 1));
    const View outputs = machine.zeros(state * (steps + 1));
    const Matrix inputs{input.values, machine.grid({{steps, features}, {batch, input.shape.size()}}),
                        machine.grid({{features, 1}})};
    machine.multiply(wiring.forward, inputs, wiring.weights, 4 * units, gates, Bias::add_last_row, {});
    if (wiring.fuses) {
        machine.launch(wiring.forward, "remember_all", 1, bands, batch, units, steps, wiring.weights.buffer,
                       (wiring.weights + recurrent_at).at, gates.buffer, cells.buffer, outputs.buffer);
    }
    Matrix previous = machine.row_major(outputs, batch, units);
    for (int time = 0; !wiring.fuses && time < steps; ++time) {
        previous.values = outputs + time * state;
        if (time > 0) {
            machine.multiply(wiring.forward, previous, wiring.weights + recurrent_at, 4 * units,
                             gates + 4 * time * state, Bias::none, {.adds = true});
        }
        machine.launch(wiring.forward, "remember", items, 1, batch, units, time, gates.buffer, cells.buffer,
                       outputs.buffer);
    }
    const std::int64_t shown_at = (steps + 1 - output.shape.height) * state;
    const Table inside = machine.grid({{batch, units}, {output.shape.height, state}});
    const Table outside = machine.grid({{inside.size, units}});
    machine.copy(wiring.forward, {outputs + shown_at, inside}, {output.values, outside}, units);

    Steps& backward = wiring.backward;
    const View output_gradients = machine.zeros(state * (steps + 1));
    const View carried = machine.zeros(state);
    machine.copy(backward, {output.gradient, outside}, {output_gradients + shown_at, inside}, units);
    const View turned = machine.turn(backward, wiring.weights + recurrent_at, 1, units, 4 * units);
    if (wiring.fuses) {
        machine.launch(backward, "remember_all_back", 1, bands, batch, units, steps, int{wiring.layer.gives_sequence},
                       turned.buffer, gates.buffer, cells.buffer, output_gradients.buffer, carried.buffer);
    }
    Matrix step_gates = machine.row_major(gates, batch, 4 * std::int64_t{units});
    for (int time = steps - 1; !wiring.fuses && time >= 0; --time) {
        machine.launch(backward, "remember_back", items, 1, batch, units, time, int{time == steps - 1}, gates.buffer,
                       cells.buffer, output_gradients.buffer, carried.buffer);
        step_gates.values = gates + 4 * time * state;
        if (time > 0) {
            machine.multiply(backward, step_gates, turned, units, output_gradients + time * state, Bias::none,
                             {.adds = wiring.layer.gives_sequence});
        }
    }
    machine.weigh(backward, inputs, gates, 4 * units, wiring.gradients, Bias::sum_columns);
    machine.weigh(backward, machine.row_major(outputs, std::int64_t{steps} * batch, units), gates, 4 * units,
                  wiring.gradients + recurrent_at, Bias::none);
    if (input.wants_gradient()) {
        const Matrix by_sample{gates, machine.grid({{batch, 4 * std::int64_t{units}}, {steps, 4 * state}}),
                               step_gates.columns};
        const View turned_inputs = machine.turn(backward, wiring.weights, 1, features, 4 * units);
        machine.multiply(backward, by_sample, turned_inputs, features, input.gradient, Bias::none, {input.adds});
    }
}

void wire_join(Wiring& wiring) {
    Machine& machine = wiring.machine;
    const Port& output = wiring.output;
    const bool is_sum = wiring.layer.kind == Kind::add;
    const std::int64_t lines = is_sum ? wiring.batch : wiring.batch * output.shape.pixels();
    const Table whole = machine.grid({{lines, wiring.batch * output.shape.size() / lines}});
    std::int64_t offset = 0;
    for (const Port& input : wiring.inputs) {
        const std::int64_t length = wiring.batch * input.shape.size() / lines;
        const Table part = machine.grid({{lines, length}});
        machine.copy(wiring.forward, {input.values, part}, {output.values + offset, whole}, length,
                     {is_sum && &input != &wiring.inputs.front(),
                      &input == &wiring.inputs.back() ? wiring.layer.activation : Activation::linear});
        if (input.wants_gradient()) {
            machine.copy(wiring.backward, {output.gradient + offset, whole}, {input.gradient, part}, length,
                         {input.adds});
        }
        offset += is_sum ? 0 : length;
    }
}

} // namespace

void wire(Wiring& wiring) {
    const Port& output = wiring.output;
    if (wiring.layer.activation != Activation::linear && output.wants_gradient()) {
        const auto count = static_cast<int>(wiring.batch * output.shape.size());
        wiring.machine.launch(wiring.backward, "apply_slope", wiring.machine.vectors(count), 1, count,
                              wiring.layer.activation, output.values.buffer, output.gradient.buffer);
    }
    switch (wiring.layer.kind) {
    case Kind::input:
        break;
    case Kind::dense:
        wire_convolution(wiring, {1, 1, wiring.layer.fan_in});
        break;
    case Kind::convolution:
        if (wiring.pool != nullptr) {
            wire_pooled_convolution(wiring);
        } else {
            wire_convolution(wiring, wiring.inputs[0].shape);
        }
        break;
    case Kind::max_pool:
    case Kind::average_pool:
        wire_pool(wiring);
        break;
    case Kind::lstm:
        wire_lstm(wiring);
        break;
    case Kind::add:
    case Kind::concat:
        wire_join(wiring);
        break;
    }
}

} // namespace paretune::network
