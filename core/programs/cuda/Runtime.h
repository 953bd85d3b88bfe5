#pragma once

#include "core/base/DeviceInfo.h"

namespace leash::layer::cuda {

/// The calls that we make ourselves, of the copy of CUDA's driver or HIP's runtime that the program has loaded. HIP
/// has no contexts to speak of, so there one stands for a device.
class Runtime {
public:
    using Handle = void*;

    /// Makes a context current for our own calls, and lets those past any stream capture that is under way.
    class Visit {
    public:
        Visit(const Runtime& runtime, Handle context);
        Visit(const Visit&) = delete;
        Visit& operator=(const Visit&) = delete;
        ~Visit();

    private:
        const Runtime& m_runtime;
        Handle m_context;
        Handle m_before;
        int m_captureMode = 2; // relaxed, until it has been exchanged
    };

    /// `library` is from dlopen. It throws if a call is missing.
    Runtime(Api api, void* library);

    Api api() const { return m_api; }

    /// For a process of our own.
    std::vector<DeviceInfo> listDevices() const;

    /// Null if there is none.
    Handle currentContext() const;
    Handle contextOf(Handle stream) const;
    DeviceInfo deviceOf(Handle context) const;

    /// Whether it is the last of its users that has released a device's primary context.
    bool isPrimaryContextGone(int device) const;

    /// Also if it is not a stream at all.
    bool isCapturing(Handle stream) const;

    std::string nameOfKernel(Handle function, bool isHostFunction) const;

    /// Null on failure.
    Handle createEvent() const;
    void destroyHipEvent(Handle event) const;
    bool record(Handle event, Handle stream) const;

    /// Nothing if the device has failed.
    std::optional<bool> hasEnded(Handle event) const;
    std::optional<Duration> timeBetween(Handle earlier, Handle later) const;

private:
    void setContext(Handle context) const;
    DeviceInfo infoOf(int device) const;

    Api m_api;
    void* m_library;
    int (*m_getContext)(Handle*);
    int (*m_setContext)(Handle);
    int (*m_getDevice)(int*);
    int (*m_setDevice)(int);
    int (*m_isCapturing)(Handle, int*);
    int (*m_exchangeCaptureMode)(int*);
    int (*m_createEvent)(Handle*, unsigned);
    int (*m_recordEvent)(Handle, Handle);
    int (*m_queryEvent)(Handle);
    int (*m_elapsedTime)(float*, Handle, Handle);
};

} // namespace leash::layer::cuda
