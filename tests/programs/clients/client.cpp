// gpuleash-client SCENARIO: uses OpenCL in one awkward way and prints all that it can see, which must be the same with
// and without the leash.

#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#include "tests/programs/clients/Client.h"

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <future>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace {

using namespace client;

void events()
{
    for (const cl_command_queue_properties flags : {0, CL_QUEUE_PROFILING_ENABLE}) {
        const Client client(cl::Device::getDefault(), flags);
        const auto buffer = client.iota();
        const auto program = client.build();
        auto event = client.launch({program, "mix_in"}, {}, buffer, manyRounds);
        const auto after = client.launch({program, "bump"}, {}, buffer);
        std::promise<cl_command_type> called;
        event.setCallback(
            CL_COMPLETE,
            [](cl_event fired, cl_int, void* promise) {
                static_cast<decltype(called)*>(promise)->set_value(
                    cl::Event(fired, true).getInfo<CL_EVENT_COMMAND_TYPE>());
            },
            &called);
        after.wait();
        show("event", statusOf(event), event.getInfo<CL_EVENT_COMMAND_TYPE>(), called.get_future().get(),
             event.getInfo<CL_EVENT_COMMAND_QUEUE>() == client.queue, client.digest(buffer));
        show("queue", client.queue.getInfo<CL_QUEUE_PROPERTIES>(),
             client.queue.getInfo<CL_QUEUE_PROPERTIES_ARRAY>().size());

        std::array<cl_ulong, 5> times{};
        for (cl_uint i = 0; i < 4; ++i)
            show("profiling",
                 clGetEventProfilingInfo(event(), CL_PROFILING_COMMAND_QUEUED + i, 8, &times.at(i), nullptr));
        show("later", clGetEventProfilingInfo(after(), CL_PROFILING_COMMAND_START, 8, &times[4], nullptr));
        show("in order", std::ranges::is_sorted(times), times[0] > 0, times[3] > times[2]);
        show("queries", cl::Kernel(program, "mix_in").getInfo<CL_KERNEL_NUM_ARGS>(),
             program.getInfo<CL_PROGRAM_SOURCE>() == mixSource);
    }
}

void userEvents()
{
    const Client client;
    const auto program = client.build();
    const auto buffer = client.iota();
    cl::UserEvent go(client.context);
    cl::Kernel mix(program, "mix_in");
    const auto first = client.launch(mix, {go}, buffer, manyRounds);
    for (cl_uint i = 0; i < 700; ++i)
        client.launch({program, "bump"}, {}, buffer);
    // Its arguments change, and one of them goes, before it has run.
    client.launch(mix, {}, client.iota(), manyRounds + 1);
    client.launch(mix, {}, buffer, 3U);
    client.queue.flush();
    show("held", statusOf(first) > CL_RUNNING);
    go.setStatus(CL_COMPLETE);
    show("result", client.digest(buffer));
}

/// Some drivers let nothing pass a command that waits for a user event, and there `overtakes` hangs natively too.
void outOfOrder(bool overtakes)
{
    const Client client(cl::Device::getDefault(), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    const auto program = client.build();
    const std::array buffers{client.iota(), client.iota()};
    cl::UserEvent go(client.context);
    const auto blocked = client.launch({program, "mix_in"}, {go}, buffers[0], manyRounds);
    const auto unblocked = client.launch({program, "mix_in"}, {}, buffers[1], manyRounds);
    if (overtakes)
        unblocked.wait();
    show("held", statusOf(blocked) > CL_RUNNING);
    client.queue.enqueueBarrierWithWaitList();
    const auto last = client.launch({program, "mix_in"}, {}, buffers[0], manyRounds + 1);
    go.setStatus(CL_COMPLETE);
    show("results", client.digest(buffers[0], {last}), client.digest(buffers[1]));
}

void errors()
{
    const Client client;
    const auto program = client.build(mixSource
                                      + "kernel __attribute__((reqd_work_group_size(8, 1, 1))) void fixed(global uint "
                                        "*v, uint rounds) { mix_in(v, rounds); }");
    const auto buffer = client.iota();
    const Client other;
    cl::UserEvent foreign(other.context);
    foreign.setStatus(CL_COMPLETE);
    for (const auto* name : {"mix_in", "fixed"}) {
        cl::Kernel kernel(program, name);
        const auto attempt = [&](const Client& on, cl_uint dimensions, const std::size_t* global, std::size_t local,
                                 cl_event wait = nullptr) {
            return clEnqueueNDRangeKernel(on.queue(), kernel(), dimensions, nullptr, global, local ? &local : nullptr,
                                          wait ? 1 : 0, wait ? &wait : nullptr, nullptr);
        };
        const std::size_t huge = 1 << 20;
        kernel.setArg(1, manyRounds);
        show("unset", attempt(client, 1, &items, 8));
        kernel.setArg(0, buffer);
        show("hidden", clSetKernelArg(kernel(), 2, sizeof(cl_uint), &manyRounds));
        show("sizes", attempt(client, 0, &items, 8), attempt(client, 1, nullptr, 8), attempt(client, 1, &items, 7),
             attempt(client, 1, &huge, huge));
        show("required", attempt(client, 1, &items, 16), attempt(client, 1, &items, 0));
        show("lists", attempt(client, 1, &items, 8, foreign()));
        show("context", attempt(other, 1, &items, 8));
    }
    show("result", client.digest(buffer));
}

void threads()
{
    const Client shared;
    const auto program = shared.build(
        "kernel void add(global uint *v, uint rounds) { for (uint i = 0; i < rounds; i++) v[get_global_id(0)] += i; }");
    const auto buffer = shared.iota();
    std::vector<std::future<std::uint64_t>> results;
    for (cl_uint thread = 0; thread < 4; ++thread) {
        results.push_back(std::async(std::launch::async, [&, thread] {
            for (cl_uint i = 0; i < 10; ++i)
                shared.launch({program, "add"}, {}, buffer, thread % 2 ? 2 : 50 + i);
            const Client own;
            return own.mixed(own.build());
        }));
    }
    for (auto& result : results)
        show("own context", result.get());
    show("shared queue", shared.digest(buffer));
}

void devices()
{
    std::vector<cl::Device> all;
    cl::Platform::getDefault().getDevices(CL_DEVICE_TYPE_ALL, &all);
    Client first(all.front());
    first.context = cl::Context(all);
    first.queue = cl::CommandQueue(first.context, all.front());
    auto second = first;
    second.queue = cl::CommandQueue(first.context, all.back());
    const auto program = first.build();
    const auto buffer = first.iota();
    const auto handedOver = first.launch({program, "mix_in"}, {}, buffer, manyRounds);
    first.queue.flush();
    second.launch({program, "mix_in"}, {handedOver}, buffer, manyRounds);
    show("result", all.size(), second.digest(buffer));
}

/// Takes no notice of how a launch ended, and then waits for a read in each of the ways that there are.
void waysToWait()
{
    const Client client;
    const auto buffer = client.iota();
    std::array<cl::CommandQueue, 4> queues;
    std::ranges::generate(queues, [&] { return cl::CommandQueue(client.context, client.device); });
    const auto launch = client.launch({client.build(), "mix_in"}, {}, buffer, manyRounds);
    clWaitForEvents(1, &launch());

    cl_uint value = 0;
    const auto readOn = [&](const cl::CommandQueue& queue) {
        cl::Event event;
        queue.enqueueReadBuffer(buffer, CL_FALSE, 0, sizeof value, &value, nullptr, &event);
        queue.flush();
        return event;
    };
    const auto tell = [&](std::string_view way, cl_int status) {
        show(way, status == CL_SUCCESS ? std::to_string(value) : "failed");
    };
    tell("block", clEnqueueReadBuffer(queues[0](), buffer(), CL_TRUE, 0, sizeof value, &value, 0, nullptr, nullptr));
    tell("wait", clWaitForEvents(1, &readOn(queues[1])()));

    const auto polled = readOn(queues[2]);
    cl_int status = CL_QUEUED;
    while (status > CL_COMPLETE)
        status = statusOf(polled);
    tell("poll", status);

    static std::promise<cl_int> called;
    readOn(queues[3]).setCallback(CL_COMPLETE, [](cl_event, cl_int reached, void*) { called.set_value(reached); });
    tell("callback", called.get_future().get());
}

void memories()
{
    const Client client;
    const auto program = client.build(mixSource + R"(
        kernel void gather(read_only image2d_t image, sampler_t sampler, local uint *shared, global uint *v, global uint *none, uint rounds) {
            shared[get_local_id(0)] = none ? 1 : get_group_id(0);
            barrier(CLK_LOCAL_MEM_FENCE);
            for (uint i = 0; i < rounds; i++)
                v[get_global_id(0)] += read_imageui(image, sampler, (int2)(i % 9, i % 3)).y + shared[i % 16];
        }
        kernel void sizes(global uint *v, uint rounds) {
            for (uint i = 0; i < rounds; i++) v[get_global_id(0) - 5] += get_local_size(0) + get_group_id(0);
        })");
    auto whole = client.iota(1024);
    const cl_buffer_region region{1024, items * sizeof(cl_uint)};
    client.launch({program, "mix_in"}, {}, whole.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region), manyRounds);
    show("sub-buffer", client.digest(whole));

    std::array<cl_uint, 4 * 8 * 8> pixels{};
    std::iota(pixels.begin(), pixels.end(), 0);
    client.launch(
        {program, "gather"}, {},
        cl::Image2D(client.context, CL_MEM_COPY_HOST_PTR, {CL_RGBA, CL_UNSIGNED_INT32}, 8, 8, 0, pixels.data()),
        cl::Sampler(client.context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST), cl::Local(64), whole, cl::Buffer(),
        manyRounds);
    show("image", client.digest(whole));

    cl::Kernel sizes(program, "sizes");
    sizes.setArg(0, whole);
    sizes.setArg(1, manyRounds);
    client.queue.enqueueNDRangeKernel(sizes, 5, 96, cl::NullRange);
    show("the driver's local size", client.digest(whole));

    auto* shared = static_cast<cl_uint*>(clSVMAlloc(client.context(), CL_MEM_READ_WRITE, items * sizeof(cl_uint), 0));
    clEnqueueSVMMemFill(client.queue(), shared, &manyRounds, sizeof(cl_uint), items * sizeof(cl_uint), 0, nullptr,
                        nullptr);
    cl::Kernel mix(program, "mix_in");
    mix.setArg(0, shared);
    mix.setArg(1, manyRounds);
    cl::Event task;
    auto clone = mix.clone();
    clEnqueueTask(client.queue(), clone(), 0, nullptr, &task());
    client.queue.enqueueMapSVM(shared, CL_TRUE, CL_MAP_READ, sizeof(cl_uint));
    show("SVM, in a clone, as a task", shared[0], task.getInfo<CL_EVENT_COMMAND_TYPE>());
}

void linking()
{
    const Client client;
    const std::string shared =
        "typedef struct { uint h; } State; static uint stir(uint h) { return h * FACTOR + 1; }\n";
    const cl::Program header(client.context, shared + "uint spin(State s, uint rounds);");
    const auto compiled = [&](const std::string& source) {
        cl::Program part(client.context, source);
        const char* name = "shared/state.h";
        clCompileProgram(part(), 0, nullptr, "-DFACTOR=69069u", 1, &header(), &name, nullptr, nullptr);
        return part;
    };
    const auto library =
        compiled(shared + "uint spin(State s, uint rounds) { while (rounds--) s.h = stir(s.h); return s.h; }");
    const auto caller = compiled("#include \"shared/state.h\"\nkernel void mix_in(global uint *v, uint rounds) { State "
                                 "s = { stir(v[get_global_id(0)]) }; v[get_global_id(0)] = spin(s, rounds); }");
    show("result", client.mixed(cl::linkProgram(library, caller)));
}

void rebuilds()
{
    const Client client;
    std::filesystem::create_directory("headers");
    const cl::Program program(client.context,
                              "#include \"step.h\"\nkernel void mix_in(global uint *v, uint rounds) { for (uint i = 0; "
                              "i < rounds; i++) v[get_global_id(0)] += STEP * SIGN; }");
    for (const int step : {3, 5}) {
        std::ofstream("headers/step.h") << "#define STEP " << step << '\n';
        program.build(step == 3 ? "-I headers -DSIGN=7" : "-Iheaders -D SIGN=-1");
        std::ofstream("headers/step.h") << "#define STEP 1000\n";
        show("result", client.mixed(program));
        client.queue.finish();
    }
}

/// Builds from source and saves the binary, unless there is one already.
void binaries()
{
    const Client client;
    if (std::ifstream saved("saved.bin", std::ios::binary); saved) {
        const cl::Program program(client.context, {client.device}, {{std::istreambuf_iterator<char>(saved), {}}});
        program.build();
        show("result", client.mixed(program));
        return;
    }
    const auto program = client.build();
    const auto binary = program.getInfo<CL_PROGRAM_BINARIES>().at(0);
    std::ofstream("saved.bin", std::ios::binary)
        .write(reinterpret_cast<const char*>(binary.data()), std::ssize(binary));
    show("result", client.mixed(program));
}

void forks()
{
    cl::Platform::getDefault();
    for (int child = 0; child < 3; ++child) {
        if (const auto pid = child < 2 ? fork() : 0; pid == 0) {
            const Client client;
            show("result", client.mixed(client.build()));
            if (child < 2)
                std::exit(child);
        } else {
            int status = 0;
            show("child", wait(&status) == pid, status);
        }
    }
    show("no other children", waitpid(-1, nullptr, WNOHANG));
    if (fork() == 0)
        std::exit(0);
    wait(nullptr);
}

void cheapThenCostly()
{
    const Client client;
    const auto program = client.build();
    const auto buffer = client.iota();
    for (const cl_uint rounds : {1, 1, 1, 4'000'000})
        client.launch({program, "mix_in"}, {}, buffer, rounds).wait();
    show("result", client.digest(buffer));
}

void imageGroups()
{
    const Client client;
    for (const auto& [label, access] : {std::pair{"reads", "-DACCESS=read_only"}, {"writes", "-DACCESS=write_only"}}) {
        cl::Kernel kernel(
            client.build("kernel void k(global uint *v, ACCESS image2d_t image) { v[0] = get_local_size(0); }", access),
            "k");
        const auto buffer = client.iota();
        const cl::Image2D image(client.context, CL_MEM_READ_WRITE, cl::ImageFormat(CL_RGBA, CL_UNORM_INT8), 32, 32);
        kernel.setArg(0, buffer);
        kernel.setArg(1, image);
        client.queue.enqueueNDRangeKernel(kernel, cl::NullRange, {32, 32});
        cl_uint side = 0;
        client.queue.enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof side, &side);
        show(label, side);
    }
}

