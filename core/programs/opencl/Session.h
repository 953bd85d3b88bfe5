#pragma once

#include "core/programs/guest/Guest.h"
#include "core/programs/guest/Registry.h"
#include "core/programs/opencl/BackgroundPool.h"
#include "core/programs/opencl/DeviceContext.h"

namespace leash::layer {

class DeviceScheduler;
class SourceSurvey;
class WrappedQueue;
struct CutTimes;
struct WrappedKernel;
struct WrappedProgram;

/// All that the layer holds in one process. It is never destroyed: its threads run until the process is gone.
class Session : public Guest {
public:
    /// Again after a fork, which leaves the child none of our threads.
    static void begin(LayerSettings layerSettings);
    static Session& current() { return *instance; }

    std::string describeFault() const override;

    DeviceScheduler& schedulerOf(cl_device_id device);
    std::shared_ptr<DeviceContext> deviceContextOf(cl_context context, cl_device_id device);

    void beginSurvey(const std::shared_ptr<SourceSurvey>& survey);

    /// For when the driver has answered questions that may have held some up.
    void resumeSurveys();

    /// Whether this is among the first few builds of a kernel's text. A program that tunes itself makes hundreds.
    bool isEarlyBuild(const std::string& kernel, const std::string& text, const std::string& build);

    /// Lets go of the events of launches that have ended.
    void settle();

    /// Pays for all that has been sent.
    void flush();

    BackgroundPool background;
    Registry<cl_program, WrappedProgram> programs;
    Registry<cl_kernel, WrappedKernel> kernels;
    Registry<cl_command_queue, WrappedQueue> queues;
    Registry<cl_event, CutTimes> cutEvents;

    /// What the program asked for, for each queue to which we have added profiling. An entry outlasts its queue, since
    /// events do, and goes when the handle is used again.
    Registry<cl_command_queue, std::vector<cl_queue_properties>> askedProperties;

    /// Those that the program has yet to complete, and still can. While it has any, it must not be kept waiting.
    Registry<cl_event, void> openUserEvents;
    bool hasOpenUserEvents() const { return !openUserEvents.isEmpty(); }

    /// Nor must a callback, whose thread may be the one on which the driver would run what it waits for.
    static inline thread_local bool isInCallback = false;

    /// Whether the program has asked for an extension's call that sets arguments behind our back.
    std::atomic<bool> missesArguments = false;

private:
    using Guest::Guest;
    std::vector<DeviceScheduler*> schedulers();

    static inline Session* instance = nullptr;

    std::mutex m_mutex;
    std::map<cl_device_id, std::unique_ptr<DeviceScheduler>> m_schedulers;
    std::map<std::pair<cl_context, cl_device_id>, std::weak_ptr<DeviceContext>> m_deviceContexts;
    std::vector<std::weak_ptr<SourceSurvey>> m_surveys;
    std::map<std::pair<std::string, std::size_t>, std::set<std::string>> m_earlyBuilds;
};

inline Session& session()
{
    return Session::current();
}

} // namespace leash::layer
