#include "tests/programs/clients/Client.h"

#include <atomic>
#include <filesystem>
#include <future>
#include <mutex>
#include <thread>
#include <unistd.h>

namespace client {
namespace {

using namespace std::chrono_literals;

/// More than may wait in the layer at once.
constexpr int manyLaunches = 200;

/// Nothing bounds its loop, so each launch is cut.
constexpr auto countedSource = R"(kernel void count(global uint *v, global uint *rounds) {
    for (uint i = 0; i < rounds[7]; i++) v[get_global_id(0)] += i;
})";

struct Counting : Client {
    cl::Kernel kernel{build(countedSource), "count"};
    cl::Buffer values = iota();
    cl::Buffer rounds = iota();

    cl::Event once(const std::vector<cl::Event>& waits = {}) const { return launch(kernel, waits, values, rounds); }

    void many() const
    {
        for (int i = 0; i < manyLaunches; ++i)
            once();
        queue.flush();
    }
};

/// Runs `work` on the driver's own thread, once a launch has ended.
cl::Event afterALaunch(const Counting& client, std::packaged_task<void()>& work)
{
    cl::UserEvent go(client.context);
    auto event = client.once({go});
    event.setCallback(
        CL_COMPLETE, [](cl_event, cl_int, void* task) { (*static_cast<std::packaged_task<void()>*>(task))(); }, &work);
    go.setStatus(CL_COMPLETE);
    client.queue.flush();
    return event;
}

void launchesInCallback()
{
    const Counting client;
    static std::packaged_task<void()> work([&] { client.many(); });
    auto done = work.get_future();
    const auto event = afterALaunch(client, work);
    done.get();
    show("result", client.digest(client.values));
}

void callbackWantsOurLock()
{
    const Counting client;
    static std::mutex mutex;
    static std::packaged_task<void()> work([] { const std::scoped_lock lock(mutex); });
    auto done = work.get_future();
    std::unique_lock lock(mutex);
    const auto event = afterALaunch(client, work);
    client.many();
    lock.unlock();
    done.get();
    show("result", client.digest(client.values));
}

void clearsEnvironment()
{
    const Client client;
    const auto program = client.build();
    clearenv();
    show("result", client.mixed(program));
}

void launchesThenEnds(void (*end)())
{
    const Client client;
    const auto program = client.build();
    const auto buffer = client.iota();
    for (cl_uint i = 0; i < 10; ++i) {
        client.launch({program, "mix_in"}, {}, buffer, manyRounds + i).wait();
        client.launch({program, "bump"}, {}, buffer).wait();
    }
    end();
}

void awaitFile(const char* name)
{
    while (!std::filesystem::exists(name))
        std::this_thread::sleep_for(5ms);
}

/// Once the file "go" is there, says how many launches the threads of one queue get through, and how many they get
/// into it without waiting for them, in a third of a second.
void triesItsLuck()
{
    static const Client client;
    static const auto program = client.build();
    static const auto buffer = client.iota();
    for (int i = 0; i < 300; ++i)
        client.launch({program, "bump"}, {}, buffer).wait();
    cl::UserEvent(client.context).get();
    show("ready");
    awaitFile("go");

    static std::atomic<int> completed;
    static std::atomic<int> accepted;
    for (int thread = 0; thread < 16; ++thread) {
        std::thread([] {
            for (;; ++completed)
                client.launch({program, "bump"}, {}, buffer).wait();
        }).detach();
    }
    std::thread([] {
        for (const Counting other;; ++accepted)
            other.once();
    }).detach();
    while (accepted == 0)
        std::this_thread::sleep_for(5ms);
    std::this_thread::sleep_for(300ms);
    show("completed", completed.load());
    show("accepted", accepted.load());
    _exit(0);
}

} // namespace

Scenarios strains()
{
    return {
        {"launchesInCallback", launchesInCallback},       {"callbackWantsOurLock", callbackWantsOurLock},
        {"clearsEnvironment", clearsEnvironment},         {"exitsAbruptly", [] { launchesThenEnds([] { _exit(0); }); }},
        {"aborts", [] { launchesThenEnds(std::abort); }}, {"triesItsLuck", triesItsLuck}};
}

} // namespace client
