#pragma once

#include "core/programs/cuda/Hooked.h"
#include "core/programs/cuda/Stream.h"

namespace leash::layer::cuda {

/// The program's streams and contexts under one of the two APIs. Threads may share it.
class Streams {
public:
    using Handle = Runtime::Handle;

    /// It throws if the library that the call leads to is not among those that are loaded.
    Streams(Guest& guest, const Call& first);

    const Runtime& runtime() const { return m_runtime; }

    /// The handle by which a call's stream is known to calls that are not for the thread's own.
    Handle handleOf(const Hooked& hooked, Handle given) const;

    /// For the length of one call on the stream. Null if the thread has no context, or the stream is being captured:
    /// what goes into it then runs later, as part of a graph.
    Stream* forLaunch(Handle stream);

    /// Null if nothing has been launched on it.
    std::shared_ptr<Stream> find(Handle stream) { return find(keyOf(stream)); }
    std::shared_ptr<Stream> lastLaunchedOnByThisThread() { return find(recent.key); }
    void remove(Handle stream);

    void noteCapture(Handle stream, bool isUnderWay);
    void forgetKernels();

    /// Makes a call that may destroy contexts, which `destroys` says. Our events would go with them.
    void endContexts(const std::function<bool()>& destroys);

private:
    using Key = std::tuple<Handle, Handle, std::thread::id>; // a default stream is also known by its context

    struct KeyHash {
        std::size_t operator()(const Key& key) const { return std::hash<Handle>()(std::get<0>(key)); }
    };

    /// It spares most launches a lock and a search. It has no destructor, since exit handlers can launch too.
    struct Recent {
        Key key;
        Stream* stream;
        std::uint64_t revision;
    };
    static thread_local Recent recent;
    static inline std::atomic<std::uint64_t> revision = 1; // rises when a stream of either API goes

    Key keyOf(Handle stream) const;
    std::shared_ptr<Stream> find(const Key& key);
    std::shared_ptr<Stream> add(const Key& key, Handle stream);
    void endAtExit();

    Guest& m_guest;
    Runtime m_runtime;
    EventGuard m_guard;
    std::atomic<bool> m_hasCaptured = false;

    std::mutex m_mutex;
    std::map<Handle, std::shared_ptr<Context>> m_contexts;
    std::unordered_map<Key, std::shared_ptr<Stream>, KeyHash> m_streams;
    std::vector<std::shared_ptr<Stream>> m_retired; // another thread may be launching on one whose context lives on
};

} // namespace leash::layer::cuda
