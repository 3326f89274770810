"""When each word came, and how its use has changed within the communities that use it.

A community that grows brings more of its own words, although nobody speaks differently. So a
step's count is set against what its communities would give at their own rates over all steps.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from listn.messages import listing, notice
from listn.periods import is_thin
from listn.usage.contrast import Z_95, contrast, discoveries
from listn.usage.moments import breakdown, moments
from listn.values import Stream, Trends

# The smaller communities count as one.
MOST_COMMUNITIES, LARGE_SHARE = 100, 0.1
# A new word spreads in bursts, through a few long threads. So the tests count members in full,
# and of threads ask only that several agree: one alone then gives a z of 2.
THREAD_WEIGHT = 0.25
# "Now" is the last steps, back until they hold this share of the tokens.
NOW_SHARE = 0.08
# A rise is over when use is down to this share of the peak's.
PAST_PEAK = 2 / 3
# Before its arrival a new term had at most this share of its later rate, and an old one this.
NEW_SHARE, OLD_SHARE = 0.1, 0.25


@dataclass(frozen=True)
class _Series:
    """Each array is steps by words."""

    count: np.ndarray
    users: np.ndarray
    # The count if no community's rate had changed, and the variance of the count.
    expected: np.ndarray
    scatter: np.ndarray

    def change(self, before: np.ndarray, after: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Between two masks of steps by words: the ratio of count over expected, and its z."""
        (x_b, e_b, s_b), (x_a, e_a, s_a) = (
            [(part * mask).sum(axis=0) for part in (self.count, self.expected, self.scatter)]
            for mask in (before, after)
        )
        # As in `contrast`, with expected counts in the place of tokens.
        w_a = e_a / np.maximum(e_a + e_b, 1e-12)
        w_b = 1 - w_a
        variance = np.maximum(w_b**2 * s_a + w_a**2 * s_b, w_a * w_b * (s_a + s_b))
        z = (w_b * x_a - w_a * x_b) / np.sqrt(np.maximum(variance, 1e-12))
        ratio = (w_b * x_a + 1e-9) / (w_a * x_b + 1e-9)
        return ratio, np.where((e_a > 0) & (e_b > 0), z, 0)


def _communities(posts: pl.DataFrame) -> tuple[np.ndarray, pl.Series]:
    """Each post's number, and the names of the largest, which have numbers of their own."""
    sizes = posts.group_by("community").agg(pl.col.tokens.cast(pl.Int64).sum())
    largest = sizes.sort("tokens", "community", descending=True)["community"].head(MOST_COMMUNITIES)
    numbers = posts["community"].replace_strict(largest, range(len(largest)), default=len(largest))
    return numbers.to_numpy(), largest


def _gaps(tokens: np.ndarray, steps: pl.Series, communities: pl.Series) -> dict[str, list[str]]:
    """A break in how a large community was collected can look like a change in its language."""
    gaps = {}
    for community, sizes in zip(communities, tokens.T, strict=False):
        thin = steps.filter(is_thin(sizes.tolist()))
        if len(communities) > 1 and len(thin) and sizes.sum() >= LARGE_SHARE * tokens.sum():
            gaps[community] = thin.to_list()
            notice(
                f"{community} has far less text in {listing(thin)} than before and after. "
                "If it was collected differently from then on, its trends may reflect that."
            )
    return gaps


def _origin(series: _Series, least: int) -> tuple[np.ndarray, np.ndarray]:
    """Each word's first step with `least` users, or -1; and whether it was new then."""
    several = series.users >= least
    arrival = np.where(several.any(axis=0), several.argmax(axis=0), -1)
    before = np.arange(len(several))[:, None] < arrival
    growth, z = series.change(before, ~before)
    is_new = (growth >= 1 / NEW_SHARE) & discoveries(z)
    is_old = (series.count[0] > 0) & ((arrival <= 0) | (growth <= 1 / OLD_SHARE))
    return arrival, np.select([is_new, is_old], ["new", "from the start"], "unclear")