void switchesProfiling()
{
    const Client client;
    const cl::Kernel bump(client.build(), "bump");
    const auto buffer = client.iota();
    for (const bool isOn : {false, true, false, true}) {
        clSetCommandQueueProperty(client.queue(), CL_QUEUE_PROFILING_ENABLE, isOn, nullptr);
        cl::Event last;
        for (int i = 0; i < 300; ++i)
            last = client.launch(bump, {}, buffer);
        last.wait();
        show(isOn ? "on" : "off", clGetEventProfilingInfo(last(), CL_PROFILING_COMMAND_END, 0, nullptr, nullptr));
    }
}

void races()
{
    const Client client;
    const auto program = client.build("kernel void sum(global uint *v) {\n v[0] += get_global_id(0);\n}");
    client.launch({program, "sum"}, {}, client.iota()).wait();
}

/// Each build has its race on another line.
void racesInManyBuilds()
{
    const Client client;
    for (int line = 1; line <= 10; ++line) {
        const auto program =
            client.build("kernel void sum(global uint *v) {\n#line LINE\n v[0] += get_global_id(0);\n}",
                         fmt::format("-DLINE={}", line).c_str());
        client.launch({program, "sum"}, {}, client.iota()).wait();
    }
}

void endless(bool waits)
{
    const Client client;
    const auto buffer = client.iota();
    const auto event = client.launch({client.build(), "endless"}, {}, buffer);
    client.queue.flush();
    while (statusOf(event) > CL_RUNNING)
        std::this_thread::yield();
    show("running");
    if (!waits)
        std::exit(7);
    std::signal(SIGTERM, SIG_IGN);
    show("half a result", client.digest(buffer));
}

