#pragma once

#include "tuner/exchange/json_stream.hpp"
#include "tuner/exchange/result_file.hpp"

namespace paretune::exchange {

/// What a file says of a run of its results. Whatever it does not say stays empty.
struct Setting {
    /// `platform.device` is left to the collector, which makes it from the reported name.
    repo::Context context;
    std::string kernel;
    /// The parameters in the file's order.
    std::vector<std::string> order;
    std::vector<std::pair<std::string, bool>> objectives;
};

/// What all readers have in common: it names the program and the device, keeps different programs apart, turns the
/// impossible into failures, and hands the results on.
class Collector {
public:
    Collector(std::filesystem::path path, const Labels& labels, const ResultTaker& take);

    const std::filesystem::path& path() const { return path_; }
    const Labels& labels() const { return labels_; }

    /// Throws InputError if the user asked for another.
    void set_format(std::string format);

    /// Holds for the results that follow.
    void begin(Setting setting);

    /// May change `result`, but for its configuration. Throws InputError.
    void add(repo::Result& result);

    /// A note that was made before is not repeated.
    void note(std::string text);

    /// A configuration that the file lists as ruled out, and so was never measured.
    void skip_ruled_out() { ++ruled_out_; }

    /// How many of `unit` make a second. If it is empty, the user's unit serves, or else `assumed`, with a note.
    double units_per_second(std::string_view unit, std::string_view assumed);

    /// The objectives of these names. No format says which way they go, so that follows from the name.
    std::vector<std::pair<std::string, bool>> objectives(const Value& names);

    Reading finish() &&;

private:
    void name(repo::Context& context);
    void enter_context(const Bindings& config);
    void make_possible(repo::Result& result);

    std::filesystem::path path_;
    const Labels& labels_;
    const ResultTaker& take_;
    Reading reading_;
    Setting setting_;
    /// By everything that is in them, as text.
    std::map<std::string, repo::Context> contexts_;
    /// Of the last result, with its parameters' names.
    const repo::Context* context_ = nullptr;
    repo::Synopsis* synopsis_ = nullptr;
    std::vector<std::string> names_;
    std::size_t ruled_out_ = 0;
};

/// Sets the samples of `time` from a list in another unit, or empties them.
void set_times(repo::Result& result, const Value& list, double per_second);

void set_failure(repo::Result& result, repo::Status status, std::string_view reason);

} // namespace paretune::exchange
