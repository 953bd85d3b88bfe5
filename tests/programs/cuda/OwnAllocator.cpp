// The client has an allocator of its own, as many programs do, whose blocks cannot be given to free().

#include <cstddef>
#include <cstdlib>
#include <new>

namespace {

constexpr std::size_t headerBytes = alignof(std::max_align_t);

} // namespace

void* operator new(std::size_t bytes)
{
    auto* block = static_cast<std::byte*>(std::calloc(1, headerBytes + bytes));
    if (!block)
        throw std::bad_alloc();
    return block + headerBytes;
}

void operator delete(void* memory) noexcept
{
    if (memory)
        std::free(static_cast<std::byte*>(memory) - headerBytes);
}

void operator delete(void* memory, std::size_t /*bytes*/) noexcept
{
    operator delete(memory);
}
