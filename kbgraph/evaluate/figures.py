"""The report's figures, as Plotly draws them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from html import escape, unescape
from itertools import cycle, product
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go

from kbgraph.evaluate.contents import Curve, Point, Report, TopicShares
from kbgraph.phrases import shortened

_POINTS_PER_CURVE = 300
_MOST_BARS = 15
_LONGEST_NAME = 44
_GUIDE = {"dash": "dot", "color": "#8a919e", "width": 1}
# Each of these reads on white and on near black.
_PALETTE = (
    *("#2f7fe0", "#e8791e", "#1fa372", "#d9486b", "#9569dc", "#b79a12", "#17a5bf", "#a9714e"),
    *("#e070c8", "#7d8896", "#78b02a", "#6a6fe8"),
)
_SYMBOLS = ("circle", "diamond", "square", "cross")
_BAR, _NAME = 12, 26  # pixels of height

Colours = Mapping[str, str]


class Panel(NamedTuple):
    title: str
    note: str
    figure: go.Figure
    wide: bool = False

    @property
    def legend(self) -> list[tuple[str, str, str]]:
        """Names, colours and symbols. The page sets them, since there they wrap on a phone."""
        return [
            (unescape(trace.name), trace.marker.color, getattr(trace.marker, "symbol", "") or "")
            for trace in self.figure.data
            if trace.name
        ]


def staleness_panels(report: Report) -> Iterator[Panel]:
    if report.staleness:
        axes = _share("Share of the entities checked"), _share("Stale answers")
        figure = _lines(report.staleness, _colours(), *axes)
        yield Panel("Stale answers against budget", report.staleness_note, figure, wide=True)


def prediction_panels(report: Report) -> Iterator[Panel]:
    colours = _colours()
    if report.roc:
        axes = _share("Unchanged entities checked"), _share("Changes found")
        figure = _with_diagonal(_lines(report.roc, colours, *axes), 1)
        note = "Checking the likeliest first. Higher is better, and the dotted line is chance."
        yield Panel("ROC", note, figure)
    if report.precision_recall:
        axes = _share("Changes found"), _share("Checks that find a change")
        note = "How many checks pay, as more of the changes are sought. Higher is better."
        yield Panel("Precision and recall", note, _lines(report.precision_recall, colours, *axes))
    if report.calibration:
        axes = _share("Predicted chance"), _share("Share that changed")
        figure = _lines(report.calibration, colours, *axes).update_traces(mode="lines+markers")
        reach = max(max([*curve.x, *curve.y], default=0) for curve in report.calibration)
        note = "On the dotted line, the predicted chances are right."
        yield Panel("Calibration", note, _with_diagonal(figure, reach))
    for measure, curves in report.training.items():
        figure = _lines(curves, colours, {"title": "Epoch"}, {"title": _text(measure)})
        yield Panel("Training curves", f"After each epoch: {measure}.", figure)


def topic_panels(report: Report) -> Iterator[Panel]:
    if report.topic_map:
        note = "A sample of the entities. Those with like texts lie close together."
        yield Panel("Topic map", note, _map(report.topic_map))
    if report.elbow:
        note = "More topics fit better, by less and less. The dotted line is the number chosen."
        yield Panel("The elbow", note, _elbow(report.elbow, report.chosen_k))
    if report.topic_shares:
        note = (
            "The shares of the topics most in demand. "
            "KL is the divergence from demand; 0 is a perfect match."
        )
        figure = _shares(report.topic_shares)
        yield Panel("Demand against refreshed topics", note, figure, wide=True)


def change_panels(report: Report) -> Iterator[Panel]:
    if report.volatile:
        names = sorted(report.volatile, key=lambda name: -report.volatile[name])
        names = names[:_MOST_BARS]
        counts = [report.volatile[name] for name in names]
        # Fractions of a change would be marked on a short axis.
        axis = {"title": "Changes", "tickformat": ",d", "dtick": 1 if counts[0] < 8 else None}
        note, figure = "How often the sources changed each.", _bars(names, {"": counts}, axis)
        yield Panel("The most volatile attributes", note, figure, wide=True)


def _colours() -> Colours:
    palette = cycle(_PALETTE)
    return defaultdict(lambda: next(palette))


def _lines(
    curves: Sequence[Curve], colours: Colours, x_axis: dict[str, Any], y_axis: dict[str, Any]
) -> go.Figure:
    traces = [
        go.Scatter(
            x=_thinned(curve.x),
            y=_thinned(curve.y),
            name=_text(curve.name),
            mode="lines" if len(curve.x) > 10 else "lines+markers",
            line={"color": colours[curve.name], "width": 2 if place else 3},
            marker_color=colours[curve.name],
            zorder=0 if place else 1,  # the first is ours, and another may lie on it
        )
        for place, curve in enumerate(curves)
    ]
    return _figure(traces, x_axis, y_axis)


def _elbow(curve: Curve, k: int | None) -> go.Figure:
    axes = {"title": "Topics"}, {"title": "Sum of squared errors"}
    figure = _lines([Curve("", curve.x, curve.y)], _colours(), *axes)
    return figure.add_vline(k, line=_GUIDE, annotation_text=f" {k}") if k else figure


def _map(points: Sequence[Point]) -> go.Figure:
    by_topic = defaultdict(list)
    for point in points:
        by_topic[point.topic].append(point)
    marks = cycle(product(_SYMBOLS, _PALETTE))
    traces = [
        go.Scatter(
            x=[point.x for point in members],
            y=[point.y for point in members],
            text=[_text(point.label) for point in members],
            name=_text(topic),
            mode="markers",
            marker={"size": 6, "opacity": 0.8, "color": colour, "symbol": symbol},
            hovertemplate="%{text}<br>%{fullData.name}<extra></extra>",
        )
        for (topic, members), (symbol, colour) in zip(sorted(by_topic.items()), marks, strict=False)
    ]
    return _figure(traces, {"visible": False}, {"visible": False})


def _shares(sets: Sequence[TopicShares]) -> go.Figure:
    topics = list(dict.fromkeys(topic for shares in sets for topic in shares.counts))
    topics = sorted(topics, key=lambda topic: -sets[0].counts.get(topic, 0))[:_MOST_BARS]
    series = {}
    for shares in sets:
        total = sum(shares.counts.values()) or 1
        bits = "" if shares.divergence is None else f" (KL {shares.divergence:.2f} bits)"
        series[shares.name + bits] = [shares.counts.get(topic, 0) / total for topic in topics]
    return _bars(topics, series, _share("Share"))


def _bars(
    names: Sequence[str], series: Mapping[str, Sequence[float]], x_axis: dict[str, Any]
) -> go.Figure:
    """Each name stands above its bars, where it takes none of a phone's width from them.

    Rows go by position, so that names which look alike stay apart.
    """
    colours, step = _colours(), _NAME + _BAR * len(series)
    tops = [step * row + _NAME for row in range(len(names))]
    traces = [
        go.Bar(
            x=values,
            y=[top + _BAR * (place + 0.5) for top in tops],
            width=_BAR - 2,
            name=_text(name),
            orientation="h",
            marker_color=colours[name],
            hoverinfo="x",
        )
        for place, (name, values) in enumerate(series.items())
    ]
    rows = {
        "tickvals": tops,
        "ticktext": [_text(name) for name in names],
        "ticklabelposition": "inside top",
        "ticklabelstandoff": 0,
        "ticklabeloverflow": "allow",
        "range": [step * len(names) + _BAR / 2, 0],
        "showgrid": False,
    }
    figure = _figure(traces, x_axis | {"autorangeoptions": {"minallowed": 0}}, rows)
    return figure.update_layout(height=step * len(names) + 70, barmode="overlay")


def _figure(traces: Sequence[Any], x_axis: dict[str, Any], y_axis: dict[str, Any]) -> go.Figure:
    """Text and grid take their colours from the page's theme. Nothing zooms, so a swipe scrolls."""
    axis = {"automargin": True, "zeroline": False, "fixedrange": True, "ticklabelstandoff": 5}
    layout = {
        "template": "none",
        "font": {"family": "system-ui, sans-serif"},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "height": 320,
        "margin": {"l": 10, "r": 20, "t": 10, "b": 10},
        "showlegend": False,
        "dragmode": False,
        "xaxis": axis | x_axis,
        "yaxis": axis | y_axis,
    }
    return go.Figure(traces, layout).update_yaxes(title_standoff=14)


def _with_diagonal(figure: go.Figure, end: float) -> go.Figure:
    return figure.add_shape(type="line", x0=0, y0=0, x1=end, y1=end, line=_GUIDE)


def _share(title: str) -> dict[str, Any]:
    return {"title": title, "tickformat": ".3~p", "rangemode": "tozero"}


def _thinned(values: Sequence[float]) -> list[float]:
    kept = np.linspace(0, len(values) - 1, min(len(values), _POINTS_PER_CURVE)).round()
    return [float(values[int(index)]) for index in kept]


def _text(name: str) -> str:
    """Plotly obeys tags such as <a> in any label."""
    return escape(shortened(name, _LONGEST_NAME), quote=False)
