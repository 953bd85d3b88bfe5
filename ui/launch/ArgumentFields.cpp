#include "ui/launch/ArgumentFields.h"

#include "ui/launch/FieldChooser.h"
#include "ui/launch/NotedField.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

/// Looks like a combo box, since it too opens to show more.
class SummaryButton : public QAbstractButton {
public:
    SummaryButton()
    {
        setCheckable(true);
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        setAttribute(Qt::WA_Hover);
    }

    void setSummary(const QString& summary)
    {
        m_summary = summary;
        setText(QString(summary).replace('&', "&&"));
        setToolTip(plainToolTip(summary));
    }

    QSize sizeHint() const override
    {
        const auto look = option();
        return style()->sizeFromContents(QStyle::CT_ComboBox, &look, {0, fontMetrics().height() + 2}, this);
    }

protected:
    void paintEvent(QPaintEvent*) override
    {
        QStylePainter painter(this);
        auto look = option();
        const auto room = style()->subControlRect(QStyle::CC_ComboBox, &look, QStyle::SC_ComboBoxEditField, this);
        look.currentText = fontMetrics().elidedText(m_summary, Qt::ElideRight, room.width() - 4);
        painter.drawComplexControl(QStyle::CC_ComboBox, look);
        painter.drawControl(QStyle::CE_ComboBoxLabel, look);
    }

private:
    QStyleOptionComboBox option() const
    {
        QStyleOptionComboBox look;
        look.initFrom(this);
        look.state.setFlag(QStyle::State_On, isChecked());
        return look;
    }

    QString m_summary;
};

void markEdited(QWidget& editor, bool isEdited)
{
    editor.setFont(scaledFont(1, isEdited ? QFont::DemiBold : QFont::Normal));
}

} // namespace

ArgumentFields::ArgumentFields(std::function<BufferForm::Folders()> folders)
    : m_folders(std::move(folders))
    , m_grid(new QGridLayout(this))
{
    m_grid->setContentsMargins({});
    m_grid->setVerticalSpacing(1);
    m_grid->setColumnStretch(1, 1);
}

void ArgumentFields::setDraft(JobDraft draft, JobDraft::Edits edits)
{
    // A kernel that is half typed has no signature, and its fields should not come and go meanwhile.
    if (draft.job && !draft.errors.empty() && draft.signatures.empty())
        draft.signatures = m_draft.signatures;
    if (!draft.job)
        m_review = {};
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
    const auto focusedName = isAncestorOf(focus) ? focus->objectName() : QString();
    m_rows.clear();
    qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));

    if (m_draft.kernels().size() > 1)
        addRow({JobDraft::kernelKey}, makeKernelChooser());
    for (const auto& field : m_draft.fields(m_edits)) {
        auto* summary = tableOf(field) ? makeSummary(field) : nullptr;
        addRow(field, summary ? summary : makeLine(field));
        if (summary && m_unfolded.contains(field.key))
            static_cast<QAbstractButton*>(summary)->setChecked(true);
    }
    for (auto* editor : tabOrder()) {
        if (editor->objectName() == focusedName)
            editor->setFocus();
    }
    showReview();
    emit rebuilt();
}

QWidget* ArgumentFields::makeKernelChooser()
{
    auto* chooser = new FieldChooser;
    for (const auto& name : m_draft.kernels())
        chooser->addItem(qtText(name));
    chooser->setCurrentText(qtText(m_draft.kernel(m_edits).value_or("")));
    // Later, since the chooser that is calling will be deleted.
    connect(
        chooser, &QComboBox::currentTextChanged, this,
        [this](const QString& name) { emit kernelChosen(name.toStdString()); }, Qt::QueuedConnection);
    return chooser;
}

QWidget* ArgumentFields::makeLine(const Field& field)
{
    const auto original = qtText(field.text);
    const auto edit = m_edits.find(field.key);
    auto* line = new QLineEdit;
    line->setMaxLength(std::numeric_limits<int>::max());
    line->setText(edit == m_edits.end() ? original : qtText(edit->second));
    line->setPlaceholderText(field.key == JobDraft::localKey ? tr("automatic") : original);
    line->setToolTip(plainToolTip(original));
    line->setCursorPosition(0);
    markEdited(*line, line->text() != original);
    connect(line, &QLineEdit::textChanged, this, [this, line, original, key = field.key](const QString& text) {
        markEdited(*line, text != original);
        setEdit(key, text == original ? std::nullopt : std::optional(text.toStdString()));
    });
    return line;
}

QWidget* ArgumentFields::makeSummary(const Field& field)
{
    auto* summary = new SummaryButton;
    summary->setSummary(qtText(tableOf(field).value().summary()));
    markEdited(*summary, tableOf(field) != TableText::read(field.text));
    connect(summary, &QAbstractButton::toggled, this, std::bind_front(&ArgumentFields::unfold, this, field.key));
    return summary;
}

