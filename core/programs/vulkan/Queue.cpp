#include "core/programs/vulkan/Queue.h"

#include <thread>

namespace leash::layer::vulkan {
namespace {

const std::shared_ptr<LaunchPrice> noPrice;

/// A piece seldom ends sooner than this part of its estimate.
constexpr double soonestShare = 0.85;

void declare(Kernel& kernel, bool isByGroups, const std::string* whyWhole)
{
    const unsigned way = 1 << (whyWhole ? 2 : isByGroups ? 1 : 0);
    if ((kernel.declaredWays & way) || (kernel.declaredWays.fetch_or(way) & way))
        return;
    thisLayer().declare({.name = kernel.traits().name,
                         .protection = whyWhole ? Protection::Whole : Protection::Range,
                         .reason = whyWhole ? std::optional(*whyWhole) : std::nullopt,
                         .way = isByGroups ? Protection::Range : Protection::Whole,
                         .api = Api::Vulkan});
}

} // namespace

std::shared_ptr<const Recording> recordingOf(VkCommandBuffer buffer)
{
    const auto* known = thisLayer().buffers.borrow(buffer);
    return known ? known->recording : nullptr;
}

Queue::Queue(Device& device, VkQueue handle, std::uint32_t family)
    : PacedQueue(true)
    , m_device(device)
    , m_handle(handle)
    , m_computes((device.families.at(family).queueFlags & (VK_QUEUE_COMPUTE_BIT | VK_QUEUE_GRAPHICS_BIT)) != 0)
    , m_timers(std::make_shared<Timers>(device, family))
{
}

Queue::Call::Call(Queue& queue)
    : m_queue(queue)
    , m_order(queue.order)
{
    queue.m_isInCall = true;
}

VkResult Queue::submit(Submission& submission, VkFence fence)
{
    if (!m_paced)
        m_paced = &TendedDevice::of(thisLayer(), m_device.info);
    Progress progress{submission};
    std::ranges::transform(submission.buffers, std::back_inserter(progress.recordings), recordingOf);
    const auto& options = thisLayer().layerSettings().cut;
    if (options.mostProtection == Protection::Whole)
        submission.whyWhole = "--protection whole was given";
    else if (std::ranges::any_of(progress.recordings, &Recording::mayBeSuspended))
        submission.whyWhole = "its submit may go on drawing from one command buffer to the next";

    noteWaits(submission, progress.recordings);
    SubmitCutter cutter(progress.recordings, submission.whyWhole, m_device.info, options);
    auto result = VK_SUCCESS;
    try {
        while (result == VK_SUCCESS && !cutter.isDone()) {
            // The next part of a dispatch is sized by the last ones.
            if (progress.piecesSent > 0)
                m_paced->pacer().awaitRoom(*this, cutter.isAmidGroups() ? Backlog::Shallow : Backlog::Deep);
            auto piece = cutter.next(m_paced->sliceInForce());
            result = send(progress, std::move(piece), cutter.isDone(), fence);
        }
    } catch (const std::exception&) {
        if (progress.piecesSent == 0)
            throw;
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    if (result == VK_SUCCESS)
        notePromises(submission);
    // Any other error would tell the program that nothing has run.
    return result != VK_SUCCESS && progress.piecesSent > 0 ? VK_ERROR_DEVICE_LOST : result;
}

VkResult Queue::send(Progress& progress, Piece piece, bool isLast, VkFence fence)
{
    // What the program will wait for is timed, and so shows whether those before it took longer than their prices.
    const auto& submission = progress.submission;
    const bool mayGoUntimed =
        progress.piecesSent == 0 && isLast && !fence && submission.signals.empty() && piece.isFamiliar();
    const auto place = placeFor(progress, piece, mayGoUntimed);
    if (place.isTimed)
        return sendTimed(progress, place, std::move(piece), isLast, fence);

    const auto result = submission.send(m_device.calls, m_handle, submission.buffers, true, true, fence);
    if (result == VK_SUCCESS) {
        count(progress, piece, isLast);
        piece.countTime(place.price);
    }
    return result;
}

Queue::Place Queue::placeFor(const Progress& progress, const Piece& piece, bool mayGoUntimed)
{
    const auto longest = std::ranges::max_element(piece.loads, {}, &Piece::Load::estimate);
    const auto expected = piece.expected();
    const UncutLaunch launch{.price = noPrice,
                             .kernel = piece.loads.empty() ? std::string_view() : longest->kernel->traits().name,
                             .isWorstCaseGuessed = true,
                             .estimate = {{expected, scaled(expected, soonestShare), piece.isKnown(), mayGoUntimed}}};
    auto& pacer = m_paced->pacer();
    if (auto joined = pacer.join(*this, launch))
        return std::move(*joined);
    if (progress.piecesSent == 0)
        pacer.awaitRoom(*this, Backlog::Deep);
    auto place = pacer.begin(*this, launch, pacer.awaitTicket(*this, launch));
    m_paced->wake();
    if (const auto& groups = piece.groups) {
        place.batch->piece.firstGroup = groups->first;
        place.batch->piece.groups = piece.loads.front().groups;
        place.batch->piece.launchGroups = groups->ofAll;
    }
    return place;
}

VkResult Queue::sendTimed(Progress& progress, const Place& place, Piece piece, bool isLast, VkFence fence)
{
    const Timers::Timer* timer = nullptr;
    std::vector<VkCommandBuffer> buffers;
    try {
        timer = &m_timers->take();
        buffers = buffersFor(progress, piece, *timer);
    } catch (const std::exception&) {
        close(place, Clock::now(), nullptr);
        throw;
    }

    // A submit has room for one fence, and the program should not have to wait for ours.
    auto* const theirs = isLast ? fence : VK_NULL_HANDLE;
    const auto sent = Clock::now();
    const auto result = progress.submission.send(m_device.calls, m_handle, buffers, progress.piecesSent == 0, isLast,
                                                 theirs ? theirs : timer->fence);
    const bool isFenced = result == VK_SUCCESS
        && (!theirs || m_device.calls.QueueSubmit(m_handle, 0, nullptr, timer->fence) == VK_SUCCESS);
    const Span sending{sent, Clock::now()};
    if (result == VK_SUCCESS)
        count(progress, piece, isLast);
    auto learn = [ended = std::move(piece)](Duration took) {
        ended.countTime(took);
        ended.learn(took);
    };
    close(place, sent, isFenced ? m_timers->stampOf(*timer, sending, std::move(learn)) : nullptr);
    return result;
}

std::unique_ptr<Stamp> Queue::mark()
{
    if (!m_isInCall)
        return nullptr;
    std::unique_ptr<Stamp> stamp;
    thisLayer().attempt([&] {
        const auto& timer = m_timers->take();
        const std::array buffers{timer.opening, timer.closing};
        const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                .commandBufferCount = buffers.size(),
                                .pCommandBuffers = buffers.data()};
        if (const auto sent = Clock::now(); m_device.calls.QueueSubmit(m_handle, 1, &info, timer.fence) == VK_SUCCESS)
            stamp = m_timers->stampOf(timer, {sent, Clock::now()}, {});
    });
    return stamp;
}

std::vector<VkCommandBuffer> Queue::buffersFor(Progress& progress, const Piece& piece, const Timers::Timer& timer)
{
    std::vector<VkCommandBuffer> buffers{timer.opening};
    std::ranges::copy(std::span(progress.submission.buffers).subspan(piece.firstBuffer, piece.wholeBuffers),
                      std::back_inserter(buffers));
    if (piece.wholeBuffers == 0) {
        const auto& calls = m_device.calls;
        const auto& recording = *progress.recordings[piece.firstBuffer];
        const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                             VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
        if (calls.BeginCommandBuffer(timer.part, &begin) != VK_SUCCESS)
            throw std::bad_alloc();
        auto& replay = progress.replay ? *progress.replay : progress.replay.emplace(recording, calls);
        replay.continueIn(timer.part);
        const auto& step = recording.steps[piece.lastStep];
        if (piece.groups)
            replay.runGroups(step, piece.groups->first, piece.loads.front().groups);
        if (!piece.groups || piece.groups->first + piece.loads.front().groups == piece.groups->ofAll)
            replay.runUpTo(piece.endsBuffer ? recording.commands.size() : step.end);
        if (piece.endsBuffer)
            progress.replay.reset();
        if (calls.EndCommandBuffer(timer.part) != VK_SUCCESS)
            throw std::bad_alloc();
        buffers.push_back(timer.part);
    }
    buffers.push_back(timer.closing);
    return buffers;
}

void Queue::count(Progress& progress, const Piece& piece, bool isLast)
{
    const bool isUncut = ++progress.piecesSent == 1 && isLast;
    std::vector<KernelCounts::Counts*> inPiece;
    const auto isNewIn = [](auto& seen, auto* counts) {
        return std::ranges::count(seen, counts) == 0 && seen.emplace_back(counts);
    };
    for (const auto& load : piece.loads) {
        auto& kernel = *load.kernel;
        declare(kernel, piece.groups.has_value(), load.whyWhole);
        if (!kernel.counts)
            kernel.counts = &m_paced->counts().of(kernel.traits().name, Api::Vulkan);
        auto* counts = kernel.counts.load();
        if (!isNewIn(inPiece, counts))
            continue;
        ++(isUncut ? counts->uncutLaunches : counts->parts);
        if (inPiece.size() > 1)
            ++counts->shared;
        if (!isUncut && isNewIn(progress.counted, counts))
            ++counts->cutLaunches;
    }
}

void Queue::notePassed(const Submission& submission)
{
    SubmitCutter::Recordings recordings;
    std::ranges::transform(submission.buffers, std::back_inserter(recordings), recordingOf);
    std::erase(recordings, nullptr);
    if (!submission.buffers.empty() || !submission.signals.empty())
        noteOtherWork(Clock::now());
    noteWaits(submission, recordings);
    notePromises(submission);
}

void Queue::noteWaits(const Submission& submission, const SubmitCutter::Recordings& recordings)
{
    if (std::ranges::any_of(recordings, &Recording::waitsForHost))
        noteWaitForHost(Clock::now());
    for (const auto& wait : submission.waits) {
        // What signals a binary semaphore must have been submitted, with all that it depends on.
        const auto timeline = m_device.timelines.find(wait.semaphore);
        const auto reached = timeline ? m_device.valueOf(wait.semaphore) : 0;
        if (timeline && wait.value > std::max(reached, timeline->promised.load()))
            noteWaitForHost(Clock::now());
        else if (!timeline || wait.value > reached)
            noteOtherWork(Clock::now());
    }
}

void Queue::notePromises(const Submission& submission)
{
    if (submission.signals.empty() || mayAwaitHost())
        return;
    for (const auto& signal : submission.signals) {
        if (const auto timeline = m_device.timelines.find(signal.semaphore))
            timeline->promised = signal.value;
    }
}

void Queue::retire()
{
    if (const std::scoped_lock ordered(order); m_paced)
        closeOpenBatch(Clock::now());
    m_timers->awaitAll();
    // The device's own thread may be in the middle of it.
    for (const auto limit = Clock::now() + 100ms; m_paced && !isEmpty() && Clock::now() < limit;
         std::this_thread::yield())
        m_paced->pacer().settle(*this);
    m_timers->destroyAll();
}

} // namespace leash::layer::vulkan
