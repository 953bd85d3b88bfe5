// gpuleash: the command line. It loads neither Qt nor an OpenCL driver, and hands over to the window for that.

#include "app/cli/Commands.h"
#include "app/cli/Completion.h"
#include "app/cli/JobCommand.h"
#include "app/cli/RunOptions.h"
#include "core/base/Folders.h"
#include "core/jobs/file/Examples.h"

namespace leash::cli {
namespace {

void addSteeringCommands(CLI::App& app, Action& action)
{
    struct Listing {
        bool all = false;
        bool json = false;
    };
    auto [jobs, listing] = addCommand<Listing>(app, action, "jobs", "List running and queued jobs",
                                               [](const Listing& given) { return listJobs(given.all, given.json); });
    jobs.add_flag("--all", listing.all, "Also those that ended lately");
    jobs.add_flag("--json", listing.json, "As JSON");

    const auto add = [&](const char* name, const char* summary,
                         const std::function<ExitStatus(const Selection&)>& run) {
        auto [command, selection] = addCommand<Selection>(app, action, name, summary, run);
        command.add_flag("--all", selection.all, "Every running and queued job")
            ->excludes(command.add_option("ID", selection.ids, "As `gpuleash jobs` shows it")->type_name(""));
    };
    add("pause", "Pause a job between dispatches, or hold it in the queue",
        std::bind_front(steerJobs, Steering::Pause));
    add("resume", "Let a paused job go on", std::bind_front(steerJobs, Steering::Resume));
    add("cancel", "Cancel a job", std::bind_front(steerJobs, Steering::Cancel));
    add("wait", "Wait for a job to end, and exit as it did", waitForJobs);

    auto [start, ids] = addCommand<std::vector<std::uint64_t>>(
        app, action, "start", "Start a queued job now, beside those that are running", startJobsNow);
    start.add_option("ID", ids, "As `gpuleash jobs` shows it")->required()->type_name("");
}

void addStandInOptions(CLI::App& command, StandIns& standIns)
{
    const auto add = [&](const char* name, std::optional<std::string>& folder, const char* help) {
        command.add_option(name, folder, help)->check(CLI::ExistingDirectory.description(""))->type_name("DIR");
    };
    add("--sysfs", standIns.sysfs, "A folder that stands in for /sys");
    add("--proc", standIns.proc, "A folder that stands in for /proc");
}

void addDeviceCommands(CLI::App& app, Action& action)
{
    auto [cap, capOptions] =
        addCommand<CapOptions>(app, action, "cap", "Show or set the cap on our share of a device", showOrSetCap);
    cap.add_option("CAP", capOptions.cap, "1 to 100, off, or auto to yield whenever others want the device")
        ->type_name("");
    auto* job = cap.add_option("--job", capOptions.job, "This job's own cap instead")->type_name("ID");
    const auto addForDevice = [&cap = cap, job](const char* name, auto& value, const char* type, const char* help) {
        cap.add_option(name, value, help)->type_name(type)->excludes(job);
    };
    addForDevice("--device", capOptions.device, "D", "Only this device");
    addForDevice("--floor", capOptions.floor, "PERCENT", "The least that auto and the ceilings leave; 10 by default");
    addForDevice("--max-temp", capOptions.maxTemperature, "CELSIUS", "Lower the cap to stay this cool, or off");
    addForDevice("--max-power", capOptions.maxPower, "WATTS", "Lower the cap to draw no more than this, or off");
    cap.add_flag("--json", capOptions.json, "As JSON");

    auto [devices, asJson] =
        addCommand<bool>(app, action, "devices", "List devices, their APIs and their telemetry", showDevices);
    devices.add_flag("--json", asJson, "As JSON");

    auto [watch, options] =
        addCommand<MonitorOptions>(app, action, "monitor", "Show every card's load, sensors and processes", monitor);
    auto* format = watch.add_option("--format", options.format, "table by default")
                       ->check(CLI::IsMember({"table", "json", "csv", "prometheus"}))
                       ->type_name("FORMAT");
    watch.add_flag_callback(
             "--json", [&given = options] { given.format = "json"; }, "As --format json")
        ->excludes(format);
    watch.add_option("--interval", options.interval, "Between samples; 1s by default")->type_name("TIME");
    watch.add_option("--count", options.count, "Stop after this many samples")
        ->check(CLI::Range(1.0, 1e18).description(""))
        ->type_name("N");
    addStandInOptions(watch, options.standIns);
    watch.add_option("--output", options.output, "Keep the latest sample in this file, replacing it whole")
        ->type_name("FILE");
    watch.add_flag("--wide", options.wide, "In CSV, add columns for others' use, state, throttling and resets");

    auto [examine, examination] = addCommand<DoctorOptions>(
        app, action, "doctor", "Say what works on this machine, and how to mend the rest", doctor);
    examine.add_flag("--json", examination.asJson, "As JSON");
    auto* report = examine
                       .add_option("--report", examination.report,
                                   "Also test a device for about a minute, and write all that a bug report needs")
                       ->type_name("FILE");
    examine.add_option("--device", examination.device, "The device to test; by default the first GPU")
        ->type_name("D")
        ->needs(report);

    app.add_subcommand("examples", "List the example jobs")->callback([&action] { action = showExamples; });
}

ExitStatus openWindow(const std::optional<std::string>& file, bool start, const StandIns& standIns)
{
    std::vector<std::string> arguments{folders::helper("gpuleash-window")};
    if (start)
        arguments.emplace_back("--start");
    for (const auto& [option, folder] : {std::pair{"--sysfs", standIns.sysfs}, {"--proc", standIns.proc}}) {
        if (folder)
            arguments.insert(arguments.end(), {option, *folder});
    }
    if (std::error_code ignored;
        file && file->find_first_of("./") == std::string::npos && !fs::exists(*file, ignored) && !findExample(*file))
        throw badInput("'{}' is not a command, a file or an example; see gpuleash --help", *file);
    if (file)
        arguments.push_back(findJob(*file));

    if (!fs::exists(arguments[0]))
        throw badInput("this copy of GPU Leash has no window; see gpuleash --help for its commands");
    const auto isSet = [](const char* variable) { return std::getenv(variable) && *std::getenv(variable); };
    if (!isSet("DISPLAY") && !isSet("WAYLAND_DISPLAY") && !isSet("QT_QPA_PLATFORM"))
        throw badInput("there is no display for the window; try `gpuleash job sine-chain`, or see gpuleash --help");
    replaceProcess(arguments);
}

ExitStatus run(int argc, char** argv)
{
    CLI::App app("GPU Leash holds OpenCL, Vulkan, CUDA and HIP work to one cap on its share of the GPU.\n"
                 "With no command it opens its window.",
                 "gpuleash");
    app.set_version_flag("--version", "gpuleash " GPULEASH_VERSION);
    app.require_subcommand(0, 1);

    std::optional<std::string> file;
    bool start = false;
    app.add_option("FILE", file, "A job or a kernel to open in the window")->type_name("");
    app.add_flag("--start", start, "Run it as the window opens");
    StandIns standIns;
    addStandInOptions(app, standIns);
    Action action = [&] { return openWindow(file, start, standIns); };
    addJobCommands(app, action);
    addRunCommand(app, action);
    addAlwaysCommand(app, action);
    addSweepCommand(app, action);
    addSteeringCommands(app, action);
    addHistoryCommands(app, action);
    addDeviceCommands(app, action);
    if (describeSelf(app, {argv + 1, argv + argc}))
        return ExitStatus::Done;

    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& request) {
        app.exit(request);
        return ExitStatus::Done;
    } catch (const CLI::ParseError& error) {
        const auto commands = app.get_subcommands();
        throw badInput("{}; see gpuleash {}--help", error.what(),
                       commands.empty() ? "" : commands[0]->get_name() + ' ');
    }
    if ((standIns.sysfs || standIns.proc) && !app.get_subcommands().empty())
        throw badInput("--sysfs and --proc are for the window, or come after `monitor`");
    const auto status = action();
    Foreground::passOnInterrupt();
    return status;
}

} // namespace
} // namespace leash::cli

int main(int argc, char** argv)
try {
    return static_cast<int>(leash::cli::run(argc, argv));
} catch (const std::exception& error) {
    std::cerr << "gpuleash: " << error.what() << '\n';
    const auto* ours = dynamic_cast<const leash::Error*>(&error);
    return static_cast<int>(ours ? ours->status() : leash::ExitStatus::RunFailed);
}