/// Nothing if a BufferForm could not show all that the field says, which is then left as text to be corrected.
std::optional<TableText> ArgumentFields::tableOf(const Field& field) const
{
    const auto edit = m_edits.find(field.key);
    auto table = TableText::read(edit == m_edits.end() || edit->second.empty() ? field.text : edit->second);
    return table && BufferForm::canEdit(field.kind, *table) ? std::move(table) : std::nullopt;
}

void ArgumentFields::addRow(const Field& field, QWidget* editor)
{
    const auto name = field.key == JobDraft::kernelKey ? tr("&Kernel")
        : field.key == JobDraft::globalKey             ? tr("&Global size")
        : field.key == JobDraft::localKey              ? tr("&Local size")
        : field.key == JobDraft::offsetKey             ? tr("Offset")
                                                       : qtText(field.key).replace('&', "&&");
    const auto type = qtText(field.type);
    const int widest = fontMetrics().horizontalAdvance('0') * 13;
    auto* nameLabel = new Label(fontMetrics().elidedText(name, Qt::ElideRight, widest, Qt::TextShowMnemonic));
    nameLabel->setBuddy(editor);
    auto* typeLabel = new Label(fontMetrics().elidedText(type, Qt::ElideMiddle, widest), Tone::Muted);
    typeLabel->setFont(scaledFont(0.88));
    const auto fullName = QString(name + ' ' + type).remove('&').trimmed();
    editor->setObjectName(qtText(field.key));
    editor->setAccessibleName(fullName);

    auto* noted = new NotedField(editor);
    auto* caption = new QWidget;
    caption->setToolTip(plainToolTip(fullName));
    noted->level(*caption);
    auto* row = new QHBoxLayout(caption);
    row->setContentsMargins({});
    row->setSpacing(5);
    row->addWidget(nameLabel);
    row->addWidget(typeLabel, 1);
    // Every other row of the grid is for a BufferForm.
    m_grid->addWidget(caption, 2 * static_cast<int>(m_rows.size()), 0, Qt::AlignTop);
    m_grid->addWidget(noted, 2 * static_cast<int>(m_rows.size()), 1);
    m_rows.push_back({field, noted});
    // A layout would show them later, and until then the keyboard could not reach them.
    caption->show();
    noted->show();
}

void ArgumentFields::unfold(const std::string& key, bool isOpen)
{
    const auto row = std::ranges::find(m_rows, key, [](const Row& each) { return each.field.key; });
    if (!row->form) {
        row->form = new BufferForm(row->field, tableOf(row->field).value(), m_folders);
        m_grid->addWidget(row->form, 2 * static_cast<int>(row - m_rows.begin()) + 1, 0, 1, 2);
        connect(row->form, &BufferForm::edited, this,
                [this, field = row->field,
                 summary = static_cast<SummaryButton*>(&row->editor->editor())](const TableText& table) {
                    const bool isEdited = table != TableText::read(field.text);
                    summary->setSummary(qtText(table.summary()));
                    markEdited(*summary, isEdited);
                    setEdit(field.key, isEdited ? std::optional(table.text()) : std::nullopt);
                });
        emit rebuilt();
    }
    if (isOpen)
        m_unfolded.insert(key);
    else
        m_unfolded.erase(key);
    row->form->setVisible(isOpen);
    showReview();
    if (isOpen && row->editor->editor().hasFocus())
        emit needsRoom(row->form);
}

void ArgumentFields::setEdit(const std::string& key, const std::optional<std::string>& text)
{
    if (text)
        m_edits[key] = *text;
    else
        m_edits.erase(key);
    emit edited();
}

void ArgumentFields::display(Review review)
{
    m_review = std::move(review);
    showReview();
}

void ArgumentFields::showReview()
{
    for (const auto& [field, editor, form] : m_rows) {
        const bool isMemory = field.kind == ParameterKind::Buffer || field.kind == ParameterKind::Image;
        const bool isShownInForm = form && !form->isHidden() && form->display(m_review);
        if (const auto* fault = m_review.faultOf(field.key); fault && !isShownInForm)
            editor->showFault((fault->part.empty() ? "" : titleOfPart(fault->part) + ": ") + fault->text);
        else if (isMemory && m_review.valueOf(field.key).empty())
            editor->showValue("…");
        else
            editor->showValue(m_review.valueOf(field.key));
    }
}

void ArgumentFields::goTo(const FieldFault& fault)
{
    const auto row = std::ranges::find(m_rows, fault.key, [](const Row& each) { return each.field.key; });
    if (row == m_rows.end())
        return;
    if (auto* summary = qobject_cast<QAbstractButton*>(&row->editor->editor()))
        summary->setChecked(true);
    auto* part = row->form ? row->form->fieldFor(fault.part) : nullptr;
    auto* field = part ? part : row->editor;
    field->setFocus();
    emit needsRoom(field);
}

QWidgetList ArgumentFields::tabOrder() const
{
    QWidgetList order;
    for (const auto& [field, editor, form] : m_rows)
        order << &editor->editor() << (form ? form->tabOrder() : QWidgetList());
    return order;
}

} // namespace leash::ui
