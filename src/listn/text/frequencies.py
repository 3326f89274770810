"""wordfreq's lists as tables."""

from itertools import chain

import numpy as np
import polars as pl


def frequency_list(language: str, size: str = "best", least_rate: float = 0) -> pl.DataFrame:
    """word and rate, commonest first. `size` is wordfreq's: small, large or best."""
    import wordfreq

    # Bucket n holds the words whose rate is 10^(-n/100).
    buckets = wordfreq.read_cBpack(wordfreq.available_languages(size)[language])
    buckets = buckets[: int(-100 * np.log10(least_rate)) if least_rate else None]
    rates = np.repeat([10 ** (-n / 100) for n in range(len(buckets))], list(map(len, buckets)))
    return pl.DataFrame({"word": list(chain(*buckets)), "rate": rates})
