#pragma once

#include "core/board/KernelCounts.h"
#include "core/kernel/BuildSteps.h"
#include "core/layer/Arguments.h"
#include "core/layer/CutterStore.h"
#include "core/layer/KernelCosts.h"
#include "core/layer/Twins.h"
#include "core/pacer/Batch.h"
#include "core/queue/Report.h"

/// Our records of the program's programs and kernels, which themselves are never touched.
namespace leash::layer {

class Lane;
struct WrappedProgram;

/// All of a program's kernel objects of one name, on one device.
struct KernelOnDevice {
    KernelOnDevice(const WrappedProgram& program, const Origin& origin, const std::string& name, cl_device_id device);

    Lane& lane;
    std::optional<Twins> twins; // absent if the source is unknown or unreadable
    KernelReport report;        // the protection that it gets, as far as its source alone can say
    KernelCounts::Counts& counts;
    std::shared_ptr<KernelCosts> costs;
    std::shared_ptr<LaunchPrice> price = std::make_shared<LaunchPrice>();
    std::atomic<bool> isDeclared = false;

    /// Whether this is the first launch of its shape, among the first few shapes: those are checked.
    bool isFirstOfShape(const Geometry& geometry);
    std::mutex shapesMutex;
    std::vector<Geometry> shapes;

    std::vector<std::shared_ptr<PreparedCut>> prepared; // for the Dispatcher's thread only
};

struct WrappedProgram {
    using Origins = std::map<cl_device_id, Origin>;

    cl_program handle = nullptr;
    cl_context context = nullptr;
    std::optional<std::string> source;

    /// Under --guard-builds, where the driver's compiler failed on the source: a variant that answers for this
    /// program, if there is one, and the log that explains.
    cl::Program standIn;
    std::optional<std::string> rescueLog;

    cl_program built() const { return standIn() ? standIn() : handle; }

    Origin originOn(cl_device_id device) const;
    void setOrigin(cl_device_id device, Origin origin);
    Origins origins() const;
    void setOrigins(Origins origins);
    std::shared_ptr<KernelOnDevice> kernelOn(cl_device_id device, const std::string& name);

private:
    mutable std::recursive_mutex m_mutex;
    Origins m_origins;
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
        std::optional<Extent> extent;
        Duration worstCase = UncutLaunch::unbounded;
        bool isShort = false;
    };

    /// Its last launch. Most are like the one before, and working them out afresh would slow a stream of tiny ones.
    struct Last {
        cl_device_id device = nullptr;
        Geometry asked;
        Launch launch;
        Outlook outlook;
        std::uint64_t costsRevision = 0; // that the outlook is from
        bool hasNewArguments = true;
    } last;

    /// Threads may launch one kernel at once, though not while one sets an argument.
    std::mutex launching;
};

/// The device that this one is a part of, or else itself.
cl_device_id rootOf(cl_device_id device);

} // namespace leash::layer
