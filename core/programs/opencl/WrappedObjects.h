#pragma once

#include "core/cap/board/KernelCounts.h"
#include "core/cap/pacer/Batch.h"
#include "core/jobs/report/Report.h"
#include "core/kernel/model/BuildSteps.h"
#include "core/programs/opencl/Arguments.h"
#include "core/programs/opencl/CutterStore.h"
#include "core/programs/opencl/KernelProfiler.h"
#include "core/programs/opencl/SourceSurvey.h"

/// Our records of the program's programs and kernels, which themselves are never touched.
namespace leash::layer {

class DeviceScheduler;
struct WrappedProgram;

/// All of a program's kernel objects of one name, on one device.
struct KernelOnDevice {
    KernelOnDevice(WrappedProgram& program, const std::string& name, cl_device_id device);

    DeviceScheduler& scheduler;
    std::shared_ptr<KernelTwins> twins; // null if the source is unknown or unreadable
    KernelReport report;                // the protection that it can be given, as far as its source alone can say
    KernelCounts::Counts& counts;
    std::shared_ptr<KernelProfiler> profiler; // null if it cannot be cut
    std::shared_ptr<LaunchPrice> price = std::make_shared<LaunchPrice>();
    std::atomic<bool> isDeclared = false;

    /// Whether this is the first launch of its shape, among the first few shapes: those are checked.
    bool isFirstOfShape(const Geometry& geometry);
    std::mutex shapesMutex;
    std::vector<Geometry> shapes;

    /// The way of a launch now. One that is bearable as it is goes so while its twin is being built.
    Way wayOf(const Forecast& forecast, const Size3& local) const;

    std::vector<std::shared_ptr<PreparedCut>> prepared; // for the Dispatcher's thread only
};

struct WrappedProgram {
    using Origins = std::map<cl_device_id, ProgramOrigin>;

    cl_program handle = nullptr;
    cl_context context = nullptr;
    std::optional<std::string> source;

    /// Under --guard-builds, where the driver's compiler failed on the source: a variant that answers for this
    /// program, if there is one, and the log that explains.
    cl::Program standIn;
    std::optional<std::string> guardLog;

    cl_program built() const { return standIn() ? standIn() : handle; }

    ProgramOrigin originOn(cl_device_id device) const;
    void setOrigin(cl_device_id device, ProgramOrigin origin);
    Origins origins() const;
    void setOrigins(Origins origins);
    std::shared_ptr<KernelOnDevice> kernelOn(cl_device_id device, const std::string& name);

    /// Begins it if need be. Throws, with the reason, if the source is unknown.
    std::shared_ptr<SourceSurvey> surveyOn(cl_device_id device);

    /// For a program that is being built for these devices, whose first launch should not have to wait.
    void lookAhead(const std::vector<cl_device_id>& devices) noexcept;

private:
    mutable std::recursive_mutex m_mutex;
    Origins m_origins;
    std::map<cl_device_id, std::shared_ptr<SourceSurvey>> m_surveys;
    std::map<std::pair<cl_device_id, std::string>, std::shared_ptr<KernelOnDevice>> m_kernels;
};

struct WrappedKernel {
    std::shared_ptr<WrappedProgram> program;
    cl::Program standsInFor; // the program that its own is a stand-in for
    std::string name;
    cl_uint argumentCount = 0;
    Arguments arguments;

    std::map<cl_device_id, std::shared_ptr<KernelOnDevice>> onDevices;

    /// What decides a launch's way.
    struct Outlook {
        KernelOnDevice* onDevice = nullptr;
        Forecast forecast;
        Size3 local{};
        Way way;
        bool isSettled = false; // it is so brief that it goes as it is whatever the slice in force
    };

    /// Its last launch. Most are like the one before, and working them out afresh would slow a stream of tiny ones.
    struct Last {
        cl_device_id device = nullptr;
        Geometry asked;
        Launch launch;
        Outlook outlook;
        std::uint64_t choiceRevision = 0; // that the outlook is from
        bool hasNewArguments = true;
        std::atomic<bool> needsCheck = false;
    } last;

    /// Threads may launch one kernel at once, though not while one sets an argument.
    std::mutex launching;
};

/// The device that this one is a part of, or else itself.
cl_device_id rootOf(cl_device_id device);

} // namespace leash::layer
