#pragma once

#include "core/history/sweep/Axis.h"
#include "ui/base/Widgets.h"
#include "ui/jobs/JobModel.h"

#include <QTimer>

class QComboBox;
class QLineEdit;

namespace leash::sweep {
class Sweep;
}

namespace leash::ui {

class SweepPlot;
class SweepRun;
class ToneTable;

/// Runs the launch form's job over a list of values, and plots the GPU time of each. It is empty until it is first
/// shown.
class SweepPage : public QWidget {
    Q_OBJECT

public:
    /// `formRequest` gives the form's job, or nothing while the form has errors.
    SweepPage(JobModel& jobs, std::function<std::optional<JobRequest>()> formRequest);
    ~SweepPage() override;

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    QWidget* makeControls();
    QWidget* makeResults();
    void followForm();
    void setOffers(const QString& job, std::vector<sweep::Offer> offers);
    void suggestValues();
    void checkValues();
    void say(const QString& text, Tone tone);

    /// Calls `use` with the sweep that the form and the fields describe, once its jobs have been checked.
    void withSweep(const std::function<void(sweep::Sweep)>& use);
    void start(sweep::Sweep sweep);
    void showResults();

    JobModel& m_jobs;
    std::function<std::optional<JobRequest>()> m_formRequest;
    QTimer m_formTimer;
    std::optional<std::string> m_formCommand; // for which the offers were read
    std::vector<sweep::Offer> m_offers;
    std::unique_ptr<SweepRun> m_run;

    Label* m_job = nullptr;
    QComboBox* m_axis = nullptr;
    QLineEdit* m_values = nullptr;
    AccentButton* m_start = nullptr;
    QAction* m_cancel = nullptr;
    QAction* m_copyCommand = nullptr;
    QAction* m_copyResults = nullptr;
    Label* m_message = nullptr;
    Label* m_verdict = nullptr;
    SweepPlot* m_plot = nullptr;
    ToneTable* m_table = nullptr;
};

} // namespace leash::ui
