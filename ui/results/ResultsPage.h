#pragma once

#include "core/jobs/results/KeptResults.h"
#include "ui/base/Background.h"
#include "ui/base/Widgets.h"
#include "ui/jobs/JobModel.h"

class QStackedWidget;

namespace leash::ui {

class BufferList;
class BufferViews;
class Notice;
class OutputView;

/// What came out of the selected job. While the same job is run again, the earlier results stay in view.
class ResultsPage : public Tile {
    Q_OBJECT

public:
    explicit ResultsPage(const JobModel& jobs);

    void display(const JobView* job);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void layOut();
    void showJob();
    void showResults(const JobView& job, std::optional<std::vector<KeptBuffer>> buffers);
    void showMessage(const QString& text, Tone tone = Tone::Muted);
    void showChosen();
    const KeptBuffer* chosenBuffer() const;
    void chooseFile();
    void saveTo(const fs::path& path);

    const JobModel& m_jobs;
    std::optional<JobView> m_selected;
    std::optional<JobRecord> m_shown;
    std::vector<KeptBuffer> m_buffers;
    std::string m_chosenName;
    NewestWork m_loading;

    QStackedWidget* m_states;
    QStackedWidget* m_content;
    Label* m_message;
    Label* m_title;
    Label* m_newer;
    BufferList* m_list;
    BufferViews* m_views;
    OutputView* m_output;
    Notice* m_notice;
    QAction* m_save;
};

} // namespace leash::ui
