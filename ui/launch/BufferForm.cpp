#include "ui/launch/BufferForm.h"

#include "ui/base/Dialogs.h"
#include "ui/launch/FieldChooser.h"
#include "ui/launch/NotedField.h"
#include "ui/launch/OwnKernels.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

/// One way to fill a buffer.
struct ContentsChoice {
    const char* title;
    std::string_view init;
    std::string_view key; // that says more
    bool givesSize = false;
};

constexpr std::array<ContentsChoice, 6> contentsChoices{{{QT_TR_NOOP("Zeroes")},
                                                         {QT_TR_NOOP("One value"), "", "fill"},
                                                         {QT_TR_NOOP("0, 1, 2…"), "iota"},
                                                         {QT_TR_NOOP("Random"), "random", "seed"},
                                                         {QT_TR_NOOP("A list"), "", "values", true},
                                                         {QT_TR_NOOP("A file"), "", "file", true}}};

constexpr std::array contentsKeys{"fill", "seed", "values", "file"};
constexpr std::array sizeKeys{"count", "shape", "size"};

std::vector<std::string> keysOf(ParameterKind kind)
{
    std::vector<std::string> keys{"init", "fill", "seed", "values", "file", "save", "expect", "tolerance"};
    switch (kind) {
    case ParameterKind::Buffer: keys.insert(keys.end(), {"count", "shape"}); return keys;
    case ParameterKind::Image: keys.insert(keys.end(), {"size", "format"}); return keys;
    case ParameterKind::Local: return {"count"};
    case ParameterKind::Sampler: return {"filter", "address", "normalized"};
    default: return {};
    }
}

/// Within the folder it is named from there, so that the job can be moved, and a sweep can save elsewhere.
QString nameFrom(const fs::path& folder, const fs::path& file)
{
    const auto relative = file.lexically_relative(folder.lexically_normal());
    return qtText((relative.empty() || *relative.begin() == ".." ? file : relative).string());
}

} // namespace

BufferForm::BufferForm(const Field& field, TableText table, std::function<Folders()> folders)
    : m_name(field.key)
    , m_table(std::move(table))
    , m_folders(std::move(folders))
    , m_grid(new QGridLayout(this))
{
    m_grid->setContentsMargins(8, 4, 4, 4);
    m_grid->setVerticalSpacing(0);
    m_grid->setColumnStretch(1, 1);
    if (field.kind == ParameterKind::Sampler) {
        addChoice("filter", {"nearest", "linear"}, "nearest");
        addChoice("address", {"none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat"}, "clamp_to_edge");
        addChoice("normalized", {"false", "true"}, "false");
        return;
    }
    if (field.kind == ParameterKind::Image) {
        addLine("size", tr("width, height"), tr("In pixels. A PNG file gives its own."));
        addChoice("format", {"float", "int", "uint", "unorm8"}, "float");
    } else {
        addLine("count", tr("elements"), tr("A number or a formula. A shape, a list or a file gives its own."));
    }
    if (field.kind == ParameterKind::Local)
        return;
    if (field.kind == ParameterKind::Buffer)
        addLine("shape", tr("rows, columns"), tr("For a picture or a table. It can be left empty."));
    addContents();
    addLine("save", tr("not saved"), tr("A .npy, .csv or .png file, or raw bytes under any other name"));
    addLine("expect", tr("not checked"), tr("A number for every element, a list of the first ones, or a file"));
    addLine("tolerance", "0", tr("How far a result may be from what is expected"));
    showRows();
}

bool BufferForm::canEdit(ParameterKind kind, const TableText& table)
{
    const auto keys = keysOf(kind);
    return !keys.empty()
        && std::ranges::all_of(table.keys(), [&](const auto& key) { return std::ranges::count(keys, key.first) > 0; });
}

void BufferForm::addRow(const std::string& key, const QString& title, QWidget* editor, QWidget* button)
{
    editor->setObjectName(qtText(m_name + '.' + key));
    editor->setAccessibleName(qtText(m_name) + ": " + title);
    auto* field = new NotedField(editor, button);
    auto* label = new Label(title, Tone::Muted);
    field->level(*label);
    m_grid->addWidget(label, static_cast<int>(m_rows.size()), 0, Qt::AlignTop);
    m_grid->addWidget(field, static_cast<int>(m_rows.size()), 1);
    m_rows[key] = {label, field};
    m_tabOrder.append(editor);
    if (button)
        m_tabOrder.append(button);
}

void BufferForm::addLine(const std::string& key, const QString& placeholder, const QString& help)
{
    auto* line = new QLineEdit;
    line->setMaxLength(std::numeric_limits<int>::max());
    line->setText(qtText(m_table.typed(key)));
    line->setCursorPosition(0);
    line->setPlaceholderText(placeholder);
    line->setToolTip(help);
    const auto title = key == "fill" ? tr("Value")
        : key == "values"            ? tr("List")
        : key == "file"              ? tr("File")
                                     : qtText(titleOfPart(key));
    addRow(key, title, line, key == "file" || key == "save" || key == "expect" ? makeBrowser(key, line) : nullptr);
    connect(line, &QLineEdit::textChanged, this, [this, key](const QString& text) {
        // Without its key, a buffer whose file has yet to be chosen would run as zeroes.
        if (text.trimmed().isEmpty() && key != "fill" && key != "values" && key != "file")
            m_table.remove(key);
        else
            m_table.set(key, text.toStdString());
        showRows();
        emit edited(m_table);
    });
}

