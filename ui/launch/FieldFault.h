#pragma once

#include "core/base/Files.h"

namespace leash::ui {

/// One of the engine's complaints, laid at the field that it is about.
struct FieldFault {
    std::string key;  // of the field
    std::string part; // of a buffer, such as "count"; or empty
    std::string text;

    /// Nothing unless the message begins with an option that the form gives, or with an entry or a size of the job
    /// file.
    static std::optional<FieldFault> in(const std::string& message, const fs::path& jobFile);

    /// "v, size: …".
    std::string full() const;
};

/// What the form calls a key of a buffer: "Size" for `count`.
std::string titleOfPart(const std::string& part);

/// The engine speaks of options and of TOML. This is the same message for somebody who has filled in the form.
std::string inFormWords(const std::string& message);

} // namespace leash::ui
