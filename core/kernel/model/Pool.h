#pragma once

#include <cstdint>

/// The contract between a resumable twin and the host.
///
/// A dispatch is a row of slots, one work-group each. The first slots resume the groups that the previous dispatch
/// left unfinished and the others start new ones, so the device stays full without waiting for the host.
///
/// A GPU is half idle while a dispatch's last groups end. So over the last slots, as many as the taper says, fuel falls
/// to an eighth, and those groups end together with the others. They come first in the next dispatch.
///
/// After the kernel's own arguments come: the launch's number of groups and its offset (ulong4 each); the control
/// buffer; the state buffer; a Round; the taper (uint); a Tariff for each class of loop; and the bytes of each local
/// argument (uint).
namespace leash::pool {

/// What a work-item has to spend in one dispatch.
constexpr std::uint32_t fuel = 1U << 30;

/// Loop number n belongs to class n modulo this.
constexpr std::uint32_t loopClasses = 16;

/// Saved words are interleaved between this many work-items, so that neighbours touch neighbouring memory.
constexpr std::uint32_t lanes = 32;

/// One group in this many reports more than that it ran dry.
constexpr std::uint32_t sampling = 16;

/// What a whole group adds to Tally::progress.
constexpr std::uint32_t progressUnit = 1024;

struct Round {
    std::uint32_t number = 0; // counts up from 1 for as long as the buffers last
    std::uint32_t width = 0;  // no group starts in a slot from this one on
    std::uint32_t capacity = 0;
    std::uint32_t opensLaunch = 0;
};

struct Tariff {
    std::uint32_t price = 0;      // fuel for one iteration
    std::uint32_t reciprocal = 0; // (2^32 - 1) / price, which spares the device a division
};

/// What one dispatch did. The control buffer starts with three, used in turn, each in a cache line of its own.
struct Tally {
    std::uint64_t started = 0;   // groups of the launch, up to and including this dispatch
    std::uint32_t active = 0;    // groups that ran
    std::uint32_t suspended = 0; // groups that ran dry
    std::uint32_t dryClasses = 0;
    std::uint32_t dryLoop = 0;    // one of the loops in which a group ran dry
    std::uint32_t progress = 0;   // through their outermost loops, summed over the sampled groups
    std::uint32_t drySamples = 0; // of one work-item from each sampled slot, this many ran dry
    std::uint32_t round = 0;      // the number of the Round that wrote it

    constexpr std::uint32_t sampledGroups() const { return (suspended + sampling - 1) / sampling; }
};

constexpr std::uint64_t tallyStride = 128;

constexpr std::uint64_t tallyOffset(std::uint32_t round)
{
    return round % 3 * tallyStride;
}

/// After the tallies, each slot has two entries of 16 bytes for the lists of suspended groups, and a 4-byte mark.
constexpr std::uint64_t controlBytes(std::uint64_t capacity)
{
    return 3 * tallyStride + capacity * (2 * 16 + 4);
}

/// A slot's share of the state buffer. There are two banks: a dispatch reads one and writes the other.
constexpr std::uint64_t stateBytesPerSlot(std::uint64_t groupSize, std::uint64_t wordsPerItem, std::uint64_t localWords)
{
    return ((groupSize + lanes - 1) / lanes * lanes * wordsPerItem + localWords) * 4 * 2;
}

} // namespace leash::pool
