#pragma once

#include "ui/launch/JobDraft.h"

#include <QWidget>

class QGridLayout;

namespace leash::ui {

/// The part of the launch form that is made from a draft. Each editor's objectName is its field's key.
class ArgumentFields : public QWidget {
    Q_OBJECT

public:
    ArgumentFields();

    const JobDraft& draft() const { return m_draft; }
    const JobDraft::Edits& edits() const { return m_edits; }
    void setDraft(JobDraft draft, JobDraft::Edits edits);

    const QWidgetList& tabOrder() const { return m_editors; }

signals:
    void rebuilt();
    void edited();

private:
    void rebuild();
    void addKernelChooser();
    void addField(const Field& field);
    void addRow(const QString& name, const QString& type, QWidget* editor);

    JobDraft m_draft;
    JobDraft::Edits m_edits;
    QGridLayout* m_grid;
    QWidgetList m_editors;
};

} // namespace leash::ui
