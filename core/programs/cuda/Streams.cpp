#include "core/programs/cuda/Streams.h"

#include "core/programs/guest/Isolation.h"

#include <fmt/format.h>

#include <dlfcn.h>
#include <link.h>

namespace leash::layer::cuda {
namespace {

// NOLINTBEGIN(performance-no-int-to-ptr)
const auto legacyStream = reinterpret_cast<Runtime::Handle>(1);
const auto threadsOwnStream = reinterpret_cast<Runtime::Handle>(2);
// NOLINTEND(performance-no-int-to-ptr)

/// The call may lead to somebody else's hook first.
void* libraryOf(const Call& call)
{
    std::vector<std::string> candidates;
    if (Dl_info target{}; dladdr(call.target, &target))
        candidates.emplace_back(target.dli_fname);
    dl_iterate_phdr(
        [](dl_phdr_info* library, std::size_t, void* names) {
            static_cast<std::vector<std::string>*>(names)->emplace_back(library->dlpi_name);
            return 0;
        },
        &candidates);
    const auto* wanted = libraryNameOf(call.hooked.isHip);
    for (const auto& name : candidates) {
        const fs::path path = name;
        if (void* library =
                path.filename().string().starts_with(wanted) ? dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD) : nullptr)
            return library;
    }
    throw std::runtime_error(fmt::format("{} was called, but no {} is loaded", call.hooked.name, wanted));
}

} // namespace

thread_local Streams::Recent Streams::recent{};

Streams::Streams(Guest& guest, const Call& first)
    : m_guest(guest)
    , m_runtime(first.hooked.isHip ? Api::Hip : Api::Cuda, libraryOf(first))
{
}

[[gnu::hot]] Streams::Handle Streams::handleOf(const Hooked& hooked, Handle given) const
{
    const bool isLegacy = given == legacyStream || !given;
    if (hooked.isPerThread && (hooked.isHip ? isLegacy : !given))
        return threadsOwnStream;
    return isLegacy ? nullptr : given;
}

[[gnu::hot]] Streams::Key Streams::keyOf(Handle stream) const
{
    const bool isDefault = !stream || stream == threadsOwnStream;
    return {isDefault ? m_runtime.currentContext() : stream, isDefault ? stream : nullptr,
            stream == threadsOwnStream ? std::this_thread::get_id() : std::thread::id()};
}

std::shared_ptr<Stream> Streams::find(const Key& key)
{
    const std::scoped_lock lock(m_mutex);
    const auto found = m_streams.find(key);
    return found == m_streams.end() ? nullptr : found->second;
}

[[gnu::hot]] Stream* Streams::forLaunch(Handle stream)
{
    const auto key = keyOf(stream);
    const std::uint64_t current = revision;
    const bool isRecent = recent.key == key && recent.revision == current && recent.stream;
    // Asking is dear in a run of launches. If a capture begins unseen, the stream finds out before it records anything.
    if ((!isRecent || m_hasCaptured) && m_runtime.isCapturing(stream))
        return nullptr;
    if (!isRecent) {
        const auto known = find(key);
        recent = {key, (known ? known : add(key, stream)).get(), current};
    }
    return recent.stream;
}

std::shared_ptr<Stream> Streams::add(const Key& key, Handle stream)
{
    auto* const handle = stream && stream != threadsOwnStream ? m_runtime.contextOf(stream) : std::get<0>(key);
    if (!handle)
        return nullptr;
    const std::shared_lock guarded(m_guard.mutex);
    const std::scoped_lock lock(m_mutex);
    if (!m_contexts.contains(handle)) {
        m_contexts.emplace(handle, std::make_shared<Context>(m_guest, m_runtime, m_guard, handle));
        endAtExit();
    }
    return m_streams.try_emplace(key, std::make_shared<Stream>(m_contexts.at(handle), stream)).first->second;
}

/// Only once there is a context, so that this comes before the runtime's own exit handlers.
void Streams::endAtExit()
{
    static Streams* ofHip = nullptr;
    if (m_runtime.api() != Api::Hip || std::exchange(ofHip, this))
        return;
    atExit([] {
        if (!TendedDevice::isInForkedChild())
            ofHip->m_guest.attempt([] { ofHip->endContexts([] { return true; }); });
    });
}

void Streams::remove(Handle stream)
{
    noteCapture(stream, false);
    const auto key = keyOf(stream);
    const std::scoped_lock lock(m_mutex);
    m_streams.erase(key);
    ++revision;
}

void Streams::noteCapture(Handle stream, bool isUnderWay)
{
    if (isUnderWay)
        m_hasCaptured = true;
    if (m_runtime.api() != Api::Hip)
        return;
    // Each thread's own stream has the same handle.
    auto* const key = stream == threadsOwnStream ? &errno : stream;
    const std::scoped_lock guarded(m_guard.mutex);
    if (isUnderWay)
        m_guard.hipCaptures.insert(key);
    else
        m_guard.hipCaptures.erase(key);
}

void Streams::forgetKernels()
{
    const std::scoped_lock lock(m_mutex);
    for (const auto& [handle, context] : m_contexts)
        context->forgetKernels();
}

void Streams::endContexts(const std::function<bool()>& destroys)
{
    std::unique_lock lock(m_mutex);
    const auto contexts = m_contexts;
    lock.unlock();
    for (const auto& [handle, context] : contexts)
        context->device().flush();

    // Those that live on are taken for new ones.
    const std::scoped_lock guarded(m_guard.mutex);
    // HIP's events outlive their device, and Debian's ROCm warns at exit of any that are left.
    const bool isHip = m_runtime.api() == Api::Hip;
    if (isHip)
        std::ranges::for_each(contexts, [](const auto& entry) { entry.second->destroyHipEvents(); });
    if (!destroys() && !isHip)
        return;
    ++m_guard.era;
    m_guard.hipCaptures.clear();
    lock.lock();
    m_contexts.clear();
    for (auto& [key, stream] : std::exchange(m_streams, {}))
        m_retired.push_back(std::move(stream));
    ++revision;
}

} // namespace leash::layer::cuda