void finishesInExitHandler()
{
    static const auto* client = new Client;
    static const auto* buffer = new cl::Buffer(client->iota());
    const auto program = client->build();
    // Registered before the first launch, so that it runs after the layer's own handler.
    std::atexit([] { show("at exit", client->digest(*buffer)); });
    client->launch({program, "mix_in"}, {}, *buffer, manyRounds).wait();
    client->launch({program, "mix_in"}, {}, *buffer, manyRounds + 1);
}

} // namespace

int main(int argc, char** argv)
try {
    Scenarios scenarios{{"events", events},
                        {"userEvents", userEvents},
                        {"outOfOrder", [] { outOfOrder(false); }},
                        {"overtakes", [] { outOfOrder(true); }},
                        {"errors", errors},
                        {"threads", threads},
                        {"devices", devices},
                        {"waysToWait", waysToWait},
                        {"memories", memories},
                        {"linking", linking},
                        {"rebuilds", rebuilds},
                        {"binaries", binaries},
                        {"forks", forks},
                        {"races", races},
                        {"racesInManyBuilds", racesInManyBuilds},
                        {"switchesProfiling", switchesProfiling},
                        {"imageGroups", imageGroups},
                        {"cheapThenCostly", cheapThenCostly},
                        {"finishesInExitHandler", finishesInExitHandler},
                        {"exitsInFlight", [] { endless(false); }},
                        {"endless", [] { endless(true); }}};
    scenarios.merge(strains());
    scenarios.at(argc == 2 ? argv[1] : "")();
    return 0;
} catch (const cl::BuildError& error) {
    fmt::print(stderr, "{}: {}\n{}", error.what(), error.err(), error.getBuildLog().at(0).second);
    return 1;
} catch (const cl::Error& error) {
    fmt::print(stderr, "{}: {}\n", error.what(), error.err());
    return 1;
}
