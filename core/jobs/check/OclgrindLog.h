#pragma once

#include "core/kernel/model/Signature.h"

namespace leash {

/// One of Oclgrind's messages.
struct OclgrindMessage {
    struct Party {
        Size3 local{};
        std::size_t group = 0; // among those that were run
    };

    std::size_t step = 0;
    std::string heading;
    std::string instruction; // in LLVM's text
    std::vector<SourceLine> lines;
    std::vector<Party> parties;
};

struct OclgrindLog {
    explicit OclgrindLog(std::string_view text);

    std::vector<OclgrindMessage> complaints;
    std::size_t lastStep = 0; // that was begun
    bool hasLaunched = false; // any step
    bool isCutShort = false;  // Oclgrind had more to say
};

} // namespace leash
