#pragma once

#include <string>
#include <vector>

/// The keys that each object of a program file may have. meta/program.schema.json states the same for editors.
namespace paretune::program::file_keys {

using Keys = std::vector<std::string>;

inline const Keys common = {"$schema",     "name",    "description", "dataset",  "sizes",   "parameters", "default",
                            "constraints", "metrics", "minimize",    "maximize", "require", "search"};
inline const Keys search = {"strategy", "budget", "fraction", "seconds"};
inline const Keys flag = {"flag"};
inline const Keys catalogue = {"catalogue", "compiler", "level", "numerical", "only", "exclude"};
inline const Keys clock = {"clock", "values"};

inline const Keys kernel = {"source", "options", "macros", "buffers", "steps", "verify"};
inline const Keys buffer = {"type", "count", "fill", "dataset", "output", "rtol", "atol", "total_error"};
inline const Keys fill = {"file", "random", "normal"};
inline const Keys normal = {"seed"};
inline const Keys expected = {"fill"};
inline const Keys random = {"seed", "low", "high"};
inline const Keys step = {"kernel", "global", "local", "offset", "args"};
inline const Keys verify = {"rtol", "atol", "steps", "expected"};

inline const Keys command = {"build",    "run",    "env",     "cores",  "reports",
                             "patterns", "verify", "sources", "opencl", "dataset_format"};
inline const Keys pattern = {"pattern", "scale"};
inline const Keys command_verify = {"stdout", "files", "rtol", "atol"};
inline const Keys output_file = {"path", "type", "rtol", "atol"};

} // namespace paretune::program::file_keys
