#pragma once

#include "core/base/Files.h"
#include "core/base/Time.h"

#include <fmt/format.h>

#include <fstream>

namespace leash::ui {

/// An invented amdgpu card under the folders "sys" and "proc", with no sensor until one is set.
class StandInCard {
public:
    StandInCard(int number, const std::string& name)
        : m_pci(fmt::format("0000:0{}:00.0", number + 1))
        , m_device(fmt::format("sys/class/drm/card{}/device", number))
    {
        put(m_device / "uevent", "DRIVER=amdgpu\nPCI_SLOT_NAME=" + m_pci);
        put(m_device / "product_name", name);
    }

    const std::string& key() const { return m_pci; }

    /// Gives it every sensor, at values that go with this load.
    void setLoad(int percent) const
    {
        const auto hwmon = m_device / "hwmon/hwmon1";
        for (const auto& [file, value] : std::initializer_list<std::pair<fs::path, long>>{
                 {m_device / "gpu_busy_percent", percent},
                 {m_device / "mem_busy_percent", percent / 3},
                 {m_device / "mem_info_vram_used", (4L << 30) + (percent << 20)},
                 {m_device / "mem_info_vram_total", 16L << 30},
                 {m_device / "mem_info_gtt_used", 1L << 30},
                 {m_device / "mem_info_gtt_total", 8L << 30},
                 {hwmon / "temp1_input", (40 + percent / 5) * 1000},
                 {hwmon / "temp2_input", (45 + percent / 3) * 1000},
                 {hwmon / "temp3_input", (50 + percent / 4) * 1000},
                 {hwmon / "power1_average", (20 + 2 * percent) * 1'000'000L},
                 {hwmon / "power1_cap", 250'000'000},
                 {hwmon / "freq1_input", (500 + 20 * percent) * 1'000'000L},
                 {hwmon / "freq2_input", 1'000'000'000},
                 {hwmon / "fan1_input", 600 + 10 * percent}})
            put(file, std::to_string(value));
        for (const auto& [file, label] :
             {std::pair{"temp1_label", "edge"}, {"temp2_label", "junction"}, {"temp3_label", "mem"}})
            put(hwmon / file, label);
    }

    void set(const fs::path& file, const std::string& text) const { put(m_device / file, text); }

    void setProcess(int pid, const std::string& name, int mebibytes, Duration busy = {}) const
    {
        const auto folder = fs::path("proc") / std::to_string(pid);
        put(folder / "comm", name);
        put(folder / "fdinfo/3",
            fmt::format("drm-client-id:\t{}\ndrm-pdev:\t{}\ndrm-memory-vram:\t{} MiB\ndrm-engine-gfx:\t{} ns\n", pid,
                        m_pci, mebibytes, busy.count()));
        if (fs::create_directory(folder / "fd"))
            fs::create_symlink("/dev/dri/card0", folder / "fd/3");
    }

private:
    /// Whole, since the window may be reading it, and without the wait for the disk that replaceFile has.
    static void put(const fs::path& file, const std::string& text)
    {
        fs::create_directories(file.parent_path());
        std::ofstream("next") << text;
        fs::rename("next", file);
    }

    std::string m_pci;
    fs::path m_device;
};

} // namespace leash::ui
