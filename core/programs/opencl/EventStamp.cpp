#include "core/programs/opencl/EventStamp.h"

#include "core/cutting/dispatch/Dispatcher.h"

namespace leash::layer {
namespace {

class EventStamp : public Stamp {
public:
    explicit EventStamp(cl::Event event)
        : m_event(std::move(event))
    {
    }

    State state() const override
    {
        cl_int status = CL_INVALID_EVENT;
        clGetEventInfo(m_event(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
        return status > CL_COMPLETE ? State::Pending : status == CL_COMPLETE ? State::Ended : State::Void;
    }

    std::optional<DispatchTimer::Profile> profile() const override { return profileOf(m_event); }

private:
    cl::Event m_event;
};

class MarkStamp : public EventStamp {
public:
    using EventStamp::EventStamp;

    /// NVIDIA's driver gives a marker that was behind a user event the times of an earlier command, and no QUEUED.
    State state() const override
    {
        const auto reached = EventStamp::state();
        return reached == State::Ended && profile().value_or(DispatchTimer::Profile{}).queued == 0ns ? State::Void
                                                                                                     : reached;
    }
};

class LaunchStamp : public EventStamp {
public:
    LaunchStamp(cl::Event event, std::function<void(Duration)> onTimed)
        : EventStamp(std::move(event))
        , m_onTimed(std::move(onTimed))
    {
    }

    void learn(Duration took) override { m_onTimed(took); }

private:
    std::function<void(Duration)> m_onTimed;
};

} // namespace

std::unique_ptr<Stamp> stampOfMark(cl::Event event)
{
    return event() ? std::make_unique<MarkStamp>(std::move(event)) : nullptr;
}

std::unique_ptr<Stamp> stampOfLaunch(cl::Event event, std::function<void(Duration)> onTimed)
{
    return event() ? std::make_unique<LaunchStamp>(std::move(event), std::move(onTimed)) : nullptr;
}

} // namespace leash::layer
