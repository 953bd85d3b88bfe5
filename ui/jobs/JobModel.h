#pragma once

#include "core/jobs/queue/Jobs.h"
#include "ui/base/Background.h"
#include "ui/base/Theme.h"

#include <QAbstractTableModel>

namespace leash::ui {

/// Why a job's protection stepped down, or why it may round differently: one line for each kernel concerned.
QStringList reasonsOf(const JobView& job);

Tone toneOf(const JobView& job);

/// All of the user's jobs, whoever started them. It keeps itself up to date, and moves the queue on. The spool is
/// another thread's business, since that has locks to wait for and files to sync, so changes show a moment later.
class JobModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Section {
        IdSection,
        NameSection,
        StateSection,
        ShareSection,
        CapSection,
        ProgressSection,
        TimeSection,
        ProtectionSection,
        SectionCount
    };

    explicit JobModel(Board& board);

    /// Running jobs, then the queue in its order, then ended jobs from the newest.
    const std::vector<JobView>& jobs() const { return m_list; }
    std::optional<int> rowOf(JobId id) const;
    const JobView* find(JobId id) const;
    std::vector<const JobView*> runningOn(std::size_t device) const;
    bool hasLiveJobs() const;

    /// Whether all have been asked to pause, and whether all really are paused, which one that is not leashed cannot
    /// be.
    bool areAllPaused() const;
    bool areAllHeld() const;

    fs::path outputOf(JobId id) const { return m_jobs.spool().outputOf(id); }

    void submit(const JobRequest& request);
    void setPaused(JobId id, bool paused);
    void setAllPaused(bool paused);
    void cancel(JobId id);
    void cancelAll();
    void move(JobId id, int places);
    void startNow(JobId id);

    /// For every step of a drag: of those that wait, only the newest is made.
    void setCap(JobId id, Cap cap);
    bool isChangingCaps() const { return m_isChangingCaps; }

    /// From 0 to 1, of the jobs that have any.
    void setShares(std::map<JobId, double> shares);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

signals:
    void refreshed();
    void submitted(int row);
    void ended(const leash::JobView& job);
    void failed(const QString& message);

private:
    /// Does something to the jobs and lists them anew. If either fails, the user is told.
    void change(std::function<void()> action, std::function<void()> then = {});
    void list(std::function<std::vector<JobView>()> work, std::function<void(std::vector<JobView>)> take);
    void applyWantedCaps();
    QString shareText(const JobView& job) const;
    void poll();
    void updateLiveJobs(std::vector<JobView> live);
    void replace(std::vector<JobView> all);

    Jobs m_jobs;
    std::vector<JobView> m_list;
    std::map<JobId, double> m_shares;
    std::map<JobId, Cap> m_wantedCaps;
    bool m_isChangingCaps = false;
    Instant m_advanceDue;
    int m_listings = 0; // under way
    SerialPool m_spoolThread;
};

} // namespace leash::ui
