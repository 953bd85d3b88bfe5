#pragma once

#include "core/cutting/dispatch/Builds.h"
#include "core/cutting/sizing/KernelProfile.h"
#include "core/kernel/model/Launch.h"
#include "core/programs/link/TrialBuild.h"
#include "core/programs/opencl/ProgramOrigin.h"

#include <atomic>

namespace leash::layer {

/// What the kernels of one program on one device have in common.
struct SurveyedSource {
    explicit SurveyedSource(std::shared_ptr<DeviceContext> place)
        : deviceContext(std::move(place))
    {
    }

    std::shared_ptr<DeviceContext> deviceContext;
    ToolRequest request;
    std::string written;
    std::string name; // in the cache and the journal
    std::atomic<bool> isInJournal = false;
};

/// One kernel of the program's on one device: what the kernel tool makes of it, and its twins. Those are written and
/// built only when they are likely to be used, and are cached. Threads may share it.
class KernelTwins : public std::enable_shared_from_this<KernelTwins> {
public:
    KernelTwins(std::shared_ptr<SurveyedSource> source, cl_program original, Signature signature, Analysis analysis);

    DeviceContext& deviceContext() const { return *m_source->deviceContext; }
    const std::vector<std::string>& options() const { return m_source->request.options; }
    const Signature& signature() const { return m_signature; }
    const Analysis& analysis() const { return m_analysis; }

    /// What earlier runs have learnt.
    const KernelProfile& profile() const { return m_profile; }
    std::string profileKey() const { return keyOf("profile"); }

    /// Has the supervisor check a launch, unless an earlier run has, or enough builds of the same text have been.
    void check(const Launch& launch) const;

    /// Before any launch: begins on the twin that an earlier run used, or that the kernel will need if it is launched.
    void foresee(bool isLikelyToBeLaunched);

    /// Begins on a twin in the background. Returns whether it could be had without waiting for a compiler.
    bool prepare(Protection cut, const Size3& local);

    /// Names a twin among the fatal ones.
    std::uint64_t numberOf(Protection cut) const;

    /// The builds for launches of one local size.
    class ForSize : public Builds {
    public:
        ForSize(KernelTwins& twins, const Size3& local)
            : m_twins(twins)
            , m_local(local)
        {
        }

        const Analysis& analysisOf(const std::string& /*kernel*/) const override { return m_twins.analysis(); }
        const Analysis& rewritten(const std::string& /*kernel*/) override { return m_twins.rewritten(); }
        std::optional<cl::Kernel> kernel(const std::string& name, Protection protection) override;
        const std::string& lastComplaint() const override { return m_lastComplaint; }

    private:
        KernelTwins& m_twins;
        Size3 m_local;
        std::string m_lastComplaint;
    };

private:
    struct Twin {
        Protection cut = Protection::Whole;
        std::optional<Size3> local; // on a driver that compiles for each
        std::atomic<bool> isBegun = false;
        std::atomic<bool> wasTried = false;

        std::mutex mutex;
        std::optional<TrialBuild::Result> trial; // absent if only the program itself can reach the device
        std::optional<cl::Program> program;
    };

    const Analysis& rewritten();
    Twin& twinFor(Protection cut, const Size3& local);
    TrialBuild trialOf(const Twin& twin);

    /// With the twin's mutex held: builds it in a helper, and loads what that has built.
    void tryOut(Twin& twin);
    void load(Twin& twin);

    std::string keyOf(std::string_view what) const;

    std::shared_ptr<SurveyedSource> m_source;
    cl_program m_original; // alive for as long as one of its launches is
    Signature m_signature;
    Analysis m_analysis;
    KernelProfile m_profile;

    std::mutex m_rewritingMutex;
    std::optional<Analysis> m_rewritten;
    std::mutex m_twinsMutex;
    std::map<std::pair<Protection, std::optional<Size3>>, Twin> m_twins;
};

} // namespace leash::layer
