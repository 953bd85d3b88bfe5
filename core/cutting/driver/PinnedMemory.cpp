#include "core/cutting/driver/PinnedMemory.h"

namespace leash {

PinnedMemory::PinnedMemory(cl::Context context, cl::CommandQueue queue)
    : m_context(std::move(context))
    , m_queue(std::move(queue))
{
}

PinnedMemory::~PinnedMemory()
{
    // This can fail only once the device has, and that has been reported.
    if (m_page)
        clEnqueueUnmapMemObject(m_queue(), m_buffer(), m_page, 0, nullptr, nullptr);
}

void* PinnedMemory::page()
{
    constexpr std::size_t bytes = 4096;
    const std::scoped_lock lock(m_mutex);
    if (!m_page) {
        m_buffer = cl::Buffer(m_context, CL_MEM_ALLOC_HOST_PTR, bytes);
        m_queue.enqueueFillBuffer(m_buffer, cl_uint{0}, 0, bytes);
        m_page = m_queue.enqueueMapBuffer(m_buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes);
    }
    return m_page;
}

} // namespace leash
