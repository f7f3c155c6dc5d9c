"""Reads a profile without livegrind, as doc/format.md describes it."""

import struct
import zlib

PART_HEADER_BYTES = 12
COSTS, CLOCK, SLICE = 9, 11, 53


def part_at(data, start):
    """Its end, or None if it is cut off or damaged."""
    if start + PART_HEADER_BYTES > len(data):
        return None
    length, checksum = struct.unpack_from("<II", data, start)
    is_whole = PART_HEADER_BYTES <= length <= len(data) - start
    end = start + length
    return end if is_whole and zlib.adler32(data[start + 8 : end]) == checksum else None


def parts_in(data):
    """The start and the end of each."""
    sealed_end, tail, tail_bytes = struct.unpack_from("<QQQ", data, 24)
    first, tail_bytes = (40, 1) if data[8] == 1 else (56, tail_bytes)
    for start, stop in (first, sealed_end), (tail, tail and tail + tail_bytes):
        while start < stop:
            end = part_at(data, start)
            if not end:
                return
            yield start, end
            start = end


def number_at(data, at):
    """An unsigned LEB128, and where the next field starts."""
    value = shift = 0
    while data[at] & 0x80:
        value |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
    return value | data[at] << shift, at + 1


def records_of_part(data, start, end):
    """The kind of each, and the start and the end of its content."""
    at = start + PART_HEADER_BYTES
    while at < end:
        kind, at = number_at(data, at)
        (length,) = struct.unpack_from("<I", data, at)
        at += 4 + length
        yield kind, at - length, at


def records_in(data):
    for start, end in parts_in(data):
        yield from records_of_part(data, start, end)


def numbers_in(data, at, end):
    while at < end:
        value, at = number_at(data, at)
        yield value


def clocks_in(data):
    """By the time of each save, how much of it was collected; None if the file does not say."""
    clocks = {0: 0}
    for kind, start, end in records_in(data):
        if kind == CLOCK:
            time, _, *rest = numbers_in(data, start, end)
            clocks[time] = rest[0] if rest else None
    return clocks


def slices_in(data):
    """The times at which each starts and ends."""
    heads = (numbers_in(data, start, end) for kind, start, end in records_in(data) if kind == SLICE)
    return [(next(head), next(head)) for head in heads]
