#include "ui/launch/ProgramDialog.h"

#include "core/base/Text.h"
#include "ui/base/CapField.h"
#include "ui/base/Dialogs.h"
#include "ui/launch/OptionFields.h"

#include <QtWidgets>

namespace leash::ui {

ProgramDialog::ProgramDialog(QWidget* parent)
    : QDialog(parent)
    , m_command(new QLineEdit)
    , m_folder(new QLineEdit(QDir::currentPath()))
    , m_name(new QLineEdit)
    , m_cap(new CapField("program"))
    , m_slice(makeSliceField("programSlice"))
    , m_exact(new QCheckBox(tr("Keep its OpenCL rounding e&xact")))
    , m_guardsBuilds(new QCheckBox(tr("&Try its OpenCL builds in a helper first")))
    , m_strict(new QCheckBox(tr("&Never trust an OpenCL kernel for having been brief")))
    , m_holdsGraphics(new QCheckBox(tr("Also hold back what it &draws with Vulkan")))
    , m_error(new Label({}, Tone::Bad))
{
    setWindowTitle(tr("Run a program under the leash"));
    setMinimumWidth(520);
    m_command->setObjectName("programCommand");
    m_command->setPlaceholderText("python3 train.py --epochs 10");
    m_command->setToolTip(tr("Words are split as by a shell. For pipes or variables, use sh -c '…'."));
    m_folder->setObjectName("programFolder");
    m_name->setObjectName("programName");
    connect(m_command, &QLineEdit::textChanged, this, [this](const QString& text) {
        const JobRequest typed{.program = splitWords(text.toStdString())};
        m_name->setPlaceholderText(qtText(typed.name()));
    });
    m_error->setObjectName("programError");
    m_error->setWordWrap(true);
    m_error->hide();

    auto* browse = m_folder->addAction(style()->standardIcon(QStyle::SP_DirIcon), QLineEdit::TrailingPosition);
    connect(browse, &QAction::triggered, this, [this] { askForFolder(m_folder, tr("Start in")); });
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    buttons->addButton(tr("&Run"), QDialogButtonBox::AcceptRole);
    connect(buttons, &QDialogButtonBox::accepted, this, &ProgramDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &ProgramDialog::reject);

    auto* form = new QFormLayout(this);
    form->addRow(new Label(tr("Any program that computes with OpenCL, Vulkan, CUDA or HIP, as it is."), Tone::Muted));
    form->addRow(tr("&Command"), m_command);
    form->addRow(tr("&Start in"), m_folder);
    form->addRow(tr("Na&me"), m_name);
    form->addRow(tr("Its own ca&p"), m_cap);
    form->addRow(tr("S&lice"), m_slice);
    form->addRow({}, m_holdsGraphics);
    form->addRow({}, m_exact);
    form->addRow({}, m_guardsBuilds);
    form->addRow({}, m_strict);
    form->addRow(m_error);
    form->addRow(buttons);
}

JobRequest ProgramDialog::request() const
{
    JobRequest request{.guardsBuilds = m_guardsBuilds->isChecked(), .holdsGraphics = m_holdsGraphics->isChecked()};
    std::ranges::transform(splitWords(m_command->text().toStdString()), std::back_inserter(request.program),
                           withHomeExpanded);
    if (request.program.empty())
        throw badInput("Type the program to run, and its arguments");
    request.setName(m_name->text().toStdString());
    request.cap = m_cap->cap();
    applySlice(*m_slice, request);
    request.cut.exact = m_exact->isChecked();
    request.cut.strict = m_strict->isChecked();
    request.outFolder = fs::current_path() / withHomeExpanded(m_folder->text().trimmed().toStdString());
    if (!fs::is_directory(request.outFolder))
        throw badInput("{} is not a folder", request.outFolder.string());
    return request;
}

void ProgramDialog::accept()
try {
    emit runRequested(request());
    m_error->hide();
    resetOptions();
    QDialog::accept();
} catch (const std::exception& error) {
    m_error->setText(error.what());
    m_error->show();
}

void ProgramDialog::resetOptions()
{
    m_name->clear();
    m_cap->setCap(Cap::off());
    m_slice->clear();
    for (auto* box : {m_holdsGraphics, m_exact, m_guardsBuilds, m_strict})
        box->setChecked(false);
    m_command->setFocus();
    m_command->selectAll();
}

void ProgramDialog::save(QSettings& settings) const
{
    settings.setValue("program/command", m_command->text());
    settings.setValue("program/folder", m_folder->text());
    settings.setValue("program/guardsBuilds", m_guardsBuilds->isChecked());
    settings.setValue("program/strict", m_strict->isChecked());
    settings.setValue("program/holdsGraphics", m_holdsGraphics->isChecked());
}

void ProgramDialog::restore(const QSettings& settings)
{
    m_command->setText(settings.value("program/command").toString());
    m_folder->setText(settings.value("program/folder", m_folder->text()).toString());
    m_guardsBuilds->setChecked(settings.value("program/guardsBuilds").toBool());
    m_strict->setChecked(settings.value("program/strict").toBool());
    m_holdsGraphics->setChecked(settings.value("program/holdsGraphics").toBool());
}

} // namespace leash::ui
