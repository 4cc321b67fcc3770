"""Shows the values that people read as one thing: texts, numbers, money, times, links and files."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any
from urllib.parse import quote

from babel.numbers import get_currency_precision
from django.template.defaultfilters import linebreaksbr
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from workflow_engine.access.templatetags.interlock import icon
from workflow_engine.definition.files import KEYS, Reference, is_reference, stand_in
from workflow_engine.feel.json_text import number_text
from workflow_engine.feel.kinds import untag
from workflow_engine.feel.temporal import YearMonthDuration
from workflow_engine.feel.values import from_stored
from workflow_engine.forms import uploads
from workflow_engine.text import byte_size, counted

MAX_TEXT = 20_000
_DATE = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)
_MOMENT = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?", re.ASCII)
_LINK = re.compile(r"https?://[^\s/@\\?#]+([/?#]\S*)?", re.IGNORECASE)
"""No `@` in the host, since `https://bank.example@elsewhere` leads elsewhere."""
_ADDRESS = re.compile(r"[\w.+'-]{1,64}@[\w-]{1,63}(\.[\w-]{1,63})+")
_CURRENCY = re.compile(r"[A-Z]{3}")
_UNITS = {"day": 86_400, "hour": 3_600, "minute": 60}


def is_scalar(value: Any) -> bool:
    if not isinstance(value, Mapping | list | tuple) or not value:
        return True
    return _is_tagged(value) or _is_money(value) or _is_file(value)


def is_amount(value: Any) -> bool:
    return _number(value) is not None or _is_money(value)


def shown(value: Any) -> SafeString:
    if value is None or (isinstance(value, str | Mapping | list | tuple) and not value):
        return mark_safe('<span class="faint none">—</span>')
    if isinstance(value, str):
        return _text(value)
    if _is_file(value):
        return file(value)
    if _is_money(value):
        return format_html('<span class="value-money">{}</span>', _money(value))
    if (number := _number(value)) is not None:
        return format_html("{}", number_text(number))
    return _other(from_stored(value) if _is_tagged(value) else value)


def file(reference: Reference) -> SafeString:
    name, size, address = str(reference["name"])[:MAX_TEXT], reference["size"], uploads.url(reference)
    if reference == stand_in(name):  # as in a simulation, where it has no content
        size = address = None
    return format_html(
        '<span class="value-file">{}<span>{} <span class="faint">{}</span></span></span>',
        icon("paperclip"),
        format_html('<a href="{}">{}</a>', address, name) if address else name,
        byte_size(size) if isinstance(size, int) else "",
    )


def more(count: int, noun: str) -> SafeString:
    if not count:
        return mark_safe("")
    return left_out(f"{counted(count, f'more {noun}')} {'is' if count == 1 else 'are'} not shown.")


def left_out(sentence: str) -> SafeString:
    return format_html('<p class="value-more">{}</p>', sentence)


def _is_tagged(value: Any) -> bool:
    return isinstance(value, dict) and len(value) == 1 and untag(value) is not value


def _is_file(value: Any) -> bool:
    return is_reference(value) and len(value) == len(KEYS)


def _is_money(value: Any) -> bool:
    if not isinstance(value, dict) or value.keys() != {"amount", "currency"}:
        return False
    code = value["currency"]
    return isinstance(code, str) and bool(_CURRENCY.fullmatch(code)) and _number(value["amount"]) is not None


def _number(value: Any) -> Decimal | None:
    value = untag(value) if _is_tagged(value) else value
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal):
        return None
    number = Decimal(str(value))
    return number if number.is_finite() else None


def _money(value: Mapping[str, Any]) -> str:
    """Has the currency's usual decimals, and more if the amount has more."""
    amount, code = _number(value["amount"]) or Decimal(), value["currency"]
    whole, _, fraction = f"{amount:,f}".partition(".")
    fraction = fraction.rstrip("0").ljust(get_currency_precision(code), "0")
    return f"{whole}{'.' * bool(fraction)}{fraction} {code}"


def _text(text: str) -> SafeString:
    if len(text) > MAX_TEXT:
        rest = more(len(text) - MAX_TEXT, "character")
        return format_html("{}…{}", linebreaksbr(text[:MAX_TEXT]), rest)
    with suppress(ValueError):  # JSON has no dates, so they often arrive as text
        if _DATE.fullmatch(text):
            return _other(date.fromisoformat(text))
        if _MOMENT.fullmatch(text):
            return _other(datetime.fromisoformat(text))
    if _LINK.fullmatch(text) and text.isprintable():
        return format_html('<a href="{0}" target="_blank" rel="noopener noreferrer">{0}</a>', text)
    if _ADDRESS.fullmatch(text):
        return format_html('<a href="mailto:{}">{}</a>', quote(text, "@+"), text)
    return mark_safe(linebreaksbr(text))


def _other(value: Any) -> SafeString:
    if isinstance(value, datetime) and value.tzinfo:
        with suppress(OverflowError):
            return _time(value.astimezone(timezone.get_current_timezone()), "moment")
    if isinstance(value, date):
        return _time(value, "local" if isinstance(value, datetime) else "day")
    if isinstance(value, bool):
        value = "Yes" if value else "No"
    elif isinstance(value, time):
        value = _clock(value)
    elif isinstance(value, timedelta | YearMonthDuration):
        value = _duration(value)
    return format_html("{}", value)


def _time(value: date, style: str) -> SafeString:
    """The page's script rewrites it in the reader's language, and a `moment` in their time zone."""
    text = f"{value:%b} {value.day}, {value.year}"
    if isinstance(value, datetime):
        text += f", {_clock(value.time())} {value:%Z}".rstrip()
    return format_html('<time datetime="{}" data-time="{}">{}</time>', value.isoformat(), style, text)


def _clock(moment: time) -> str:
    shown = f"{moment:%H:%M:%S}" if moment.second else f"{moment:%H:%M}"
    return f"{shown} {moment.tzinfo}" if moment.tzinfo else shown


def _duration(span: timedelta | YearMonthDuration) -> str:
    """Names every part, so nothing is rounded: `1 day 2 hours`."""
    if isinstance(span, YearMonthDuration):
        years, months = divmod(abs(span.months), 12)
        is_negative, parts = span.months < 0, [counted(years, "year")] * bool(years)
        parts += [counted(months, "month")] * bool(months or not years)
    else:
        is_negative, length, parts = span < timedelta(), abs(span), []
        for unit, seconds in _UNITS.items():
            count, length = divmod(length, timedelta(seconds=seconds))
            parts += [counted(count, unit)] * bool(count)
        if length or not parts:
            rest = f"{length.total_seconds():f}".rstrip("0").rstrip(".")
            parts.append(f"{rest} second{'s' * (rest != '1')}")
    return "minus " * is_negative + " ".join(parts)
