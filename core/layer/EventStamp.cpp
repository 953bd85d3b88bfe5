#include "core/layer/EventStamp.h"

#include "core/dispatch/Dispatcher.h"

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
    LaunchStamp(cl::Event event, std::shared_ptr<KernelCosts> costs, std::optional<Extent> extent)
        : EventStamp(std::move(event))
        , m_costs(std::move(costs))
        , m_extent(extent)
    {
    }

    void learn(Duration took) override { m_costs->add(m_extent, took); }

private:
    std::shared_ptr<KernelCosts> m_costs;
    std::optional<Extent> m_extent;
};

} // namespace

std::unique_ptr<Stamp> stampOfMark(cl::Event event)
{
    return event() ? std::make_unique<MarkStamp>(std::move(event)) : nullptr;
}

std::unique_ptr<Stamp> stampOfLaunch(cl::Event event, std::shared_ptr<KernelCosts> costs, std::optional<Extent> extent)
{
    return event() ? std::make_unique<LaunchStamp>(std::move(event), std::move(costs), extent) : nullptr;
}

} // namespace leash::layer
