#pragma once

#include "core/history/store/Recording.h"
#include "ui/base/Widgets.h"
#include "ui/jobs/JobModel.h"

class QStackedWidget;

namespace leash::ui {

class ComparisonView;
class HistoryBrowser;
class RecordedGraphs;

/// Past jobs: a list, and in its place the graphs of one or a comparison of two. It is empty until it is first shown.
class HistoryPage : public QWidget {
    Q_OBJECT

public:
    explicit HistoryPage(JobModel& jobs);

signals:
    /// Always for a job file. If the job's source has changed since, the request is for a copy of it as it was.
    void openRequested(const leash::JobRequest& request);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void layOut();
    QWidget* makeHeader();
    void reloadIfJobsEnded();
    void showGraphs(const history::PastJob& job);
    void showComparison(const history::PastJob& before, const history::PastJob& after);
    void reopen(const history::PastJob& job);
    void runAgain(const history::PastJob& job);
    void turnTo(QWidget* view, const QString& title = {}, Tone tone = Tone::Text, const QString& remark = {});
    void say(const QString& text, Tone tone);
    void showFailure(const QString& message) { say(message, Tone::Bad); }

    JobModel& m_jobs;
    std::uint64_t m_endedIds = 0; // their sum, which changes whenever one more has ended
    Label* m_notice = nullptr;    // about the history itself
    Label* m_message = nullptr;   // about what the user last did
    QWidget* m_header = nullptr;
    Label* m_title = nullptr;
    Label* m_remark = nullptr;
    QStackedWidget* m_views = nullptr;
    HistoryBrowser* m_browser = nullptr;
    RecordedGraphs* m_graphs = nullptr;
    ComparisonView* m_comparison = nullptr;
};

} // namespace leash::ui
