#pragma once

#include "core/cutting/driver/OpenCl.h"

#include <mutex>

namespace leash {

/// A page of the host's to read small results into, since reading into ordinary memory makes some drivers wait.
class PinnedMemory {
public:
    PinnedMemory(cl::Context context, cl::CommandQueue queue);
    PinnedMemory(const PinnedMemory&) = delete;
    PinnedMemory& operator=(const PinnedMemory&) = delete;
    ~PinnedMemory();

    /// The first call takes milliseconds.
    void* page();

private:
    cl::Context m_context;
    cl::CommandQueue m_queue;
    std::mutex m_mutex;
    cl::Buffer m_buffer;
    void* m_page = nullptr;
};

} // namespace leash
