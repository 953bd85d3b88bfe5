#pragma once

#include "core/jobs/queue/JobRequest.h"

#include <QWidget>

class QCheckBox;
class QLineEdit;
class QSettings;
class QToolButton;

namespace leash::ui {

class CapField;

QLineEdit* makeSliceField(const char* name);

/// Throws if the field cannot be read.
void applySlice(const QLineEdit& field, JobRequest& request);

/// How a job is run, as opposed to what it computes. It is folded away until it is wanted, and then names those
/// that are set.
class OptionFields : public QWidget {
    Q_OBJECT

public:
    OptionFields();

    /// Throws if a field cannot be read.
    void applyTo(JobRequest& request) const;
    void takeFrom(const JobRequest& request);

    /// They belong to one job, and would change another unseen.
    void reset();

    /// For when they have been written into a job file.
    void forgetDefines();

    void save(QSettings& settings) const;
    void restore(const QSettings& settings);

    /// Leave to run an unsafe kernel is given for one job file, and is never remembered.
    void withdrawForce();

    QWidgetList tabOrder() const;

private:
    void showHeading();

    QToolButton* m_toggle;
    QLineEdit* m_name;
    CapField* m_cap;
    QLineEdit* m_slice;
    QLineEdit* m_defines;
    QLineEdit* m_folder;
    QToolButton* m_browse;
    QCheckBox* m_exact;
    QCheckBox* m_force;
};

} // namespace leash::ui
