"""Reading times, and finding their buckets."""

import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from oracle.model import SECOND

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)
SECONDS_IN = {"s": 1, "m": 60, "h": 3600, "d": 86400}
# From a period's first day, this many days always lands in the next period.
DAYS_TO_NEXT = {"day": 1, "week": 7, "month": 31, "year": 366}


def parse_time(text: str, zone: str = "UTC") -> int:
    moment = datetime.fromisoformat(text)
    return (moment.replace(tzinfo=moment.tzinfo or ZoneInfo(zone)) - EPOCH) // MICROSECOND


def to_datetime(when: int, zone: str = "UTC") -> datetime:
    return (EPOCH + when * MICROSECOND).astimezone(ZoneInfo(zone))


def parse_duration(text: str) -> int:
    number, unit = re.fullmatch(r"([\d.]+)([smhd])", text).groups()
    return round(float(number) * SECONDS_IN[unit] * SECOND)


def bucket(when: int, every: str, zone: str) -> tuple[int, int]:
    """The start and end of the bucket that holds a time."""
    if every not in DAYS_TO_NEXT:
        width = parse_duration(every)
        start = when - when % width
        return start, start + width

    def first_day(day):
        return {
            "day": day,
            "week": day - timedelta(days=day.weekday()),
            "month": day.replace(day=1),
            "year": day.replace(month=1, day=1),
        }[every]

    first = first_day(to_datetime(when, zone).date())
    following = first_day(first + timedelta(days=DAYS_TO_NEXT[every]))
    return parse_time(first.isoformat(), zone), parse_time(following.isoformat(), zone)
