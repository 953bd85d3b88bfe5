#pragma once

#include "core/jobs/queue/JobRequest.h"

#include <QWidget>

class QCheckBox;
class QLineEdit;
class QSettings;
class QSpinBox;
class QToolButton;

namespace leash::ui {

/// How a job is run, as opposed to what it computes. It is folded away until it is wanted.
class OptionFields : public QWidget {
    Q_OBJECT

public:
    OptionFields();

    /// Throws if a field cannot be read.
    void applyTo(JobRequest& request) const;
    void takeFrom(const JobRequest& request);

    /// They belong to one kernel, and would change another unseen.
    void forgetDefines();

    void save(QSettings& settings) const;
    void restore(const QSettings& settings);

    /// Leave to run an unsafe kernel is given for one job file, and is never remembered.
    void withdrawForce();

    QWidgetList tabOrder() const;

private:
    QToolButton* m_toggle;
    QSpinBox* m_cap;
    QCheckBox* m_autoCap;
    QLineEdit* m_slice;
    QLineEdit* m_defines;
    QLineEdit* m_folder;
    QToolButton* m_browse;
    QCheckBox* m_exact;
    QCheckBox* m_force;
};

} // namespace leash::ui
