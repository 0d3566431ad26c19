"""Finds the fields in a GRIB file by their length marks, without reading their data.

ecCodes' own scan skips over a truncated message, and sees the second field of a GRIB 2 message
(often v after u) only through process-wide state. Here each field is a list of byte ranges that
join into a message of its own.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import BinaryIO

from skyslice.errors import FileError
from skyslice.io.fields import grib_packing
from skyslice.io.files import InputFile

_END = b"7777"
_BITMAP, _DATA = 6, 7  # GRIB 2 section numbers
_EARLIER_BITMAP = 254


@dataclass(frozen=True)
class Frame:
    """Where one field lies. The last two `ranges` are its bitmap and its data."""

    edition: int
    ranges: tuple[tuple[int, int], ...]

    @property
    def offset(self) -> int:
        return self.ranges[0][0]

    def header(self, file: BinaryIO) -> bytes:
        """Return a message cut off before its bitmap and data."""
        return _read(file, self.ranges[:-2])

    def level_apart(self, header: bytes) -> tuple[bytes, float] | None:
        """Split a header into its level, and all else that tells one field from another.

        The levels of a variable then share one look-up in ecCodes, which takes a millisecond.
        """
        if self.edition == 1:
            return header[8:18] + header[20:], int.from_bytes(header[18:20])
        product = sum(end - start for start, end in self.ranges[:-4])  # where section 4 starts
        end = product + self.ranges[-4][1] - self.ranges[-4][0]
        if end - product < 34 or int.from_bytes(header[product + 7 : product + 9]) > 15:
            return None  # other templates keep the level elsewhere
        scale, value = header[product + 23], int.from_bytes(header[product + 24 : product + 28])
        rest = header[6:7], header[16 : product + 23], header[product + 28 : product + 29]
        level = value / 10.0 ** (scale if scale < 128 else 128 - scale if scale < 255 else 0)
        return b"".join([*rest, header[product + 34 : end]]), level

    def has_real_date(self, header: bytes) -> bool:
        """ecCodes would complain on the terminal, and carry hour 127 into the days."""
        try:
            if self.edition == 1:
                datetime(100 * (header[32] - 1) + header[20], *header[21:25])
            else:
                datetime(int.from_bytes(header[28:30]), *header[30:35])
        except (ValueError, IndexError, TypeError):
            return False
        return True

    def is_sound(self, message: bytes) -> bool:
        """Tell whether the data of its `message` can be unpacked safely."""
        packing, bitmap, data = (end - start for start, end in self.ranges[-3:])
        last = message[-(packing + bitmap + data + len(_END)) : -len(_END)]
        return self.edition == 1 or grib_packing.is_sound(last[:packing], last[-data:])

    def message(self, file: BinaryIO) -> bytes:
        body = _read(file, self.ranges)
        if self.edition == 1:
            return body + _END
        return b"".join([body[:8], (len(body) + len(_END)).to_bytes(8), body[16:], _END])


class _Damaged(Exception):
    pass


class _Bytes:
    """A file, read only where it is looked at."""

    def __init__(self, file: BinaryIO, size: int) -> None:
        self._file, self.size = file, size

    def at(self, position: int, count: int) -> bytes:
        self._file.seek(min(position, self.size))
        return self._file.read(count)

    def find(self, mark: bytes, position: int) -> int:
        count = 256
        while position < self.size:
            if (found := self.at(position, count + len(mark)).find(mark)) >= 0:
                return position + found
            position, count = position + count, min(2 * count, 2**24)
        return -1


def scan(source: InputFile, file: BinaryIO) -> Iterator[Frame]:
    """Find the file's fields; bytes between messages, such as bulletin headers, are skipped."""
    data = _Bytes(file, source.size)
    start = 0
    try:
        while (start := _next_message(data, start)) < data.size:
            is_first = _number(data, start + 7, 1) == 1
            frames = [_edition_1(data, start)] if is_first else _edition_2(data, start)
            end = frames[-1].ranges[-1][1]
            if data.at(end, 4) != _END:
                raise _Damaged
            yield from frames
            start = end + 4
    except _Damaged:
        raise FileError(
            f"{source.path} is truncated or damaged in the GRIB message at byte {start:,}. "
            "Download or copy it again."
        ) from None


def _next_message(data: _Bytes, position: int) -> int:
    """Return where it starts, or the file's size. What is skipped must be no message's remains."""
    start = data.find(b"GRIB", position)
    while start >= 0 and _number(data, start + 7, 1) not in (1, 2):
        start = data.find(b"GRIB", start + 4)
    start = data.size if start < 0 else start
    count = min(start - position, 256)
    skipped = data.at(start - count, count).rstrip(b"\0\r\n\x03")
    beheaded = skipped.endswith(_END) and not skipped.isascii() and data.at(position, 4) != b"BUFR"
    if beheaded or (start == data.size and skipped.lstrip(b"\0") in (b"G", b"GR", b"GRI")):
        raise _Damaged
    return start


def _edition_1(data: _Bytes, start: int) -> Frame:
    length, present = _number(data, start + 4, 3), _number(data, start + 15, 1)
    bitmap = start + 8 + _number(data, start + 8, 3)
    if present & 0x80:  # a grid description
        bitmap += _number(data, bitmap, 3)
    values = bitmap + (_number(data, bitmap, 3) if present & 0x40 else 0)
    padding = _number(data, values, 3)
    if length & 0x800000 and padding < 120:  # ECMWF counts long messages in units of 120 bytes
        length = (length & 0x7FFFFF) * 120 - padding + 4
    if start + length - 4 <= values:
        raise _Damaged
    return Frame(1, ((start, bitmap), (bitmap, values), (values, start + length - 4)))


def _edition_2(data: _Bytes, start: int) -> list[Frame]:
    frames = []
    current = {0: (start, start + 16)}
    defined_bitmap = None
    for number, span in _sections(data, start + 16, start + _number(data, start + 8, 8) - 4):
        if number == _BITMAP:
            indicator = _number(data, span[0] + 5, 1)
            if indicator == 0:
                defined_bitmap = span
            elif indicator == _EARLIER_BITMAP:
                span = defined_bitmap or span
        current[number] = span
        if number == _DATA:
            if not current.keys() >= {1, 3, 4, 5, _BITMAP}:
                raise _Damaged
            frames.append(Frame(2, tuple(current[key] for key in sorted(current))))
    if not frames:
        raise _Damaged
    return frames


def _sections(data: _Bytes, position: int, end: int) -> Iterator[tuple[int, tuple[int, int]]]:
    while position < end:
        length, number = _number(data, position, 4), _number(data, position + 4, 1)
        if length < 5 or position + length > end or not 1 <= number <= _DATA:
            raise _Damaged
        yield number, (position, position + length)
        position += length


def _number(data: _Bytes, position: int, size: int) -> int:
    if position + size > data.size:
        raise _Damaged
    return int.from_bytes(data.at(position, size))


def _read(file: BinaryIO, ranges: tuple[tuple[int, int], ...]) -> bytes:
    parts = []
    for start, end in ranges:
        file.seek(start)
        parts.append(file.read(end - start))
    return b"".join(parts)
