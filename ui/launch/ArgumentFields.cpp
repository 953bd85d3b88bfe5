#include "ui/launch/ArgumentFields.h"

#include "ui/base/Widgets.h"

#include <QtWidgets>

namespace leash::ui {

ArgumentFields::ArgumentFields()
    : m_grid(new QGridLayout(this))
{
    m_grid->setContentsMargins({});
    m_grid->setVerticalSpacing(5);
    m_grid->setColumnStretch(1, 1);
}

void ArgumentFields::setDraft(JobDraft draft, JobDraft::Edits edits)
{
    // A kernel that is half typed has no signature, and its fields should not come and go meanwhile.
    if (draft.job && !draft.errors.empty() && draft.signatures.empty())
        draft.signatures = m_draft.signatures;
    const bool looksTheSame =
        edits == m_edits && draft.kernels() == m_draft.kernels() && draft.fields(edits) == m_draft.fields(edits);
    m_draft = std::move(draft);
    m_edits = std::move(edits);
    if (!looksTheSame)
        rebuild();
}

void ArgumentFields::rebuild()
{
    const auto* focus = QApplication::focusWidget();
    const auto focusedKey = isAncestorOf(focus) ? focus->objectName() : QString();
    m_editors.clear();
    qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));

    if (m_draft.kernels().size() > 1)
        addKernelChooser();
    for (const auto& field : m_draft.fields(m_edits))
        addField(field);
    for (auto* editor : std::as_const(m_editors)) {
        if (editor->objectName() == focusedKey)
            editor->setFocus();
    }
    emit rebuilt();
}

void ArgumentFields::addKernelChooser()
{
    auto* chooser = new QComboBox;
    chooser->setObjectName(JobDraft::kernelKey);
    chooser->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    for (const auto& name : m_draft.kernels())
        chooser->addItem(qtText(name));
    chooser->setCurrentText(qtText(m_draft.kernel(m_edits).value_or("")));
    addRow(tr("&Kernel"), {}, chooser);

    connect(chooser, &QComboBox::currentTextChanged, this, [this](const QString& name) {
        m_edits[JobDraft::kernelKey] = name.toStdString();
        // Later, since it deletes the chooser that is calling.
        QTimer::singleShot(0, this, &ArgumentFields::rebuild);
        emit edited();
    });
}

void ArgumentFields::addField(const Field& field)
{
    const bool isGlobal = field.key == JobDraft::globalKey;
    const bool isLocal = field.key == JobDraft::localKey;
    const auto edit = m_edits.find(field.key);
    auto* editor = new QLineEdit;
    editor->setObjectName(qtText(field.key));
    editor->setMaxLength(std::numeric_limits<int>::max());
    editor->setText(qtText(edit == m_edits.end() ? field.text : edit->second));
    editor->setPlaceholderText(isLocal ? tr("automatic") : qtText(field.text));
    editor->setToolTip(plainToolTip(qtText(field.text)));
    editor->setCursorPosition(0);
    addRow(isGlobal      ? tr("&Global size")
               : isLocal ? tr("&Local size")
                         : qtText(field.key).replace('&', "&&"),
           qtText(field.type), editor);

    const auto markEdit = [editor, original = qtText(field.text)] {
        editor->setFont(scaledFont(1, editor->text() == original ? QFont::Normal : QFont::DemiBold));
    };
    markEdit();
    connect(editor, &QLineEdit::textChanged, this, [this, field, markEdit](const QString& text) {
        if (text == qtText(field.text))
            m_edits.erase(field.key);
        else
            m_edits[field.key] = text.toStdString();
        markEdit();
        emit edited();
    });
}

void ArgumentFields::addRow(const QString& name, const QString& type, QWidget* editor)
{
    const int widest = fontMetrics().horizontalAdvance('0') * 13;
    auto* nameLabel = new Label(fontMetrics().elidedText(name, Qt::ElideRight, widest, Qt::TextShowMnemonic));
    nameLabel->setBuddy(editor);
    auto* typeLabel = new Label(fontMetrics().elidedText(type, Qt::ElideMiddle, widest), Tone::Muted);
    typeLabel->setFont(scaledFont(0.88));
    const auto fullName = QString(name + ' ' + type).remove('&').trimmed();
    editor->setAccessibleName(fullName);

    auto* caption = new QWidget;
    caption->setToolTip(plainToolTip(fullName));
    auto* row = new QHBoxLayout(caption);
    row->setContentsMargins({});
    row->setSpacing(5);
    row->addWidget(nameLabel);
    row->addWidget(typeLabel, 1);
    m_grid->addWidget(caption, static_cast<int>(m_editors.size()), 0);
    m_grid->addWidget(editor, static_cast<int>(m_editors.size()), 1);
    m_editors.append(editor);
    // A layout would show them later, and until then the keyboard could not reach them.
    caption->show();
    editor->show();
}

} // namespace leash::ui