def _past_peak(series: _Series, tokens: np.ndarray, reach: int) -> tuple[np.ndarray, np.ndarray]:
    """Whether use has surely doubled to a peak and halved since; and whether it is off its peak.

    A peak is a step with `reach` steps on each side.
    """
    step = np.arange(len(tokens))[:, None]
    window = (np.abs(step - step.T) <= reach).astype(float)
    count, scatter, expected = (
        window @ part for part in (series.count, series.scatter, series.expected)
    )
    surely = (count - np.sqrt(scatter)) / np.maximum(expected, 1e-12)
    peak = np.where(count > 0, surely, -np.inf).argmax(axis=0)
    before, during = step < peak - reach, np.abs(step - peak) <= reach
    later = np.cumsum(tokens[::-1])[::-1] - tokens
    now = (later < NOW_SHARE * tokens.sum())[:, None] & (step > peak + reach)
    (rise, rise_z), (fall, fall_z) = series.change(before, during), series.change(during, now)
    is_off = (fall <= PAST_PEAK) & (fall_z <= -Z_95)
    stands_out = discoveries(series.change(~during, during)[1], looks=len(tokens))
    return stands_out & (rise >= 2) & (rise_z >= Z_95) & is_off & (fall <= 1 / 2), is_off


def find_trends(stream: Stream, words: int, min_members: int) -> Trends:
    names, step = stream.steps, stream.posts["step"].to_physical().to_numpy().astype(int)
    community, largest = _communities(stream.posts)
    size = len(largest) + 1
    tokens = np.zeros((len(names), size))
    np.add.at(tokens, (step, community), stream.posts["tokens"].to_numpy())
    is_late = step >= len(names) - -(-len(names) // 3)
    halves = moments(stream, 2 * community + ~is_late, 2 * size, words)
    strata = list(zip(halves[::2], halves[1::2], strict=True))
    trend = contrast(strata, words)

    # Communities by words.
    rates = np.array([(a.count + b.count) / max(a.tokens + b.tokens, 1) for a, b in strata])
    expected, written = tokens @ rates, tokens.sum(axis=1)
    by_step = moments(stream, step, len(names), words)
    count, users = (
        np.array([getattr(one, name) for one in by_step]) for name in ("count", "users")
    )
    scatter = [
        one.scatter(due / max(one.tokens, 1), THREAD_WEIGHT).max(axis=0)
        for one, due in zip(by_step, expected, strict=True)
    ]
    series = _Series(count, users, expected, np.maximum(scatter, count))

    is_sure = discoveries(contrast(strata, words, THREAD_WEIGHT).z)
    rose, fell = is_sure & (trend.log_ratio >= 1), is_sure & (trend.log_ratio <= -1)
    reaches = {0, len(names) // 8}
    peaked, is_off_peak = np.any([_past_peak(series, written, reach) for reach in reaches], axis=0)
    arrival, origin = _origin(series, min_members)
    # Among the steps with several users, as a chart shows it. If there is none, by a cautious rate,
    # so that one use in a thin step does not win.
    several = users >= min_members
    uses = np.where(several.any(axis=0), count * several, count - 0.999 * np.sqrt(count))
    peak = (uses / np.maximum(written, 1)[:, None]).argmax(axis=0)
    is_measured = trend.margin < 1e3
    table = pl.DataFrame(
        {
            "first_step": names.gather((count > 0).argmax(axis=0)),
            "arrival": names.gather(pl.Series(arrival).replace(-1, None)),
            "origin": origin,
            "peak_step": names.gather(peak),
            "trend": np.where(is_measured, trend.log_ratio, np.nan),
            "trend_low": np.where(is_measured, trend.low, np.nan),
            "trend_high": np.where(is_measured, trend.high, np.nan),
            "course": np.select(
                [peaked | (rose & is_off_peak), rose & (trend.low > 0), fell & (trend.high < 0)],
                ["peaked", "rising", "fading"],
                "steady",
            ),
        }
    ).fill_nan(None)
    by_community = moments(stream, community, size, words, with_threads=False)
    communities = breakdown(largest.extend_constant(None, 1), by_community)
    tally = {"gaps": _gaps(tokens, names, largest)}
    return Trends(table, breakdown(names, by_step), communities, tally)
