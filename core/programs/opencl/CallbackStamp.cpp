#include "core/programs/opencl/CallbackStamp.h"

#include "core/programs/opencl/Driver.h"

namespace leash::layer {
namespace {

class CallbackStamp : public Stamp {
public:
    CallbackStamp(std::shared_ptr<const Arrival> start, std::shared_ptr<const Arrival> end,
                  std::function<void(Duration)> onTimed)
        : m_start(std::move(start))
        , m_end(std::move(end))
        , m_onTimed(std::move(onTimed))
    {
    }

    State state() const override
    {
        return !m_end->time() ? State::Pending : m_end->hasFailed() ? State::Void : State::Ended;
    }

    std::optional<DispatchTimer::Profile> profile() const override
    {
        const auto start = m_start->time();
        const auto end = m_end->time();
        if (!start || !end)
            return std::nullopt;
        return {{start->time_since_epoch(), start->time_since_epoch(), end->time_since_epoch()}};
    }

    void learn(Duration took) override { m_onTimed(took); }

private:
    std::shared_ptr<const Arrival> m_start;
    std::shared_ptr<const Arrival> m_end;
    std::function<void(Duration)> m_onTimed;
};

} // namespace

std::shared_ptr<const Arrival> Arrival::of(const cl::Event& event, cl_int status)
{
    using Owner = std::shared_ptr<Arrival>;
    const auto note = [](cl_event /*event*/, cl_int reached, void* pointer) {
        const std::unique_ptr<Owner> arrival(static_cast<Owner*>(pointer));
        (*arrival)->m_hasFailed = reached < CL_COMPLETE;
        (*arrival)->m_time = Clock::now();
    };
    auto arrival = std::make_shared<Arrival>();
    auto* owner = new Owner(arrival);
    if (event() && driver.clSetEventCallback(event(), status, note, owner) == CL_SUCCESS)
        return arrival;
    delete owner;
    return nullptr;
}

std::optional<Instant> Arrival::time() const
{
    const Instant time = m_time;
    return time == Instant{} ? std::nullopt : std::optional(time);
}

std::unique_ptr<Stamp> stampOfBatch(std::shared_ptr<const Arrival> start, const cl::Event& last,
                                    std::function<void(Duration)> onTimed)
{
    auto end = start ? Arrival::of(last, CL_COMPLETE) : nullptr;
    return end ? std::make_unique<CallbackStamp>(std::move(start), std::move(end), std::move(onTimed)) : nullptr;
}

} // namespace leash::layer
