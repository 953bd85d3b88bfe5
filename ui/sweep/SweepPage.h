#pragma once

#include "core/history/sweep/Offers.h"
#include "ui/base/Widgets.h"
#include "ui/jobs/JobModel.h"

#include <QTimer>

class QComboBox;
class QLineEdit;
class QSpinBox;

namespace leash::sweep {
class Sweep;
struct Point;
} // namespace leash::sweep

namespace leash::ui {

class LaunchForm;
class SweepResults;
class SweepRun;

/// Runs the launch form's job over a list of values, and plots the GPU time of each. It is empty until it is first
/// shown.
class SweepPage : public QWidget {
    Q_OBJECT

public:
    SweepPage(JobModel& jobs, LaunchForm& form);
    ~SweepPage() override;

signals:
    void buffersWanted(const leash::JobView& job);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    QWidget* makeControls();
    void followForm();
    void setOffers(const QString& job, std::vector<sweep::Offer> offers);
    void suggestValues();
    void checkValues();
    void say(const QString& text, Tone tone);

    /// Calls `act` with the sweep that the form and the fields describe, once its jobs have been checked.
    void withSweep(const std::function<void(sweep::Sweep)>& act);
    void start(sweep::Sweep sweep);
    void showResults();
    void use(const sweep::Point& point);

    JobModel& m_jobs;
    LaunchForm& m_form;
    QTimer m_formTimer;
    std::optional<std::string> m_formCommand; // for which the offers were read
    std::vector<sweep::Offer> m_offers;
    std::unique_ptr<SweepRun> m_run;

    Label* m_job = nullptr;
    QComboBox* m_axis = nullptr;
    QLineEdit* m_values = nullptr;
    QSpinBox* m_runs = nullptr;
    AccentButton* m_start = nullptr;
    QAction* m_cancel = nullptr;
    QAction* m_copyCommand = nullptr;
    Label* m_message = nullptr;
    SweepResults* m_results = nullptr;
};

} // namespace leash::ui
