"""The charts of a report: its volume and its cycle time, by day, week or month."""

from collections.abc import Sequence

from monitor.charts import Chart, Column, Figure, Series, linear
from monitor.formatting import duration
from monitor.reports.addresses import behind, days
from monitor.reports.headline import Target
from workflow_engine.queries import reports
from workflow_engine.queries.reports import Count, Report


def volume(report: Report) -> Chart:
    def figures(counts: reports.Column | reports.Figures) -> list[Figure]:
        named = {"started": counts.started, "ended": counts.ended, "completed": counts.completed}
        return [
            Figure(name, f"{it.number:,}", name, behind(report.selection, it)) for name, it in named.items()
        ]

    own = report.figures.columns
    series = [
        Series("started", "line", [it.started.number for it in own]),
        Series("completed", "bars", [it.completed.number for it in own]),
        Series("stopped", "bars", [it.ended.number - it.completed.number for it in own]),
    ]
    columns = [_column(report, it, figures(it), it.ended if it.ended.number else it.started) for it in own]
    legend = [Figure("started", "", "Started"), Figure("completed", "", "Completed")]
    legend.append(Figure("stopped", "", "Ended otherwise"))
    return Chart(columns, series, legend, not (report.figures.started.number or report.figures.ended.number))


def cycle_time(report: Report, target: Target | None) -> Chart:
    about = "about " * (not report.exact)

    def figures(column: reports.Column) -> list[Figure]:
        url = behind(report.selection, column.completed)
        named = (("median", column.median, "median"), ("slow", column.p95, "95th percentile"))
        return [Figure(name, about + duration(it), label, url) for name, it, label in named if it is not None]

    own = report.figures.columns
    series = [
        Series("median", "dots", [it.median for it in own]),
        Series("slow", "dots", [it.p95 for it in own]),
    ]
    legend = [Figure("median", "", "Median"), Figure("slow", "", "95th percentile")]
    if target and (seconds := target.seconds or target.typical):
        series.append(Series("target", "dashes", [seconds] * len(own)))
        words = f"Target, typically {duration(seconds)}" if target.typical else "Target"
        legend.append(Figure("target", "", words))
    columns = [_column(report, it, figures(it), it.completed) for it in own]
    scale = linear(value for it in series for value in it.values)
    return Chart(columns, series, legend, report.figures.cycle_time is None, scale)


def _column(report: Report, column: reports.Column, figures: Sequence[Figure], opens: Count) -> Column:
    first, url = column.first_day, behind(report.selection, opens)
    mark = f"{first:%b %Y}" if report.unit == "month" else f"{first.day} {first:%b}"
    weekday = f"{first:%a} " * (report.unit == "day")
    return Column(weekday + days(first, column.last_day), figures, url, mark)
