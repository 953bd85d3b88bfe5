#pragma once

#include "core/base/Error.h"
#include "core/base/Files.h"
#include "core/kernel/model/Number.h"

#include <map>
#include <variant>

namespace leash {

/// Something that the user wrote, and where: "job.toml:7: args.n", or "--set n".
template <class T>
struct Written {
    T value;
    std::string place;

    template <class... Args>
    Error error(fmt::format_string<Args...> format, Args&&... args) const
    {
        return badInput("{}: {}", place, fmt::format(format, std::forward<Args>(args)...));
    }
};

/// A number, or an expression that gives one.
using Amount = Written<std::variant<Number, std::string>>;
using Amounts = Written<std::vector<Amount>>;
using Name = Written<std::string>;

/// An entry of `[args]` that is a table: a buffer, local memory, an image or a sampler.
struct TableEntry {
    std::optional<Amount> count;
    std::optional<Amounts> shape;
    std::optional<Amount> fill;
    std::optional<Amounts> values;
    std::optional<Name> init;
    std::optional<Amount> seed;
    std::optional<Name> file;
    std::optional<Name> save;
    std::variant<std::monostate, Amount, Amounts, Name> expect;
    std::optional<Amount> tolerance;

    std::optional<Amounts> size; // of an image
    std::optional<Name> format;
    std::optional<Name> filter; // of a sampler
    std::optional<Name> address;
    bool normalized = false;
};

struct Entry : Written<std::variant<Amount, Amounts, TableEntry>> {
    std::string name;
    std::string text;     // as --set would give it
    bool isExtra = false; // it comes from --set and is not in the file
};

struct Step {
    std::string place;
    std::optional<Name> kernel;
    std::optional<Amounts> global;
    std::optional<Amounts> local;
    std::optional<Amounts> offset;
    std::optional<Amount> repeat;
    std::map<std::string, Name> bind;
    std::vector<Name> swap;
};

/// What the command line or the window changes in a job.
struct Overrides {
    std::optional<std::string> kernel;
    std::optional<std::string> global;
    std::optional<std::string> local;
    std::optional<std::string> offset;
    std::vector<std::string> settings; // NAME=VALUE or NAME.KEY=VALUE
    std::vector<std::string> defines;  // NAME or NAME=VALUE, in place of the job's -D options of that name

    bool operator==(const Overrides&) const = default;
};

/// A job as it is written, before the kernel's types or the device are known.
struct JobFile {
    fs::path path;
    fs::path source;
    std::vector<std::string> options;
    std::vector<Entry> entries; // in the file's order
    std::vector<Step> steps;
    bool isPipeline = false;

    /// Reads a `.toml` job, or makes one up around a bare `.cl`.
    static JobFile load(const fs::path& path, const Overrides& overrides = {});

    const Entry* entry(std::string_view name) const;
};

/// Sizes as --global takes them: "width, height".
std::string textOf(const Amounts& amounts);

} // namespace leash
