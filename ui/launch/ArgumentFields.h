#pragma once

#include "ui/launch/BufferForm.h"

#include <set>

namespace leash::ui {

/// The part of the launch form that is made from a draft. Each editor's objectName is its field's key. That of a buffer
/// is a button, which unfolds a BufferForm.
class ArgumentFields : public QWidget {
    Q_OBJECT

public:
    explicit ArgumentFields(std::function<BufferForm::Folders()> folders);

    const JobDraft& draft() const { return m_draft; }
    const JobDraft::Edits& edits() const { return m_edits; }
    void setDraft(JobDraft draft, JobDraft::Edits edits);

    void display(Review review);

    /// Puts the cursor where the fault is.
    void goTo(const FieldFault& fault);

    QWidgetList tabOrder() const;

signals:
    void rebuilt();
    void edited();
    void kernelChosen(const std::string& name);

    /// This part should be scrolled into view.
    void needsRoom(QWidget* part);

private:
    struct Row {
        Field field;
        NotedField* editor = nullptr;
        BufferForm* form = nullptr; // once it has been unfolded
    };

    void rebuild();
    QWidget* makeKernelChooser();
    QWidget* makeLine(const Field& field);
    QWidget* makeSummary(const Field& field);
    void addRow(const Field& field, QWidget* editor);
    void unfold(const std::string& key, bool isOpen);
    std::optional<TableText> tableOf(const Field& field) const;
    void setEdit(const std::string& key, const std::optional<std::string>& text);
    void showReview();

    std::function<BufferForm::Folders()> m_folders;
    JobDraft m_draft;
    JobDraft::Edits m_edits;
    Review m_review;
    QGridLayout* m_grid;
    std::vector<Row> m_rows;
    std::set<std::string> m_unfolded;
};

} // namespace leash::ui
