#include "ui/jobs/JobModel.h"

#include "ui/base/Widgets.h"

#include <QTimer>

#include <ranges>
#include <set>

namespace leash::ui {
namespace {

constexpr auto pollPeriod = 250ms;
constexpr Duration advancePeriod = 1s;

bool isLive(const JobView& job)
{
    return job.stage != Stage::Ended;
}

QString timeText(const JobView& job)
{
    if (const auto& report = job.record.report)
        return report->wall > 0ns ? JobModel::tr("took %1").arg(qtText(formatDuration(report->wall))) : QString();
    if (job.status.timeLeft && job.activity() == "running")
        return JobModel::tr("%1 left").arg(qtText(formatTimeLeft(*job.status.timeLeft)));
    return {};
}

/// A pipeline is as well protected as the weakest of its kernels that stepped down. The others have all they need.
Protection protectionOf(const std::vector<KernelReport>& kernels)
{
    auto protection = std::ranges::max(kernels, {}, &KernelReport::protection).protection;
    for (const auto& kernel : kernels) {
        if (kernel.reason)
            protection = std::min(protection, kernel.protection);
    }
    return protection;
}

QString protectionText(const JobView& job)
{
    auto protection = job.status.protection;
    if (const auto& report = job.record.report; report && !report->kernels.empty())
        protection = protectionOf(report->kernels);
    return protection ? qtText(nameOf(*protection)) + (reasonsOf(job).empty() ? "" : " ⚠") : QString();
}

QString cellText(const JobView& job, int section)
{
    switch (section) {
    case JobModel::IdSection: return QString::number(numberOf(job.id()));
    case JobModel::NameSection: return qtText(job.record.request.name());
    case JobModel::StateSection: return qtText(job.activityText());
    case JobModel::CapSection: return isLive(job) ? qtText(job.cap.text()) : QString();
    case JobModel::ProgressSection:
        return (job.stage == Stage::Running && job.record.request.program.empty()) || job.progress() > 0
            ? QString("%1 %").arg(std::floor(job.progress() * 100))
            : QString();
    case JobModel::TimeSection: return timeText(job);
    default: return protectionText(job);
    }
}

QString cellToolTip(const JobView& job, int section)
{
    switch (section) {
    case JobModel::NameSection:
        return qtText(job.record.request.program.empty() ? job.record.request.file.string()
                                                         : job.record.request.commandLine());
    case JobModel::StateSection: return job.record.report ? qtText(job.record.report->message.value_or("")) : QString();
    case JobModel::CapSection:
        return isLive(job) ? JobModel::tr("Its own cap, on top of the device's. Click to change it.") : QString();
    case JobModel::ProtectionSection: return reasonsOf(job).join('\n');
    default: return {};
    }
}

} // namespace

QStringList reasonsOf(const JobView& job)
{
    QStringList reasons;
    if (job.record.report) {
        for (const auto& kernel : job.record.report->kernels) {
            if (kernel.reason)
                reasons.append(qtText(*kernel.reason));
        }
    } else if (const auto reason = job.status.reason.str(); !reason.empty()) {
        reasons.append(qtText(reason));
    }
    return reasons;
}

Tone toneOf(const JobView& job)
{
    if (!job.record.report)
        return job.state() == "paused"                                   ? Tone::Limit
            : job.stage == Stage::Queued || !job.isLeashed || job.isIdle ? Tone::Muted
                                                                         : Tone::Accent;
    const auto status = job.record.report->exitStatus;
    return status == ExitStatus::Done ? Tone::Good : status == ExitStatus::Cancelled ? Tone::Muted : Tone::Bad;
}

JobModel::JobModel(Board& board)
    : m_jobs(board)
{
    auto* timer = new QTimer(this);
    connect(timer, &QTimer::timeout, this, &JobModel::poll);
    timer->start(pollPeriod);
    QTimer::singleShot(0, this, &JobModel::poll);
}

std::optional<int> JobModel::rowOf(JobId id) const
{
    const auto found = std::ranges::find(m_list, id, &JobView::id);
    return found == m_list.end() ? std::nullopt : std::optional(static_cast<int>(found - m_list.begin()));
}

const JobView* JobModel::find(JobId id) const
{
    const auto row = rowOf(id);
    return row ? &m_list.at(*row) : nullptr;
}

std::vector<const JobView*> JobModel::runningOn(std::size_t device) const
{
    // A job that has yet to find its device may turn out to be on this one.
    std::vector<const JobView*> running;
    for (const auto& job : m_list) {
        if (job.stage == Stage::Running && job.status.device.value_or(device) == device)
            running.push_back(&job);
    }
    return running;
}

bool JobModel::hasLiveJobs() const
{
    return std::ranges::any_of(m_list, isLive);
}

bool JobModel::areAllPaused() const
{
    return hasLiveJobs()
        && std::ranges::all_of(m_list, [](const JobView& job) { return job.isPaused || !isLive(job); });
}

bool JobModel::areAllHeld() const
{
    return hasLiveJobs()
        && std::ranges::all_of(m_list, [](const JobView& job) { return job.state() == "paused" || !isLive(job); });
}

void JobModel::submit(const JobRequest& request)
{
    const auto id = std::make_shared<JobId>();
    change([this, request, id] { *id = m_jobs.submit(request, Jobs::Start::InTurn).id; },
           [this, id] {
               if (const auto row = rowOf(*id))
                   emit submitted(*row);
           });
}

void JobModel::setPaused(JobId id, bool paused)
{
    change([this, id, paused] { m_jobs.setPaused(id, paused); });
}

void JobModel::setAllPaused(bool paused)
{
    change([this, paused] {
        // Holding goes from the back and releasing from the front, so that no job starts out of turn.
        auto live = m_jobs.list();
        if (paused)
            std::ranges::reverse(live);
        for (const auto& job : live)
            m_jobs.setPaused(job.id(), paused);
    });
}

void JobModel::cancel(JobId id)
{
    change([this, id] { m_jobs.cancel(id); });
}

void JobModel::cancelAll()
{
    change([this] {
        // From the back, so that none starts on the way.
        const auto live = m_jobs.list();
        for (const auto& job : std::views::reverse(live))
            m_jobs.cancel(job.id());
    });
}

void JobModel::move(JobId id, int places)
{
    change([this, id, places] { m_jobs.move(id, places); });
}

void JobModel::startNow(JobId id)
{
    change([this, id] { m_jobs.startNow(id); });
}

void JobModel::setCap(JobId id, Cap cap)
{
    m_wantedCaps[id] = cap;
    if (!m_isChangingCaps)
        applyWantedCaps();
}

void JobModel::applyWantedCaps()
{
    m_isChangingCaps = !m_wantedCaps.empty();
    if (!m_isChangingCaps)
        return;
    const auto work = [this, caps = std::exchange(m_wantedCaps, {})] {
        for (const auto& [id, cap] : caps)
            m_jobs.setCap(id, cap);
    };
    change(work);
    // After that on the same thread, whether or not it failed.
    runInBackground(this, [] { return true; }, [this](bool) { applyWantedCaps(); }, m_spoolThread);
}

void JobModel::setShares(std::map<JobId, double> shares)
{
    if (std::exchange(m_shares, std::move(shares)) != m_shares && hasLiveJobs())
        emit dataChanged(index(0, ShareSection),
                         index(static_cast<int>(std::ranges::count_if(m_list, isLive)) - 1, ShareSection));
}

QString JobModel::shareText(const JobView& job) const
{
    if (const auto& report = job.record.report)
        return report->dispatches > 0 ? QString("%1 %").arg(qRound(100 * report->share)) : QString();
    if (job.stage == Stage::Queued || !job.isLeashed)
        return {};
    // A program pays for the jobs that run inside it.
    double sum = 0;
    for (const auto& [id, share] : m_shares) {
        const auto* each = find(id);
        if (id == job.id() || (each && std::ranges::count(each->record.outerJobs, job.id(), &OuterJob::id) > 0))
            sum += share;
    }
    return QString("%1 %").arg(qRound(100 * std::min(sum, 1.0)));
}

void JobModel::change(std::function<void()> action, std::function<void()> then)
{
    const auto work = [this, action = std::move(action)] {
        action();
        return m_jobs.list(true);
    };
    list(work, [this, then = std::move(then)](std::vector<JobView> all) {
        replace(std::move(all));
        if (then)
            then();
    });
}

void JobModel::list(std::function<std::vector<JobView>()> work, std::function<void(std::vector<JobView>)> take)
{
    ++m_listings;
    tryInBackground(
        this, std::move(work),
        [this, take = std::move(take)](std::vector<JobView> listed) {
            --m_listings;
            take(std::move(listed));
        },
        [this](const QString& message) {
            --m_listings;
            emit failed(message);
        },
        m_spoolThread);
}

void JobModel::poll()
{
    if (m_listings > 0)
        return;
    if (Clock::now() >= m_advanceDue) {
        m_advanceDue = Clock::now() + advancePeriod;
        change([this] { m_jobs.advance(); });
    } else if (hasLiveJobs()) {
        list([this] { return m_jobs.list(); }, std::bind_front(&JobModel::updateLiveJobs, this));
    }
}

/// Listing a thousand ended jobs takes ten milliseconds, so it is left out while no job has come or gone.
void JobModel::updateLiveJobs(std::vector<JobView> live)
{
    const std::ranges::subrange known(m_list.begin(), std::ranges::find_if_not(m_list, isLive));
    if (!std::ranges::equal(live, known, {}, &JobView::id, &JobView::id)) {
        change([] {});
        return;
    }
    std::ranges::move(live, m_list.begin());
    emit dataChanged(index(0, 0), index(static_cast<int>(live.size()) - 1, SectionCount - 1));
    emit refreshed();
}

void JobModel::replace(std::vector<JobView> all)
{
    std::set<JobId> wereLive;
    for (const auto& job : m_list | std::views::take_while(isLive))
        wereLive.insert(job.id());

    if (std::ranges::equal(all, m_list, {}, &JobView::id, &JobView::id)) {
        // Live jobs come first, and the others never change.
        const auto live = static_cast<int>(std::ranges::count_if(m_list, isLive));
        m_list = std::move(all);
        if (live > 0)
            emit dataChanged(index(0, 0), index(live - 1, SectionCount - 1));
    } else {
        beginResetModel();
        m_list = std::move(all);
        endResetModel();
    }
    emit refreshed();
    for (const auto& job : m_list) {
        if (!isLive(job) && wereLive.contains(job.id()))
            emit ended(job);
    }
}

int JobModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_list.size());
}

int JobModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : SectionCount;
}

QVariant JobModel::data(const QModelIndex& index, int role) const
{
    const auto& job = m_list.at(index.row());
    if (role == Qt::DisplayRole)
        return index.column() == ShareSection ? shareText(job) : cellText(job, index.column());
    return role == Qt::ToolTipRole ? plainToolTip(cellToolTip(job, index.column())) : QVariant();
}

QVariant JobModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || role != Qt::DisplayRole)
        return {};
    return QStringList{tr("Id"),      tr("Name"),     tr("State"), tr("Share"),
                       tr("Own cap"), tr("Progress"), tr("Time"),  tr("Protection")}
        .value(section);
}

} // namespace leash::ui