void BufferForm::addChoice(const std::string& key, const QStringList& choices, const QString& usual)
{
    auto* chooser = new FieldChooser;
    chooser->addItems(choices);
    chooser->setCurrentIndex(chooser->findText(m_table.has(key) ? qtText(m_table.typed(key)) : usual));
    addRow(key, qtText(titleOfPart(key)), chooser);
    connect(chooser, &QComboBox::currentTextChanged, this, [this, key](const QString& text) {
        m_table.set(key, text.toStdString());
        emit edited(m_table);
    });
}

void BufferForm::addContents()
{
    m_contents = new FieldChooser;
    for (const auto& [title, init, key, givesSize] : contentsChoices) {
        m_contents->addItem(tr(title));
        if (init.empty() ? m_table.has(std::string(key)) : m_table.typed("init") == init)
            m_contents->setCurrentIndex(m_contents->count() - 1);
    }
    addRow("init", tr("Contents"), m_contents);
    addLine("fill", tr("a number or a formula"), tr("For every element"));
    addLine("seed", "0", tr("The same seed gives the same numbers"));
    addLine("values", "1, 2, 3", tr("Every number of the buffer, with commas between them"));
    addLine("file", tr(".npy, .csv, .png or raw"), tr("Read when the job starts"));
    connect(m_contents, &QComboBox::currentIndexChanged, this, &BufferForm::chooseContents);
}

QWidget* BufferForm::makeBrowser(const std::string& key, QLineEdit* line)
{
    auto* button = new QToolButton;
    button->setObjectName(qtText(m_name + '.' + key + " browse"));
    button->setText("…");
    button->setAccessibleName(tr("Choose the file"));
    connect(button, &QToolButton::clicked, this, [this, line, isSaved = key == "save"] {
        const auto folder = isSaved ? m_folders().saved : m_folders().read;
        const auto named = folder / line->text().trimmed().toStdString();
        const auto start = ownKernels::usualFolder(named);
        const auto take = [line, folder](const fs::path& file) { line->setText(nameFrom(folder, file)); };
        if (isSaved)
            askWhereToSave(
                this, tr("Save %1 as").arg(qtText(m_name)),
                start / (named.has_filename() ? named.filename() : fs::path(m_name)),
                {tr("NumPy array (*.npy)"), tr("CSV (*.csv)"), tr("Picture (*.png)"), tr("Raw bytes (*.bin)")}, take);
        else
            askWhatToOpen(this, tr("Choose a file for %1").arg(qtText(m_name)), start,
                          tr("Data (*.npy *.csv *.png *.bin);;All files (*)"), take);
    });
    return button;
}

void BufferForm::chooseContents()
{
    const auto& choice = contentsChoices.at(m_contents->currentIndex());
    const auto lineOf = [this](const std::string& key) { return static_cast<QLineEdit*>(&fieldFor(key)->editor()); };
    m_table.remove("init");
    if (!choice.init.empty())
        m_table.set("init", choice.init);
    for (const std::string key : contentsKeys) {
        m_table.remove(key);
        if (const auto text = lineOf(key)->text().trimmed(); key == choice.key && (key != "seed" || !text.isEmpty()))
            m_table.set(key, text.toStdString());
    }
    for (const std::string key : sizeKeys) {
        if (choice.givesSize && m_table.has(key) && (key != "size" || choice.key == "file")) {
            m_setAside.set(key, m_table.typed(key));
            lineOf(key)->clear();
        } else if (!choice.givesSize && m_setAside.has(key)) {
            if (!m_table.has(key))
                lineOf(key)->setText(qtText(m_setAside.typed(key)));
            m_setAside.remove(key);
        }
    }
    showRows();
    emit edited(m_table);
}

/// A row that does not apply stays while it has something to correct.
void BufferForm::showRows()
{
    if (!m_contents)
        return;
    const auto showIf = [this](const std::string& key, bool applies) {
        const auto [title, field] = m_rows.at(key);
        for (auto* widget : QWidgetList{title, field})
            widget->setVisible(applies || m_table.has(key));
    };
    for (const auto* key : contentsKeys)
        showIf(key, key == contentsChoices.at(m_contents->currentIndex()).key);
    showIf("tolerance", m_table.has("expect"));
}

bool BufferForm::display(const Review& review)
{
    const auto* fault = review.faultOf(m_name);
    for (const auto& [key, row] : m_rows) {
        if (fault && fault->part == key)
            row.second->showFault(fault->text);
        else
            row.second->showValue(review.valueOf(m_name, key));
    }
    return fault && fieldFor(fault->part);
}

NotedField* BufferForm::fieldFor(const std::string& key) const
{
    const auto row = m_rows.find(key);
    return row == m_rows.end() ? nullptr : row->second.second;
}

void BufferForm::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(colorOf(Tone::Border, palette()));
    painter.setBrush(tintOf(colorOf(Tone::Text, palette()), 0.035, palette()));
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5);
}

} // namespace leash::ui
