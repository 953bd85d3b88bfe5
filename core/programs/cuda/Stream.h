#pragma once

#include "core/cap/ledger/HostOffset.h"
#include "core/programs/cuda/Context.h"

#include <functional>

namespace leash::layer::cuda {

/// One of the program's streams. A launch waits for its turn in the thread that makes it, so nothing is copied and
/// its errors stay its own.
///
/// We put an event into a stream only just before the program puts something in itself. At any other time the stream
/// might be capturing, or be another thread's, or, if it is the default stream, hold up others.
class Stream : public PacedQueue {
public:
    struct Launch {
        Context::Handle function = nullptr;
        Context::Kind kind = Context::Kind::Function;
        std::uint64_t size = 1; // in groups or work-items, which only tells launches apart
    };

    Stream(std::shared_ptr<Context> context, Context::Handle handle);

    Context& context() const { return *m_context; }

    /// `send` passes the call on, and returns whether it succeeded. It is not called after an exception.
    void launch(const Launch& launch, const std::function<bool()>& send);

    /// Before the program puts in a command that is not a launch.
    void beforeCommand(bool isSmallTransfer);
    void beforeWaitForHost();

private:
    class EventStamp;

    /// Lets the pacer put a mark into the stream while it lasts, from this thread.
    class Opening;

    std::unique_ptr<Stamp> mark() override;

    /// With `order` held, and for as long.
    const std::shared_ptr<Context::Kernel>& kernelOf(const Launch& launch);
    bool sendTimed(const Place& place, Context::Kernel& kernel, const std::function<bool()>& send);

    /// The stream's own time line: only the time between two events can be asked for.
    struct Timeline {
        Context::Event lastEvent;
        Duration lastTime{};
        HostOffset offset;
    };

    std::shared_ptr<Context> m_context;
    Context::Handle m_handle;
    std::shared_ptr<Timeline> m_timeline = std::make_shared<Timeline>(); // for whoever settles
    Context::Event m_newest;                                             // under `order`, as is the next

    /// By a hash of the handle. It spares most launches the context's lock and search.
    std::array<std::pair<Context::Handle, std::shared_ptr<Context::Kernel>>, 251> m_recentKernels;
};

} // namespace leash::layer::cuda
