#pragma once

#include <optional>

/// What the emulated cards answer. The answers are invented, so they test our use of the libraries and no driver.
namespace leash::test {

/// Behind the real libdrm: the test program answers its ioctls.
struct EmulatedAmdgpu {
    unsigned resets = 0;
    bool isFailing = false;
    unsigned calls = 0;
};
extern EmulatedAmdgpu emulatedAmdgpu;

struct EmulatedNvml {
    unsigned cards = 0;
    int sessions = 0;
    unsigned calls = 0;
    unsigned pid = 0; // of a process that uses 40 % and 1 GiB
    unsigned long long throttleReasons = 0;
    std::optional<unsigned> xid;
};
extern EmulatedNvml emulatedNvml;

} // namespace leash::test
