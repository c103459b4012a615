"""How late a submission is, by the Status column of Moodle's worksheet."""

import re
from collections.abc import Iterable
from datetime import timedelta

#: How each unit begins, in the languages that docs/instructors/grading-policy.md lists.
UNITS = {
    "year|jahr|an|año|jaar|rok|год|г\\b|年": timedelta(days=365),
    "day|tag|jour|d[ií]a|giorn|dag|dzie|dni|дн|день|天|日": timedelta(days=1),
    "hour|stund|heure|hora|or[ae]|uur|uren|godz|час|ч\\b|小时|小時|時間": timedelta(hours=1),
    "min|мин|分": timedelta(minutes=1),
    "se[ckg]|s\\b|сек|秒": timedelta(seconds=1),
}
AMOUNT = re.compile(r"(\d+) ?(\D*)")


def in_english(status: str) -> timedelta | None:
    """As in "submitted for grading - 2 days 3 hours late". None if nothing was submitted."""
    if late := re.search(r"(?:\d+ [a-z]+ )+late\b", status):
        return _duration(late[0])
    return timedelta() if status.startswith(("submitted", "draft")) else None


def in_translation(cells: Iterable[str]) -> timedelta | None:
    """From the cells among which the status is. None if its units are unknown.

    Of the remarks after the state, those on an extension or an overdue time have a colon.
    """
    for remark in (remark for cell in cells for remark in cell.split(" - ")[1:]):
        if ":" not in remark and AMOUNT.search(remark):
            return _duration(remark)
    return timedelta()


def _duration(text: str) -> timedelta | None:
    total = timedelta()
    for count, word in AMOUNT.findall(text):
        unit = next((unit for stems, unit in UNITS.items() if re.match(stems, word)), None)
        if unit is None:
            return None
        total += int(count) * unit
    return total
